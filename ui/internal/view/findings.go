package view

import (
	"errors"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

func (b *board) Diagnosed(result diagnose.Result, err error) {
	b.got.diagnosis, b.got.err = &result, err
}

// findings gives the verdict on got, its causes with their fixes, and the alternatives.
func (b *board) findings() []widget.Line {
	t, d, r := b.host.Theme(), b.scene.Difference, b.got.diagnosis
	switch {
	case b.scene.Pending:
		return []widget.Line{widget.Text(t.Warning, "Computing the expected output…")}
	case !d.Differs():
		return []widget.Line{widget.Text(t.Good, "✓ Got matches: ").Add(t.Text, "%v.", d.Report)}
	case r == nil:
		return []widget.Line{widget.Text(t.Warning, "Looking for the cause…")}
	case b.got.err != nil:
		return []widget.Line{widget.Text(t.Bad, "✗ No diagnosis: %v", b.got.err)}
	case r.Verdict == diagnose.Match: // but for its type
		return []widget.Line{widget.Text(t.Good, "✓ Got matches: ").Add(t.Text, "%s.", r.Summary)}
	case r.Verdict == diagnose.Unexplained:
		return []widget.Line{widget.Text(t.Bad, "✗ Unexplained. ").Add(t.Text, "%s", r.Summary)}
	}
	verdict := widget.Text(t.Focus, "Explained. ")
	if len(r.Causes) > 1 {
		verdict = widget.Text(t.Focus, "Explained by %d causes together. ", len(r.Causes))
	}
	if r.Explained != nil {
		verdict = verdict.Add(t.Text, "Press ").Add(t.Key, "E").Add(t.Text, " to apply it to this case.")
	} else {
		verdict = verdict.Add(t.Muted, "No setting does this, so it cannot be applied.")
	}
	lines := append([]widget.Line{verdict}, b.causeLines(r.Causes)...)
	for _, causes := range r.Alternatives {
		lines = slices.Concat(lines, []widget.Line{widget.Text(t.Focus, "Or, fitting just as well:")}, b.causeLines(causes))
	}
	return append(lines, widget.Text(t.Muted, "%s", r.Summary))
}

func (b *board) causeLines(causes []diagnose.Cause) (lines []widget.Line) {
	t := b.host.Theme()
	for _, cause := range causes {
		lines = append(lines, widget.Text(t.Strong, "• %s", cause.Text),
			widget.Text(t.Good, "  Fix: ").Add(t.Text, "%s", cause.Fix))
	}
	return lines
}

// applyExplanation replaces the case by the one that gives got.
func (b *board) applyExplanation() {
	r, diagnosed := b.got.diagnosis, b.scene.Case
	switch {
	case r == nil:
		b.host.Refuse("the search for a cause is still running")
	case len(r.Causes) == 0:
		b.host.Refuse("there is no explanation to apply")
	case r.Explained == nil:
		b.host.Refuse("no setting does what this explanation says, so it cannot be applied")
	default:
		b.host.Apply(func(old ops.Case, limits limit.Limits) (ops.Case, string, error) {
			if old.Op != diagnosed.Op { // An edit was queued before this one.
				return old, "", errors.New("the case has changed since that explanation")
			}
			return scene.Replace(*r.Explained, "The case now does what the other side does; u goes back")(old, limits)
		})
	}
}
