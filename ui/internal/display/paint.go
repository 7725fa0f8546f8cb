package display

import (
	"image"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// painter draws a layout on the canvas of the body.
type painter struct {
	canvas.Canvas
	*Display
	focused bool
}

func (p painter) node(n *node, faint bool) {
	at, t := n.at.Sub(p.offset), p.Theme
	if !(image.Rectangle{at, at.Add(n.size)}).Overlaps(image.Rect(0, 0, p.Width(), p.Height())) {
		return
	}
	switch {
	case n.box != nil:
		faint = faint || n.box.Faint
		p.box(n, at, faint)
		p.node(n.inner, faint)
	case n.grid != nil:
		p.grid(n.grid, faint)
	}
	for _, span := range n.text {
		if faint {
			span.Style = t.Faint
		}
		at.X = p.Write(at.X, at.Y, span.Text, span.Style)
	}
	for _, row := range n.rows {
		for _, cell := range row {
			p.node(cell, faint)
		}
	}
}

func (p painter) box(n *node, at image.Point, faint bool) {
	t, title := p.Theme, n.box.Title
	edge, style := t.Muted, t.Strong
	if faint {
		edge, style = t.Border, t.Faint
	}
	if n.box.Framed {
		widget.Frame(p.Canvas, image.Rectangle{at, at.Add(n.size)}, edge)
		if title != "" {
			title = " " + title + " "
		}
	}
	p.Write(at.X+(n.size.X-canvas.TextWidth(title))/2, at.Y, title, style)
}
