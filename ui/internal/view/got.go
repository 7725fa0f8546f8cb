package view

import (
	"errors"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

const gotGuide = "Expected is ref's output under these settings. " +
	"A !marked! cell of Got is further from it than rounding can explain, and ? is a cell that Got lacks. " +
	"Got stays when you change a setting, so you can hunt for the match yourself."

func (b *board) ShowWorst() {
	b.pin, b.comparison.hidden = nil, false
	if b.scene.Differs() {
		b.Select(b.scene.Difference.Worst)
	}
	b.refresh()
}

func (b *board) comparisonKeys() (bindings keys.Table) {
	d := b.scene.Difference
	if d == nil || b.pin != nil {
		return b.pinKeys()
	}
	bindings = append(bindings, b.comparisonSwitch("got"))
	if d.Differs() {
		apply := keys.Action("", "apply the explanation", b.applyExplanation, "E")
		if r := b.diagnosis; r != nil && r.Explained != nil {
			apply.Short = "apply"
		}
		worst := keys.Action("worst", "go to the worst cell", func() { b.Select(d.Worst) }, "W")
		bindings = append(bindings, worst, apply)
	}
	return append(bindings, b.pinKeys()...)
}

// comparisonSwitch binds the key that goes between a comparison and the view's own panes.
func (b *board) comparisonSwitch(subject string) keys.Binding {
	other := "compare"
	if b.comparing() {
		other = "inputs"
	}
	return keys.Action(other, subject+", or the usual panes", func() {
		b.comparison.hidden = !b.comparison.hidden
		b.refresh()
	}, "X")
}

// cellFinding gives the selected cell's two values with all of their digits.
func (b *board) cellFinding() widget.Line {
	t, d := b.theme, b.scene.Difference
	if d.Left.Data == nil {
		return nil
	}
	got, style := "no such cell", t.Bad
	if offset, ok := d.Right.Locate(b.at); ok {
		got = d.Right.Exact(offset)
		if !d.Wrong(b.Selected()) {
			style = t.Good
		}
	}
	return widget.Text(t.Strong, "%s", b.outputName()).
		Add(t.Muted, " expected ").Add(t.Text, "%s", d.Left.Exact(b.Selected())).
		Add(t.Muted, ", got ").Add(style, "%s", got)
}

func (b *board) Diagnosed(result diagnose.Result, err error) {
	b.diagnosis, b.diagnosisErr = &result, err
}

// findings gives the verdict on got, its causes with their fixes, and the alternatives.
func (b *board) findings() []widget.Line {
	t, d, r := b.theme, b.scene.Difference, b.diagnosis
	switch {
	case b.scene.Pending:
		return widget.Texts(t.Warning, "Computing the expected output…")
	case !d.Differs():
		return []widget.Line{widget.Text(t.Good, "✓ Got matches: ").Add(t.Text, "%v.", d.Report)}
	case r == nil:
		return widget.Texts(t.Warning, "Looking for the cause…")
	case b.diagnosisErr != nil:
		return []widget.Line{widget.Text(t.Bad, "✗ No diagnosis: %v", b.diagnosisErr)}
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
		lines = slices.Concat(lines, widget.Texts(t.Focus, "Or, fitting just as well:"), b.causeLines(causes))
	}
	return append(lines, widget.Text(t.Muted, "%s", r.Summary))
}

func (b *board) causeLines(causes []diagnose.Cause) (lines []widget.Line) {
	t := b.theme
	for _, cause := range causes {
		lines = append(lines, widget.Text(t.Strong, "• %s", cause.Text),
			widget.Text(t.Good, "  Fix: ").Add(t.Text, "%s", cause.Fix))
	}
	return lines
}

// applyExplanation replaces the case by the one that gives got.
func (b *board) applyExplanation() {
	r, diagnosed := b.diagnosis, b.scene.Case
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
