package diagram

import (
	"cmp"
	"image"
	"math"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
)

// LeastSize returns the characters in which a terminal can show every number of a part.
// The explorer's tightest layout never takes more.
func LeastSize(part Part) (size image.Point) {
	switch p := part.(type) {
	case *Grid:
		if p != nil && !p.Bounds.Empty() {
			return p.leastSize(p.widestText())
		}
	case Text:
		for _, run := range p {
			size = image.Pt(size.X+canvas.TextWidth(run.Text), 1)
		}
	case Sign:
		return image.Pt(canvas.TextWidth(string(p)), 1)
	case Box:
		size = LeastSize(p.Part)
		if title := canvas.TextWidth(p.Title); p.Framed {
			return image.Pt(max(size.X, title+2)+2, size.Y+2)
		} else if title > 0 {
			return image.Pt(max(size.X, title), size.Y+1)
		}
	case Table:
		return p.leastSize()
	}
	return size
}

func (t Table) leastSize() (size image.Point) {
	gap, widths := 2, map[int]int{} // Words alone stand further apart than grids.
	for y, row := range t {
		height := 0
		for x, part := range row {
			var inner image.Point
			g := t.gridAt(x, y)
			if g != nil {
				inner = g.leastSize(t.widestInLine(g, x, y))
			} else {
				inner = LeastSize(part)
			}
			if g != nil || inner.Y > 1 {
				gap = 1
			}
			widths[x], height = max(widths[x], inner.X), max(height, inner.Y)
		}
		size.Y += height
	}
	for _, width := range widths {
		if width > 0 {
			size.X += width + gap
		}
	}
	size.X = max(size.X-gap, 0)
	return size
}

// gridAt returns nil for any other part, and for a place outside the table.
func (t Table) gridAt(x, y int) *Grid {
	if y >= 0 && y < len(t) && x < len(t[y]) {
		if g, _ := t[y][x].(*Grid); g != nil && !g.Bounds.Empty() {
			return g
		}
	}
	return nil
}

// widestInLine returns the widest text of the grid at a place. A row of cells that stands over or
// under a matrix of its length stays in line with it, so the two share their widest.
func (t Table) widestInLine(g *Grid, x, y int) int {
	widest := g.widestText()
	for _, other := range [...]*Grid{t.gridAt(x, y-1), t.gridAt(x, y+1)} {
		if other != nil && other.Bounds.Dx() == g.Bounds.Dx() && (other.Bounds.Dy() == 1) != (g.Bounds.Dy() == 1) {
			widest = max(widest, other.widestText())
		}
	}
	return widest
}

// widestText reads only the first cells of a grid that is too large for any screen.
func (g *Grid) widestText() int {
	const mostCells = 1 << 12
	g, widest := cmp.Or(g.Reserved, g), 1
	for i := range min(g.Bounds.Dx()*g.Bounds.Dy(), mostCells) {
		at := g.Bounds.Min.Add(image.Pt(i%g.Bounds.Dx(), i/g.Bounds.Dx()))
		widest = max(widest, canvas.TextWidth(g.Cell(at).Text))
	}
	return widest
}

// leastSize leaves one column between cells, and at either end, for their marks.
func (g *Grid) leastSize(textWidth int) image.Point {
	const rulerLines = 3
	g, pitch := cmp.Or(g.Reserved, g), textWidth+1
	size := image.Pt(g.Bounds.Dx()*pitch+1, g.Bounds.Dy())
	if g.Numbering != (image.Point{}) {
		size = size.Add(image.Pt(len(strconv.Itoa((g.Bounds.Max.Y-1)*g.Numbering.Y)), 1))
	}
	if g.Ruler != nil {
		size = size.Add(image.Pt(2*int(math.Ceil(g.Ruler.Margin*float64(pitch))), rulerLines))
	}
	for _, text := range [...]string{g.Title, g.Caption} {
		if text != "" {
			size = image.Pt(max(size.X, canvas.TextWidth(text)), size.Y+1)
		}
	}
	return size
}
