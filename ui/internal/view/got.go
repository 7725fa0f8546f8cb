package view

import (
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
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

const comparisonGuide = "Expected is ref's output under these settings. " +
	"A !marked! cell of Got is further from it than rounding can explain, and ? is a cell that Got lacks. " +
	"Got stays when you change a setting, so you can hunt for the match yourself."

// comparing reports whether two outputs and their difference stand in for the view's own panes.
func (b *board) comparing() bool {
	return (b.scene.Difference != nil || b.pin != nil) && !b.got.hidden
}

func (b *board) ShowWorst() {
	d := b.scene.Difference
	b.pin, b.cover = nil, nil
	b.got.hidden = false
	if d != nil && d.Differs() {
		b.selectOffset(d.Worst)
	}
	b.refresh()
}

func (b *board) comparisonKeys() (bindings []keys.Binding) {
	d := b.scene.Difference
	if d == nil || b.pin != nil {
		return b.pinKeys()
	}
	bindings = append(bindings, b.comparisonSwitch("got"))
	if d.Differs() {
		apply := keys.Action("", "apply the explanation", b.applyExplanation, "E")
		if r := b.got.diagnosis; r != nil && r.Explained != nil {
			apply.Short = "apply"
		}
		worst := keys.Action("worst", "go to the worst cell", func() { b.selectOffset(d.Worst) }, "W")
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
		b.got.hidden, b.cover = !b.got.hidden, nil
		b.refresh()
	}, "X")
}

// drawComparison lays out the three grids above the findings. A wide screen
// also has room for the selected cell's story.
func (b *board) drawComparison(c canvas.Canvas, focused bool, s story) {
	panel := widget.Panel{Title: "Diagnosis", Foot: b.cellFinding()}
	b.drawSideBySide(c, focused, s, &b.got.sideBySide, panel, b.findings(), comparisonGuide)
}

// cellFinding gives the selected cell's two values with all of their digits.
func (b *board) cellFinding() widget.Line {
	t, d := b.host.Theme(), b.scene.Difference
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
