package figure

import (
	"image"
	"image/color"
	"math"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// ruled sets a grid's ruler over its cells. From the top it has indexes, cells, lines and positions.
func (l *layout) ruled(cells block, g placed) block {
	r, t := g.Ruler, l.theme
	side := int(g.side)
	small := style{size: max(side*36/100, leastDigits)}
	top, margin := 0, int(r.Margin*g.width)+side/6
	if r.Cell(0).Text != "" {
		top = small.leading()
	}
	axis := top + side*7/10
	foot := axis + side*7/10
	head := foot + small.leading()
	size := cells.size.Add(image.Pt(2*margin, head))
	return block{size, cells.head, func(d *drawing, corner image.Point) {
		cells.paint(d, corner.Add(image.Pt(margin, head)))
		at := func(columns float64, y int) image.Point {
			x := margin + int(math.Round((columns-float64(g.Bounds.Min.X))*g.width))
			return corner.Add(image.Pt(min(max(x, 0), size.X), y))
		}
		first, end := r.Cells(g.Bounds.Min.X, g.Bounds.Max.X)
		if r.Width*g.width < 2 { // The cells are too narrow to tell apart.
			whole := image.Rectangle{at(r.Across(float64(first)-0.5), top), at(r.Across(float64(end)-0.5), axis)}
			d.boxes, end = append(d.boxes, box{Rectangle: whole, fill: t.tint(t.hues[diagram.Input], 0.3)}), first
		}
		for i := first; i < end; i++ {
			b := image.Rectangle{at(r.Across(float64(i)-0.5), top), at(r.Across(float64(i)+0.5), axis)}
			l.paintRulerCell(d, b, at(r.Across(float64(i)), axis), i, r.Cell(i), small)
		}
		for column := g.Bounds.Min.X; column < g.Bounds.Max.X; column++ {
			position, selected := r.Position(column), column == r.Column
			from, to := at(r.Across(position), axis), at(float64(column)+0.5, foot)
			colour, thick := t.names[diagram.Output], 2
			if selected {
				colour, thick = t.ink, 4
			}
			d.strokes = append(d.strokes, stroke{from, to, colour, thick}, stroke{from, from, colour, side/6 + 2*thick})
			label := plain(typeset(strconv.FormatFloat(math.Round(position*100)/100, 'f', -1, 64)), colour)
			fitted := l.fonts.fit(style{small.size, selected}, int(g.width)-2, label)
			d.centre(to.Add(image.Pt(0, small.leading()/2)), fitted, label)
		}
	}}
}

// paintRulerCell marks the cell's centre, and writes what fits.
func (l *layout) paintRulerCell(d *drawing, r image.Rectangle, centre image.Point, index int, c diagram.Cell,
	small style,
) {
	t := l.theme
	b := box{Rectangle: r, fill: t.tint(t.hues[diagram.Input], 0.12)}
	b.stroke, b.border = t.tint(t.names[diagram.Input], 0.55), 1
	if c.Mark == diagram.Linked {
		b.fill = linkFill(c.Link)
	}
	d.boxes = append(d.boxes, b)
	write := func(y int, s style, words string, colour color.RGBA) {
		label := plain(typeset(words), colour)
		if s = l.fonts.fit(s, 2*min(centre.X-r.Min.X, r.Max.X-centre.X)-4, label); s.size >= leastDigits {
			d.centre(image.Pt(centre.X, y), s, label)
		}
	}
	if centre.X > r.Min.X && centre.X < r.Max.X && r.Dx() >= leastBoxed {
		d.strokes = append(d.strokes, stroke{centre, centre.Sub(image.Pt(0, r.Dy()/7)), b.stroke, 2})
	}
	words := explain.Number(float64(index), explain.Exact)
	if c.Text != "" {
		write(r.Min.Y-small.leading()/2, small, words, t.muted)
		words = c.Text
	}
	write(r.Min.Y+r.Dy()*42/100, style{r.Dy() * 6 / 10, c.Mark == diagram.Linked}, words, inkOn(b.fill))
}
