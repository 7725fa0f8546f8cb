package view

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// pane is a grid in a panel, showing one plane of a tensor.
type pane struct {
	widget.Grid
	title, subtitle string
	foot            widget.Line
	tensor          *scene.Tensor
	// index returns the logical index under a cell, or nil if it is padding.
	index func(at image.Point) []int
	// editable panes show a tensor of the case, and take the focus.
	editable bool
	// A list makes do with the height that the other panes want.
	list bool
	// leader, if set, is drawn first, and decides what is in sight.
	leader *pane
	bounds image.Rectangle // on the screen, as last drawn

	lens    lens
	picture heatState
}

// show makes p the plane of t at the leading axes of a logical index.
func (p *pane) show(title string, t *scene.Tensor, plane []int) {
	p.title, p.subtitle, p.foot, p.tensor = title, t.Shape.String(), nil, t
	p.Size, p.TextWidth, p.Origin, p.Keep = lastTwo(t.Shape, 1), t.Width, image.Point{}, image.Rectangle{}
	p.Tight = false
	p.index = func(at image.Point) []int { return withLastTwo(plane, at) }
}

func (p *pane) offset(at image.Point) int { return p.tensor.Offset(p.index(at)...) }

// valueCell is an element, shaded by its value.
func valueCell(t *theme.Theme, tensor *scene.Tensor, offset int) widget.Cell {
	return widget.Cell{Text: tensor.Text(offset), Style: t.Value(tensor.Share(offset))}
}

// linked marks a cell as a part of the explained output, in the colour of a link.
func linked(t *theme.Theme, cell widget.Cell, link int) widget.Cell {
	cell.Mark, cell.Style = widget.Linked, t.LinkCell(link)
	return cell
}

// wants returns the room that shows all of the pane.
func (p *pane) wants(zoom widget.Zoom) image.Point {
	size := p.Wants(zoom)
	if p.list {
		size.Y = 0
	}
	return image.Pt(max(size.X+2, canvas.TextWidth(p.title)+4, p.foot.Width()+4), size.Y+2)
}

func (p *pane) draw(c canvas.Canvas, t *theme.Theme, zoom widget.Zoom, focused bool) {
	p.bounds = c.Bounds()
	if p.leader != nil {
		p.keepUp()
	}
	if !p.drawPicture(c, t, focused) {
		p.Draw(widget.Panel{Title: p.title, Subtitle: p.subtitle, Foot: p.foot, Focused: focused}.Draw(c, t), t, zoom, focused)
	}
	// Arrows in the frame point to the cells out of sight.
	seen, right, bottom := p.Visible(), c.Width()-1, c.Height()-1
	for _, more := range []struct {
		hidden bool
		x, y   int
		arrow  rune
	}{
		{seen.Min.X > 0, 0, bottom / 2, '←'}, {seen.Max.X < p.Size.X, right, bottom / 2, '→'},
		{seen.Min.Y > 0, right, 1, '↑'}, {seen.Max.Y < p.Size.Y, right, bottom - 1, '↓'},
	} {
		if more.hidden {
			c.Set(more.x, more.y, more.arrow, t.Key)
		}
	}
}

// lastTwo returns the last two entries as a column and a row.
func lastTwo(values []int, missing int) image.Point {
	all := append([]int{missing, missing}, values...)
	return image.Pt(all[len(all)-1], all[len(all)-2])
}

// withLastTwo returns a copy of index with another row and column.
func withLastTwo(index []int, at image.Point) []int {
	index = slices.Clone(index)
	if n := len(index); n > 1 {
		index[n-2], index[n-1] = at.Y, at.X
	} else if n == 1 {
		index[0] = at.X
	}
	return index
}

// number writes a value from a trace, with every digit if it is whole.
func number(v float64, digits int) string {
	if v > -1e15 && v < 1e15 && v == float64(int64(v)) {
		return fmt.Sprint(int64(v))
	}
	return fmt.Sprintf("%.*g", digits, v)
}
