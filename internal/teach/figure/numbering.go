package figure

import (
	"image"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// numbered writes the numbers of a grid's columns above its cells, and those of its rows at their left.
// Where they would touch, it leaves some out.
func (l *layout) numbered(cells block, g placed) block {
	if g.Numbering == (image.Point{}) {
		return cells
	}
	s := style{size: max(l.font*7/10, leastDigits)}
	number := func(n int) run { return plain(strconv.Itoa(n), l.theme.muted) }
	width := func(n int) int { return l.fonts.width(s, number(n)) + s.size/2 }
	last := g.Bounds.Max.Sub(image.Pt(1, 1))
	inset := image.Pt(width(last.Y*g.Numbering.Y), s.size*3/2)
	every := image.Pt(int(float64(width(last.X*g.Numbering.X))/g.side)+1, int(float64(s.size)/g.side)+1)
	return block{cells.size.Add(inset), inset.Y, func(d *drawing, corner image.Point) {
		g.corner = corner.Add(inset)
		cells.paint(d, g.corner)
		middle := func(x, y int) image.Point {
			r := g.place(explain.Unit(image.Pt(x, y)))
			return r.Min.Add(r.Max).Div(2)
		}
		for x := g.Bounds.Min.X; x <= last.X; x += every.X {
			d.centre(image.Pt(middle(x, 0).X, corner.Y+inset.Y/2), s, number(x*g.Numbering.X))
		}
		for y := g.Bounds.Min.Y; y <= last.Y; y += every.Y {
			d.centre(image.Pt(corner.X+inset.X/2, middle(0, y).Y), s, number(y*g.Numbering.Y))
		}
	}}
}
