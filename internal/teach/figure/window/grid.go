package figure

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"strings"

	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// grid is one plane of a tensor, as square cells.
type grid struct {
	plane    explain.Plane
	caption  string
	sign     string          // stands before it
	view     image.Rectangle // the cells that are drawn
	cells    map[image.Point]cell
	hue, ink color.RGBA
	marks    func(*explain.Cell) explain.Marks
	window   bool // one outline goes round all the marks
	enlarge  bool // stays legible beside much larger grids

	// Set by arrange.
	origin       image.Point
	side, digits int // a cell's side, and its font's size or 0 in a heat map
	slot         int // the width that it has for its name and caption
}

type cell struct {
	value   float64
	label   string
	padding bool
	skipped bool // by a mask
}

func newGrid(p explain.Plane, view image.Rectangle) *grid {
	return &grid{plane: p, caption: caption(p), view: view, cells: map[image.Point]cell{}, marks: p.Marks}
}

// caption gives the tensor's shape and, if it has other planes, which this is.
func caption(p explain.Plane) string {
	text := p.Shape[max(len(p.Shape)-2, 0):].String()
	if p.IsSignal() {
		text = p.Shape[len(p.Shape)-1:].String()
	}
	if p.Slice() != "" {
		text = p.Slice() + " of " + p.Spec.Shape.String()
	}
	if strings.Contains(p.Axes, "d") { // Many slices leave no room for the shape.
		text = cmp.Or(p.Slice(), text)
	}
	return strings.ReplaceAll(text, "x", "×")
}

// place returns where some cells are on the slide.
func (g *grid) place(cells image.Rectangle) image.Rectangle {
	cells = cells.Sub(g.view.Min)
	return image.Rectangle{cells.Min.Mul(g.side), cells.Max.Mul(g.side)}.Add(g.origin)
}

// shading returns a function that ranks a value from 0 to 1, in few enough levels for a GIF's palette.
func (g *grid) shading() func(float64) float64 {
	const levels = 16
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, c := range g.cells {
		if c.label != "" && math.Abs(c.value) <= math.MaxFloat64 {
			lo, hi = min(lo, c.value), max(hi, c.value)
		}
	}
	return func(v float64) float64 {
		rank := (v/2 - lo/2) / (hi/2 - lo/2)
		if math.IsNaN(rank) {
			return 0
		}
		return math.Round(min(max(rank, 0), 1)*levels) / levels
	}
}

func (f *Figure) drawGrid(d *drawing, g *grid, marks explain.Marks, unfinished bool) {
	t, shade := f.theme, g.shading()
	var window image.Rectangle
	var inner, outlines []box // inner cells follow the padding, so that their solid borders cover its dashes
	pending := false
	for p := range points(g.view) {
		c := g.cells[p]
		_, marked := marks.Links[p]
		b := box{Rectangle: g.place(explain.Unit(p)), stroke: t.tint(g.ink, 0.7), border: 2, dashed: c.padding}
		label := run{c.label, t.ink}
		switch {
		case pending:
			b.fill, label.words = t.paper, ""
		case g.digits == 0 && (!c.padding || c.label != ""):
			b.fill = t.tint(g.ink, 0.05+0.95*shade(c.value))
		case marked && g == f.output:
			b.fill = t.tint(g.hue, 0.7)
		case marked && c.padding:
			b.fill = t.tint(t.kernel, 0.22)
		case marked:
			b.fill = t.tint(t.kernel, 0.55)
		case c.padding || c.skipped:
			b.fill, label.colour = t.tint(t.muted, 0.08), t.muted
		default:
			b.fill = t.tint(g.hue, 0.1+0.3*shade(c.value))
		}
		if g.digits == 0 && !pending && !c.padding {
			b.border = 0
		} else if g.digits == 0 {
			b.border, b.stroke = 1, t.tint(t.muted, 0.4)
		} else if label.words != "" {
			centre := b.Min.Add(image.Pt(g.side/2, g.side/2+g.digits*36/100))
			d.texts = append(d.texts, text{centre, style{g.digits, marked}, true, []run{label}})
		}
		if c.padding {
			b.stroke = t.tint(t.muted, 0.7)
			d.boxes = append(d.boxes, b)
		} else {
			inner = append(inner, b)
		}
		if marked && g.window {
			window = window.Union(b.Rectangle)
		} else if marked {
			outlines = append(outlines, box{Rectangle: b.Rectangle})
		}
		pending = pending || marked && g == f.output && unfinished
	}
	if !window.Empty() {
		outlines = append(outlines, box{Rectangle: window})
	}
	d.boxes = append(d.boxes, inner...)
	for _, b := range outlines {
		b.stroke, b.border = t.ink, min(6, 2+g.side/10)
		d.boxes = append(d.boxes, b)
	}
}
