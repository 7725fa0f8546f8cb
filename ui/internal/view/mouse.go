package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
)

// stroke is a drag, which stays in the pane where it began.
type stroke struct {
	pane  *pane
	last  image.Point
	paint string // the value that it leaves in a mask, if it paints
}

// paneAt returns the pane at a point, or nil.
func (b *board) paneAt(at image.Point) *pane {
	panes := b.shown()
	if i := slices.IndexFunc(panes, func(p *pane) bool { return at.In(p.bounds) }); i >= 0 {
		return panes[i]
	}
	return nil
}

// pick puts the cursor on a cell. A pane that takes no focus stands for the output.
func (b *board) pick(p *pane, cell image.Point) {
	p.MoveTo(cell)
	switch {
	case p.editable:
		b.focus = p
	case p.RowStep > 0: // It lists the output by offset.
		b.Select(p.Cursor.Y*p.RowStep + p.Cursor.X)
	default:
		b.output.MoveTo(cell)
		b.focus, b.at = &b.output, explain.WithLastTwo(b.at, b.output.Cursor)
	}
	b.refresh()
}

func (b *board) Click(at image.Point) {
	p := b.paneAt(at)
	b.stroke = stroke{pane: p}
	if p == nil {
		if b.detail.Overflows() {
			b.focus = nil
			b.refresh()
		}
		return
	}
	cell, onCell := p.At(at)
	if !onCell {
		cell = p.Cursor
		if !p.editable && p.RowStep == 0 {
			cell = explain.LastTwo(b.at, 0)
		}
	}
	b.pick(p, cell)
	if !onCell || !p.editable || !isMask(p) || p.index(p.Cursor) == nil {
		return
	}
	b.stroke.last, b.stroke.paint = p.Cursor, "1"
	if isLive(p.tensor, p.offset(p.Cursor)) {
		b.stroke.paint = "0"
	}
	b.host.Enter(scene.Type(p.tensor.Name, p.index(p.Cursor), b.stroke.paint))
}

func (b *board) Drag(at image.Point) {
	p := b.stroke.pane
	if p == nil || p != b.paneAt(at) {
		return
	}
	cell, onCell := p.At(at)
	if !onCell {
		return
	}
	b.pick(p, cell)
	if b.stroke.paint == "" || !isMask(p) {
		return
	}
	for _, crossed := range cellsAfter(b.stroke.last, p.Cursor) {
		if index := p.index(crossed); index != nil {
			b.host.Amend(scene.Type(p.tensor.Name, index, b.stroke.paint))
		}
	}
	b.stroke.last = p.Cursor
}

// cellsAfter returns a straight line without its first cell. A fast mouse reports only the ends.
func cellsAfter(from, to image.Point) (cells []image.Point) {
	d := to.Sub(from)
	steps := max(d.X, -d.X, d.Y, -d.Y)
	for i := 1; i <= steps; i++ {
		cells = append(cells, from.Add(d.Mul(i).Div(steps)))
	}
	return cells
}

// Wheel brings a pane's next hidden row or column into sight, or else moves its cursor.
func (b *board) Wheel(at, turn image.Point) {
	p := b.paneAt(at)
	if p == nil {
		b.detail.Scroll(turn.Y)
		return
	}
	along := func(cursor, turn, from, to, size int) int {
		switch {
		case turn > 0 && to < size:
			return max(to, cursor+1)
		case turn < 0 && from > 0:
			return min(from, cursor) - 1
		}
		return cursor + turn*max(p.Stride(), 1)
	}
	seen := p.Visible()
	x := along(p.Cursor.X, turn.X, seen.Min.X, seen.Max.X, p.Size.X)
	y := along(p.Cursor.Y, turn.Y, seen.Min.Y, seen.Max.Y, p.Size.Y)
	b.pick(p, image.Pt(x, y))
}
