package view

import (
	"image"
	"math"

	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// lastTerm is the last term of an output, however many its trace turns out to have.
const lastTerm = math.MaxInt

// stepper walks through the terms of the selected output, in the order in which the sum is written.
type stepper struct {
	byTerm bool
	term   int
}

// termCount is 0 until the trace arrives.
func (b *board) termCount() int {
	if b.trace == nil {
		return 0
	}
	return len(b.trace.Ordered)
}

// current returns the place of the term that the cursor is on, or explain.None.
func (b *board) current() int {
	if !b.byTerm || b.termCount() == 0 || b.focus != &b.output && b.focus != nil {
		return explain.None
	}
	return min(b.term, b.termCount()-1)
}

// seekTerm brings the current term's plane into sight.
func (b *board) seekTerm() {
	if place := b.current(); place != explain.None {
		b.depth, b.slice = b.trace.Ordered[place].Depth, b.trace.Ordered[place].Slice
	}
}

// stepTerm moves by one term, and reports false if that leaves the output.
func (b *board) stepTerm(step int) bool {
	place := b.current()
	b.term = place + step
	if place != explain.None && b.term >= 0 && b.term < b.termCount() {
		return true
	}
	b.term = 0
	if step < 0 {
		b.term = lastTerm
	}
	return false
}

func (b *board) termKey() keys.Binding {
	return keys.Action("", "step by term or output", func() {
		b.byTerm, b.term, b.focus = !b.byTerm, 0, &b.output
		b.refresh()
	}, ";")
}

// depthKey binds the keys that step through the planes which the output reads.
func (b *board) depthKey(help string) keys.Binding {
	return keys.Pair("{", "}", "", help, func(step int) {
		count := b.scene.Depths(b.cursor())
		b.chooseDepth(keys.Around(min(b.depth, count-1), step, count), count)
	})
}

// chooseDepth brings into sight one of the count planes that the output reads.
func (b *board) chooseDepth(depth, count int) {
	b.depth, b.term = depth, depth*b.termCount()/count // Every plane has as many terms.
	b.refresh()
}

// relateTerm marks the current term in every plane that holds it, and says what it does to the total.
func (b *board) relateTerm() {
	t, other := b.theme, "term"
	if b.byTerm {
		other = "output"
	}
	b.hint = widget.Text(t.Key, ";").Add(t.Muted, " step by %s", other)
	place := b.current()
	if place == explain.None {
		return
	}
	b.preface = b.styled(b.trace.Progress(place))
	for _, p := range b.panes {
		if p.plane.Data == nil {
			continue
		}
		position, ok := p.plane.Locate(b.trace.Ordered[place])
		if !ok {
			continue
		}
		p.MoveTo(position.Sub(p.Origin))
		p.restyle(func(at image.Point, cell widget.Cell) widget.Cell {
			if at.Add(p.Origin) == position {
				cell.Mark, cell.Style = explain.CurrentMark, t.Selected
			}
			return cell
		})
	}
}
