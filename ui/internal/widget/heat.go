package widget

import (
	"fmt"
	"image"
	"math"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

// Scale is a size of heat map. At 0 a cell is one pixel, which is half of a
// character. Below that it is 2, 3, 4… pixels wide, and above that a pixel is
// 2, 3, 4, 6, 8, 12… cells wide.
type Scale int

const largestScale Scale = -7

// Sides returns the side of a block, in cells and in pixels. One of them is 1.
func (s Scale) Sides() (cells, pixels int) {
	if s <= 0 {
		return 1, int(1 - s)
	}
	return int(3-s%2) << ((s - 1) / 2), 1
}

// String gives pixels to cells.
func (s Scale) String() string {
	cells, pixels := s.Sides()
	return fmt.Sprintf("%d:%d", pixels, cells)
}

// Extremes returns the least and the greatest value in a block of cells, which
// are named by their labels. If the block is all padding, lo > hi.
type Extremes func(block image.Rectangle) (lo, hi float64)

// heatMap is where the last DrawHeat put its blocks. Block (0, 0) starts at the
// cell that is labelled so, whatever padding lies before it.
type heatMap struct {
	side   int             // of a block, in cells; zero while numbers show
	pixels image.Point     // of a block
	seen   image.Rectangle // in blocks
}

// blocksOf returns the blocks that hold some cells.
func (g *Grid) blocksOf(cells image.Rectangle, side int) image.Rectangle {
	floor := func(n int) int { return (n - (n%side+side)%side) / side }
	cells = cells.Add(g.Origin)
	return image.Rect(floor(cells.Min.X), floor(cells.Min.Y), floor(cells.Max.X-1)+1, floor(cells.Max.Y-1)+1)
}

func scaled(r image.Rectangle, by int) image.Rectangle {
	return image.Rectangle{r.Min.Mul(by), r.Max.Mul(by)}
}

// Fit returns the largest scale at which the whole grid fits some characters.
func (g *Grid) Fit(room image.Point) Scale {
	for s := largestScale; ; s++ {
		side, pixels := s.Sides()
		size := g.blocksOf(image.Rectangle{Max: g.Size}, side).Size().Mul(pixels)
		if size.X <= room.X && size.Y <= 2*room.Y || side >= max(g.Size.X, g.Size.Y) && pixels == 1 {
			return s
		}
	}
}

// Stride returns the cells that one pixel of the last drawing spans, and 1 for numbers.
func (g *Grid) Stride() int { return max(g.heat.side, 1) }

// heatAt is At for a heat map. Of the cells under a character it prefers the cursor.
func (g *Grid) heatAt(offset image.Point) (cell image.Point, ok bool) {
	h := g.heat
	blocks := image.Rect(offset.X/h.pixels.X, 2*offset.Y/h.pixels.Y, offset.X/h.pixels.X+1, (2*offset.Y+1)/h.pixels.Y+1)
	cells := scaled(blocks.Add(h.seen.Min), h.side).Sub(g.Origin).Intersect(g.visible)
	if g.Cursor.In(cells) {
		return g.Cursor, true
	}
	return cells.Min.Add(cells.Max).Sub(image.Pt(1, 1)).Div(2), !cells.Empty()
}

// DrawHeat shows the cells around the cursor as a picture, and returns the key to its colours.
func (g *Grid) DrawHeat(c canvas.Canvas, t *theme.Theme, scale Scale, extremes Extremes, focused bool) Line {
	side, pixels := scale.Sides()
	h, all := &g.heat, g.blocksOf(image.Rectangle{Max: g.Size}, side)
	size, cursor := image.Pt(pixels, pixels), g.blocksOf(explain.Unit(g.Cursor), side).Min.Sub(all.Min)
	if g.Size.Y == 1 {
		size.Y = max(min(2*c.Height(), 6), 1) // A signal is a band, not a hairline.
	}
	count := image.Pt(min(max(c.Width()/size.X, 1), all.Dx()), min(max(2*c.Height()/size.Y, 1), all.Dy()))
	first := h.seen.Min.Sub(all.Min)
	if h.side != side || h.pixels != size {
		first = cursor.Sub(count.Div(2))
	}
	var keep image.Rectangle
	if !g.Keep.Empty() {
		keep = g.blocksOf(g.Keep, side).Sub(all.Min)
	}
	first = all.Min.Add(image.Pt(
		scroll(first.X, count.X, all.Dx(), keep.Min.X, keep.Max.X, cursor.X),
		scroll(first.Y, count.Y, all.Dy(), keep.Min.Y, keep.Max.Y, cursor.Y)))
	*h = heatMap{side, size, image.Rectangle{first, first.Add(count)}}
	g.visible = scaled(h.seen, side).Sub(g.Origin).Intersect(image.Rectangle{Max: g.Size})
	width, height := count.X*size.X, (count.Y*size.Y+1)/2
	corner := image.Pt(max(c.Width()-width, 0)/2, max(c.Height()-height, 0)/2)
	g.corner = c.Bounds().Min.Add(corner)

	shades := shade(t, h.seen, side, extremes)
	marks := g.marks(t, shades, focused)
	at := func(x, y int) pixel {
		if y >= count.Y*size.Y {
			return pixel{char: ' '}
		}
		return shades.pixels[y/size.Y*count.X+x/size.X]
	}
	for y := range height {
		for x := range width {
			cell := join(t, at(x, 2*y), at(x, 2*y+1))
			c.Set(corner.X+x, corner.Y+y, cell.Rune, cell.Style)
		}
	}
	for _, m := range marks {
		blocks := m.blocks.Sub(first)
		for y := blocks.Min.Y * size.Y / 2; y < (blocks.Max.Y*size.Y+1)/2; y++ {
			c.Set(corner.X+blocks.Min.X*size.X-1, corner.Y+y, m.mark[0], t.Key)
			c.Set(corner.X+blocks.Max.X*size.X, corner.Y+y, m.mark[1], t.Key)
		}
	}
	return Legend(t, shades.reach, shades.signed)
}

// join makes one character of two pixels.
func join(t *theme.Theme, upper, lower pixel) canvas.Cell {
	switch {
	case !t.Shades && lower.weight > upper.weight:
		return canvas.Cell{Rune: lower.char}
	case !t.Shades:
		return canvas.Cell{Rune: upper.char}
	}
	return canvas.Cell{Rune: '▀', Style: canvas.Style{FG: upper.color, BG: lower.color}}
}

// marked is blocks with a mark on both sides.
type marked struct {
	blocks image.Rectangle
	mark   Mark
}

// marks lights the cursor and the linked cells near it, and returns what to bracket.
func (g *Grid) marks(t *theme.Theme, s shading, focused bool) (marks []marked) {
	const reach, mostCells = 6, 2048
	light := func(at image.Point) image.Rectangle {
		block := g.blocksOf(explain.Unit(at), g.heat.side)
		offset := block.Min.Sub(g.heat.seen.Min)
		s.pixels[offset.Y*g.heat.seen.Dx()+offset.X] = pixel{t.LinkCell(5).BG, 'o', math.Inf(1)}
		return block
	}
	near := explain.Unit(g.Cursor).Inset(-reach)
	if wider := near.Union(g.Keep).Intersect(g.visible); wider.Dx()*wider.Dy() <= mostCells {
		near = wider
	}
	near = near.Intersect(g.visible)
	var window image.Rectangle
	for y := near.Min.Y; y < near.Max.Y; y++ {
		for x := near.Min.X; x < near.Max.X; x++ {
			if cell := g.Cell(image.Pt(x, y)); cell.Mark == Linked || cell.Style == t.Selected {
				window = window.Union(light(image.Pt(x, y)))
			}
		}
	}
	if !window.Empty() {
		marks = append(marks, marked{window, Linked})
	}
	if focused && g.Cursor.In(g.visible) {
		marks = append(marks, marked{light(g.Cursor), Cursor})
	}
	return marks
}
