package figure

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

const (
	leastDigits = 12   // the smallest font for numbers; a grid that needs less is shaded
	leastBoxed  = 8    // the side of the smallest cells that are drawn one by one
	mostBoxed   = 1200 // cells; a grid of more is drawn as a picture
)

// placed is a grid on the slide.
type placed struct {
	*diagram.Grid
	corner      image.Point
	side, width float64 // of a cell
	digits      int     // the size of its numbers, or 0 if it is shaded
}

// place returns where some cells are.
func (g placed) place(cells image.Rectangle) image.Rectangle {
	at := func(p image.Point) image.Point {
		p = p.Sub(g.Bounds.Min)
		return image.Pt(int(math.Ceil(float64(p.X)*g.width)), int(math.Ceil(float64(p.Y)*g.side)))
	}
	return image.Rectangle{at(cells.Min), at(cells.Max)}.Add(g.corner)
}

func mayHaveNumbers(g *diagram.Grid) bool {
	return diagram.Area(g.Bounds) <= mostBoxed && g.Cell != nil && g.Picture == nil
}

func (l *layout) grid(grid *diagram.Grid) block {
	g := placed{Grid: grid}
	g.width, g.side = l.cellOf(grid)
	boxed := min(g.side, g.width) >= leastBoxed && mayHaveNumbers(grid)
	if boxed {
		widest := l.reserve(measuring, l.widestNumber(grid))
		if widest > 0 && l.digitsOf(grid, widest) >= leastDigits {
			g.digits = l.digitsOf(grid, widest)
		}
	}
	cells := block{size: g.place(g.Bounds).Size(), paint: func(d *drawing, corner image.Point) {
		g.corner = corner
		if boxed {
			l.paintCells(d, g)
		} else {
			l.paintPicture(d, g)
		}
		if g.digits == 0 && g.Picture == nil {
			l.addLegend(g.Grid)
		}
		l.paintOutlines(d, g)
	}}
	if g.Ruler != nil {
		cells = l.ruled(cells, g)
	}
	return l.headed(l.numbered(cells, g), g.Role, g.Title, g.Caption)
}

// measuring is the style in which a grid's numbers are measured.
var measuring = style{100, true}

func (f *figure) widestNumber(g *diagram.Grid) int {
	widest, known := f.widest[g]
	if !known {
		for at := range diagram.Points(g.Bounds) {
			widest = max(widest, f.fonts.width(measuring, run{words: typeset(g.Cell(at).Text)}))
		}
		f.widest[g] = widest
	}
	return widest
}

// fillOf returns a cell's colour.
func (t theme) fillOf(g placed, at image.Point, c diagram.Cell) color.RGBA {
	switch {
	case c.Kind == diagram.Pending:
		return t.paper
	case g.Picture != nil && c.Kind == diagram.Own:
		return color.RGBAModel.Convert(g.Picture.At(at.X, at.Y)).(color.RGBA)
	case t.forPrint && g.digits > 0 && c.Mark == diagram.Linked:
		return greyed(linkFill(c.Link))
	case t.forPrint && g.digits > 0 && c.Mark == diagram.Unmarked && g.Role != diagram.Counts:
		return t.paper
	case c.Mark == diagram.Linked && g.Picture == nil && c.Kind == diagram.Own:
		return linkFill(c.Link)
	case c.Mark == diagram.Linked && g.Picture == nil:
		return mix(white, linkFill(c.Link), 0.6)
	case c.Mark == diagram.Tinted && c.Kind == diagram.Own:
		return linkFill(c.Link)
	case c.Mark == diagram.Tinted:
		return mix(white, linkFill(c.Link), 0.45)
	case c.Mark == diagram.Selected && g.digits > 0:
		return t.tint(t.names[g.Role], 0.85)
	case c.Kind == diagram.Absent:
		return t.paper
	case c.Kind == diagram.Padding && (g.digits > 0 || c.Text == ""):
		return t.tint(t.muted, 0.08)
	case g.digits == 0 && c == diagram.Cell{} && g.Low == g.High: // It holds nothing, and has no scale.
		return t.paper
	case g.digits == 0 || g.Role == diagram.Counts:
		return t.heat(scaleOf(g.Grid), c.Value)
	}
	return t.tint(t.hues[g.Role], 0.04+0.13*math.Abs(scaleOf(g.Grid).share(c.Value)))
}

// paintCells draws padding first, so that the solid borders of the other cells cover its dashes.
func (l *layout) paintCells(d *drawing, g placed) {
	t := l.theme
	var own, linked, selected []box
	for at := range diagram.Points(g.Bounds) {
		c := g.Cell(at)
		b := box{Rectangle: g.place(explain.Unit(at)), fill: t.fillOf(g, at, c)}
		b.stroke, b.border = t.tint(t.names[g.Role], 0.55), 1+int(g.side)/60
		ink := inkOn(b.fill)
		switch c.Kind {
		case diagram.Padding:
			b.stroke, b.dashed = t.tint(t.muted, 0.7), g.side >= 3*dash
			if c.Mark == diagram.Unmarked {
				ink = t.muted
			}
			d.boxes = append(d.boxes, b)
		case diagram.Absent:
			b.stroke = t.tint(t.muted, 0.25)
			if c.Mark == diagram.Unmarked {
				ink = t.tint(t.muted, 0.6)
			}
			d.boxes = append(d.boxes, b)
		default:
			if g.digits == 0 {
				b.stroke = mix(b.fill, t.muted, 0.25)
			}
			if g.digits == 0 && c.Mark == diagram.Linked { // The cells of a block can then be counted.
				b.stroke = mix(b.fill, black, 0.55)
				linked = append(linked, b)
			} else {
				own = append(own, b)
			}
		}
		if c.Mark == diagram.Selected {
			selected = append(selected, l.outline(b.Rectangle, g)...)
		}
		if g.digits > 0 && c.Text != "" && c.Kind != diagram.Pending {
			s := style{g.digits, c.Mark != diagram.Unmarked}
			d.centre(b.Min.Add(b.Max).Div(2), s, plain(typeset(c.Text), ink))
		}
	}
	d.boxes = append(d.boxes, slices.Concat(own, linked, selected)...)
}

func (l *layout) paintOutlines(d *drawing, g placed) {
	for _, cells := range g.Outlines {
		if cells = cells.Intersect(g.Bounds); !cells.Empty() {
			d.boxes = append(d.boxes, l.outline(g.place(cells), g)...)
		}
	}
}

// outline goes round a rectangle. On shades it has a rim of paper, and is large enough to be found.
func (l *layout) outline(r image.Rectangle, g placed) []box {
	const least = 10
	if g.digits > 0 {
		return []box{{Rectangle: r, stroke: l.theme.ink, border: 3 + int(g.side)/40}}
	}
	r = r.Inset(min(max(r.Dx(), r.Dy())-least, 0) / 2)
	return []box{{Rectangle: r, stroke: white, border: 6}, {Rectangle: r, stroke: attention, border: 3}}
}
