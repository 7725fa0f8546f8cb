package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/canvas"
	"github.com/opexplorer/opexplorer/internal/diagnose"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// comparison is a board's state for a case with somebody else's output.
type comparison struct {
	sideBySide
	hidden bool // the user has chosen the view's own panes

	diagnosis *diagnose.Result // nil until the scene's arrives
	err       error
}

const comparisonGuide = "Expected is ref's output under these settings. A !marked! cell of Got is further from it than rounding " +
	"can explain, and ? is a cell that Got lacks. Got stays when you change a setting, so you can hunt for the match yourself."

// comparing reports whether expected, got and their difference stand in for the view's own panes.
func (b *board) comparing() bool { return b.scene.Difference != nil && !b.got.hidden }

func (b *board) ShowWorst() {
	d := b.scene.Difference
	if b.got.hidden = false; d != nil && d.Differs() {
		b.selectOffset(d.Worst)
	}
	b.refresh()
}

func (b *board) comparisonKeys() (bindings []keys.Binding) {
	d := b.scene.Difference
	if d == nil {
		return nil
	}
	other := "compare"
	if b.comparing() {
		other = "inputs"
	}
	bindings = append(bindings, keys.Action(other, "got, or the usual panes", func() {
		b.got.hidden = !b.got.hidden
		b.refresh()
	}, "X"))
	if d.Differs() {
		apply := keys.Action("", "apply the explanation", b.applyExplanation, "E")
		if r := b.got.diagnosis; r != nil && r.Explained != nil {
			apply.Short = "apply"
		}
		bindings = append(bindings, keys.Action("worst", "go to the worst cell", func() { b.selectOffset(d.Worst) }, "W"), apply)
	}
	return bindings
}

// drawComparison lays out the three grids above the findings. A wide screen
// also has room for the selected cell's story.
func (b *board) drawComparison(c canvas.Canvas, focused bool, s story) {
	t, width, focus := b.host.Theme(), c.Width(), b.focus
	if !focused {
		focus = nil
	}
	if b.introduction = comparisonGuide; width >= wideBoard {
		width /= 2
	}
	lines := widget.Wrap(width-widget.PagerMargin, b.findings()...)
	guide := widget.Wrap(width-widget.PagerMargin, b.paragraphs([]string{comparisonGuide})...)
	// The least height keeps the grids still while the findings come and go.
	left, right := b.got.draw(c, t, min(max(len(lines)+2, c.Height()/3), c.Height()*3/5), focus).SplitX(width)
	if len(lines)+len(guide) <= left.Height()-2 {
		lines = slices.Concat(lines, guide)
	}
	b.detail.Draw(left, t, widget.Panel{Title: "Diagnosis", Foot: b.cellFinding(), Focused: focused && b.focus == nil}, lines, "tab ↓")
	if right.Width() > 0 {
		room := image.Pt(right.Width()-widget.PagerMargin, right.Height()-2)
		new(widget.Pager).Draw(right, t, widget.Panel{Title: b.outputName(), Subtitle: "step by step"}, b.explanation(room, s.explain), "X")
	}
}

// cellFinding gives the selected cell's two values with all of their digits.
func (b *board) cellFinding() widget.Line {
	t, d := b.host.Theme(), b.scene.Difference
	if d.Left.Data == nil {
		return nil
	}
	got, style := "no such cell", t.Bad
	if offset, ok := d.Right.Locate(b.at); ok {
		if got = d.Right.Exact(offset); !d.Wrong(b.Selected()) {
			style = t.Good
		}
	}
	return widget.Text(t.Strong, "%s", b.outputName()).Add(t.Muted, " expected ").Add(t.Text, "%s", d.Left.Exact(b.Selected())).
		Add(t.Muted, ", got ").Add(style, "%s", got)
}
