package display

import (
	"cmp"
	"image"
	"math"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
)

// rulerSize returns what a ruler adds over the grid, and on each side of it. A heat map has none.
func (g *grid) rulerSize() image.Point {
	if g.Ruler == nil || g.shaded {
		return image.Point{}
	}
	return image.Pt(int(math.Ceil(g.Ruler.Margin*float64(g.pitch().X))), 3)
}

// ruler draws three lines over the columns in sight: the ruler's cells, the positions, and the way to each column.
func (p painter) ruler(g *grid, seen image.Rectangle) {
	r, t, size := g.Ruler, p.Theme, g.rulerSize()
	corner := g.corner().Sub(p.offset).Sub(size)
	width := g.area.X + 2*size.X
	set := func(x, y int, char rune, style canvas.Style) {
		if x >= 0 && x < width {
			p.Set(corner.X+x, corner.Y+y, char, style)
		}
	}
	across := func(columns float64) int {
		return size.X + int(math.Floor((columns-float64(seen.Min.X))*float64(g.pitch().X)+0.5))
	}
	first, end := r.Cells(seen.Min.X, seen.Max.X)
	for x := max(across(r.Across(float64(first)-0.5)), 0); x <= min(across(r.Across(float64(end)-0.5)), width); x++ {
		set(x, 1, '─', t.Muted)
	}
	for i := first; i < end && r.Width*float64(g.pitch().X) >= 2; i++ {
		cell, style := r.Cell(i), t.Text
		left, right := across(r.Across(float64(i)-0.5)), across(r.Across(float64(i)+0.5))
		text, centre := cmp.Or(cell.Text, strconv.Itoa(i)), across(r.Across(float64(i)))
		if cell.Mark == diagram.Linked {
			style = t.LinkCell(cell.Link)
			for x := max(left, 0); x < min(right, width); x++ {
				set(x, 0, ' ', style)
			}
			if canvas.TextWidth(text)+2 < right-left {
				text = "[" + text + "]"
			}
		}
		set(left, 0, '│', t.Muted)
		set(right, 0, '│', t.Muted)
		set(centre, 1, '┴', t.Muted)
		length := canvas.TextWidth(text)
		if x := max(min(centre-length/2, right-length), left+1); length < right-left && x >= 0 && x+length <= width {
			p.Write(corner.X+x, corner.Y, text, style)
		}
	}
	sample := func(column int, dot rune, style canvas.Style) {
		from, to := across(r.Across(r.Position(column))), across(float64(column)+0.5)
		set(from, 1, dot, style)
		set((from+to)/2, 2, []rune(`/│\`)[1+cmp.Compare(to, from)], style)
	}
	for column := seen.Min.X; column < seen.Max.X; column++ {
		sample(column, '○', t.Text)
	}
	if r.Column >= seen.Min.X && r.Column < seen.Max.X {
		sample(r.Column, '●', t.Key)
	}
}
