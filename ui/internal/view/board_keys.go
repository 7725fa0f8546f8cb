package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
)

func (b *board) Keys() keys.Table {
	const far = 1 << 30
	rank := len(b.at)
	bindings := append(keys.Table{keys.Arrows("move", "move", b.step)}, b.comparisonKeys()...)
	if slices.ContainsFunc(b.panes, func(p *pane) bool { return p.editable && isMask(p) }) {
		bindings = append(bindings, keys.Action("paint", "paint a mask cell", b.paint, "x"))
	}
	channel := keys.Pair("[", "]", "", "output channel", func(step int) { b.stepAxes(rank-3, rank-2, step) })
	batch := keys.Pair("<", ">", "", "image of the batch", func(step int) { b.stepAxes(0, rank-3, step) })
	if b.scene != nil && b.scene.Deep != nil {
		channel, batch = b.sliceKeys()
	}
	return append(bindings,
		keys.Action("edit", "type (or enter); paste", b.typeCell, "e", "enter").Named("type a value into the cell"),
		b.zoomKey(),
		keys.Pair("pgup", "pgdown", "", "page up, down", b.page).Labelled("pgup pgdn"),
		keys.Pair("home", "end", "", "first, last cell", func(step int) { b.move(step*far, step*far) }),
		channel, batch,
	)
}

func (b *board) move(dx, dy int) {
	if b.focus == nil {
		b.detail.Scroll(dy)
		return
	}
	b.focus.MoveTo(b.focus.Cursor.Add(image.Pt(dx, dy)))
	if b.focus == &b.output {
		b.at = explain.WithLastTwo(b.at, b.focus.Cursor)
	}
	b.refresh()
}

// step is move, except that the output runs on from row to row, as play does.
func (b *board) step(dx, dy int) {
	along := b.focus == &b.output && dx != 0
	switch {
	case b.focus != nil && b.focus.Stride() > 1: // A heat map moves by a pixel, unless by a term.
		if !along || !b.stepWithin(dx) {
			b.move(dx*b.focus.Stride(), dy*b.focus.Stride())
		}
	case along:
		b.stepOutput(len(b.at)-2, dx)
	default:
		b.move(dx, dy)
	}
}

func (b *board) page(step int) {
	rows := 3
	if b.focus != nil {
		rows = max(b.focus.Visible().Dy(), 1)
	}
	b.move(0, step*rows)
}

// Play steps through the cells of the focused grid, or else through all outputs.
func (b *board) Play(step int) {
	if p := b.focus; p != nil && p != &b.output {
		next := keys.Around(p.Cursor.Y*p.Size.X+p.Cursor.X, step, p.Size.X*p.Size.Y)
		b.pick(p, image.Pt(next%p.Size.X, next/p.Size.X))
	} else {
		b.stepOutput(0, step)
	}
}

// stepOutput steps inside the selected output, or else through the axes from one on.
func (b *board) stepOutput(from, step int) {
	if !b.stepWithin(step) {
		b.stepAxes(from, len(b.at), step)
	}
}

// stepWithin reports whether it took a step inside the selected output.
func (b *board) stepWithin(step int) bool {
	stepped := !b.comparing() && b.stepTerm(step)
	if stepped {
		b.refresh()
	}
	return stepped
}

// stepAxes counts through some neighbouring axes of the selection, and wraps around.
func (b *board) stepAxes(from, to, step int) {
	if from = max(from, 0); from < to {
		shape := b.scene.Output.Shape[from:to]
		copy(b.at[from:to], shape.Index(keys.Around(shape.Offset(b.at[from:to]...), step, shape.Len())))
	}
	b.refresh()
}

// ring lists what takes the focus, in order.
func (b *board) ring() []*pane {
	ring := []*pane{&b.output}
	for _, p := range b.panes {
		if p.editable && !b.comparing() {
			ring = append(ring, p)
		}
	}
	if b.detail.Overflows() {
		ring = append(ring, nil)
	}
	return ring
}

func (b *board) NextPane(step int) bool {
	ring := b.ring()
	next := slices.Index(ring, b.focus) + step
	if next < 0 || next >= len(ring) {
		return false
	}
	b.focus = ring[next]
	b.refresh()
	return true
}

func (b *board) EnterPanes(step int) {
	ring := b.ring()
	if step > 0 {
		b.focus = ring[0]
	} else {
		b.focus = ring[len(ring)-1]
	}
	b.refresh()
}
