package view

import (
	"cmp"
	"image"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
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
	// plane and marks are set by showPlane.
	plane explain.Plane
	marks explain.Marks
	// editable panes show a tensor of the case, and take the focus.
	editable bool
	// A list makes do with the height that the other panes want.
	list bool
	// A minor pane matters only by its marked cell, and shows no more where room is short.
	minor bool
	// leader, if set, is drawn first, and decides what is in sight.
	leader *pane
	// spare marks a slice beside the window's own, which a narrow screen does without.
	spare  bool
	bounds image.Rectangle // on the screen, as last drawn

	magnification magnification
	picture       heatState
}

// show makes p the plane of t at the leading axes of a logical index.
func (p *pane) show(title string, t *scene.Tensor, plane []int) {
	p.title, p.subtitle, p.foot, p.tensor = title, shapeText(t), nil, t
	p.Size, p.TextWidth, p.Origin, p.Keep = explain.LastTwo(t.Shape, 1), t.Width, image.Point{}, image.Rectangle{}
	p.Tight, p.plane = false, explain.Plane{}
	p.index = func(at image.Point) []int { return explain.WithLastTwo(plane, at) }
}

// shapeText gives a tensor's logical shape, without the row that a signal is drawn in.
func shapeText(t *scene.Tensor) string {
	if t.IsSignal() {
		return ops.Shape{t.Shape[0], t.Shape[1], t.Shape[3]}.String()
	}
	return t.Shape.String()
}

// showPlane makes p a plane of one of the case's tensors, with its padding and the selected output's marks.
func (b *board) showPlane(p *pane, title string, plane explain.Plane) {
	s, tensor, inside := b.scene, b.scene.Tensors[plane.Name], plane.Inside()
	p.show(title, tensor, plane.Index)
	p.editable, p.plane, p.marks = true, plane, plane.Marks(b.trace)
	p.Origin, p.Size = plane.Bounds.Min, plane.Bounds.Size()
	p.index = func(at image.Point) []int {
		if position := at.Add(p.Origin); position.In(inside) {
			return plane.Source(position)
		}
		return nil
	}
	weights := plane.Role == catalog.Weights && s.Operator.Is(catalog.Windowed)
	if span := p.marks.Span; !span.Empty() && !weights {
		b.follow(p, cmp.Or(span.Intersect(inside), span).Min.Sub(p.Origin), span.Sub(p.Origin))
	}
	p.Cell = func(at image.Point) widget.Cell {
		t, position := b.theme, at.Add(p.Origin)
		cell := widget.Cell{Text: "·", Style: t.Faint}
		if source := plane.Source(position); source != nil {
			cell = tensorCell(t, tensor, tensor.Offset(source...))
			if !position.In(inside) {
				cell.Style, cell.Mark = t.Faint, widget.Copy
			}
		} else if plane.Overhangs(position) {
			cell.Text = overhangText
		}
		switch link, ok := p.marks.Links[position]; {
		case !ok || b.aside != nil:
		case isMask(p):
			cell.Mark, cell.Style.Bold = widget.Linked, true // A tap's colour would hide whether it is live.
		case weights && s.Slides():
			cell.Style = t.LinkCell(link) // All take part, so brackets would say nothing.
		default:
			cell = linked(t, cell, link)
		}
		return cell
	}
}

// restyle changes each cell from how it has looked so far.
func (p *pane) restyle(change func(at image.Point, cell widget.Cell) widget.Cell) {
	plain := p.Cell
	p.Cell = func(at image.Point) widget.Cell { return change(at, plain(at)) }
}

// bracket marks one cell of p as a part of the explained output.
func (p *pane) bracket(one image.Point) {
	p.restyle(func(at image.Point, cell widget.Cell) widget.Cell {
		if at == one {
			cell.Mark = widget.Linked
		}
		return cell
	})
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

func (p *pane) panel(focused bool) widget.Panel {
	return widget.Panel{Title: p.title, Subtitle: p.subtitle, Foot: p.foot, Focused: focused}
}

func (p *pane) draw(c canvas.Canvas, t *theme.Theme, zoom widget.Zoom, focused bool) {
	p.bounds = c.Bounds()
	if p.leader != nil {
		p.keepUp()
	}
	if !p.drawPicture(c, t, focused) {
		p.Draw(p.panel(focused).Draw(c, t), t, zoom, focused)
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
