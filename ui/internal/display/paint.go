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

func (p painter) node(n *node) {
	at := n.at.Sub(p.offset)
	if !(image.Rectangle{at, at.Add(n.size)}).Overlaps(image.Rect(0, 0, p.Width(), p.Height())) {
		return
	}
	switch {
	case n.box != nil:
		p.box(n, at)
		p.node(n.inner)
	case n.grid != nil:
		p.grid(n.grid)
	}
	for _, span := range n.text {
		at.X = p.Write(at.X, at.Y, span.Text, span.Style)
	}
	for _, row := range n.rows {
		for _, cell := range row {
			p.node(cell)
		}
	}
}

func (p painter) box(n *node, at image.Point) {
	t, title := p.Theme, n.box.Title
	if n.box.Framed {
		widget.Frame(p.Canvas, image.Rectangle{at, at.Add(n.size)}, t.Muted)
		if title != "" {
			title = " " + title + " "
		}
	}
	p.Write(at.X+(n.size.X-canvas.TextWidth(title))/2, at.Y, title, t.Strong)
}
