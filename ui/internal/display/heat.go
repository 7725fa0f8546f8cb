package display

import (
	"image"
	"math"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// A heat map shows a whole grid. A pixel is half of a character, and a column on each side is left for marks.

func (g *grid) measureHeat() {
	limit := g.spacing.limit
	g.scale = (&widget.Grid{Size: g.Bounds.Size()}).Fit(image.Pt(max(limit.X-2, 1), limit.Y))
	g.scale = max(g.scale, -1) // Small grids share one size of cell.
	size := g.pixelsOf(g.Bounds).Size()
	g.area, g.count = image.Pt(size.X+2, (size.Y+1)/2), g.Bounds.Size()
}

// stride returns the cells that an arrow key moves by.
func (g *grid) stride() int {
	if !g.shaded || g.Dots.X > 0 { // Every cell of a map may be opened, so none is passed over.
		return 1
	}
	cells, _ := g.scale.Sides()
	return cells
}

// pixelsOf returns the pixels that show some cells.
func (g *grid) pixelsOf(cells image.Rectangle) image.Rectangle {
	side, pixels := g.scale.Sides()
	if cells = cells.Intersect(g.Bounds); cells.Empty() {
		return image.Rectangle{}
	}
	cells = cells.Sub(g.Bounds.Min)
	if dots, all := g.Dots, g.Bounds.Size(); dots.X > 0 {
		return image.Rect(cells.Min.X*dots.X/all.X, cells.Min.Y*dots.Y/all.Y,
			(cells.Max.X*dots.X+all.X-1)/all.X, (cells.Max.Y*dots.Y+all.Y-1)/all.Y)
	}
	return image.Rectangle{cells.Min.Div(side).Mul(pixels), cells.Max.Add(image.Pt(side-1, side-1)).Div(side).Mul(pixels)}
}

// blockOf returns the cells under a pixel.
func (g *grid) blockOf(pixel image.Point) image.Rectangle {
	if g.Dots.X > 0 {
		return g.Block(pixel, g.Dots)
	}
	side, pixels := g.scale.Sides()
	first := g.Bounds.Min.Add(pixel.Div(pixels).Mul(side))
	return image.Rectangle{first, first.Add(image.Pt(side, side))}
}

// cellOf returns the cell in the middle of a pixel.
func (g *grid) cellOf(pixel image.Point) image.Point {
	block := g.blockOf(pixel)
	return diagram.Nearest(block.Min.Add(block.Size().Div(2)), g.Bounds)
}

// pixel is a colour, and the character that stands for it where there is none.
type pixel struct {
	color canvas.Color
	char  rune
}

// litPixel is that of the cursor or of the selected cell.
func litPixel(t *theme.Theme) pixel { return pixel{t.LinkCell(5).BG, 'o'} }

// shade gives the pixel at a place in a heat map its look.
func (p painter) shade(g *grid, place image.Point) pixel {
	t, at := p.Theme, g.cellOf(place)
	if g.Picture != nil {
		red, green, blue, _ := g.Picture.At(at.X, at.Y).RGBA()
		_, char := t.Heat(float64(3*red+6*green+blue)/(10*0xffff), false)
		return pixel{canvas.RGB(red>>8<<16 | green>>8<<8 | blue>>8), char}
	}
	cell := g.strongest(place)
	if g.Shade != nil {
		cell.Value = g.Shade(g.blockOf(place))
	}
	switch {
	case cell.Mark == diagram.Selected:
		return litPixel(t)
	case cell.Mark != diagram.Unmarked:
		return pixel{t.LinkCell(cell.Link).BG, 'o'}
	case cell.Kind != diagram.Own && cell.Value == 0:
		return pixel{t.Border.FG, '·'}
	}
	color, char := t.Heat(g.share(cell.Value), g.Low < 0)
	return pixel{color, char}
}

// strongest returns the cell that stands for a pixel, so that a thin line stays in sight: a marked one,
// or else the largest of signed values. In a grid that is too large to read it is the middle one.
func (g *grid) strongest(pixel image.Point) diagram.Cell {
	best := g.Cell(g.cellOf(pixel))
	if g.stride() == 1 || g.cellCount() > searched {
		return best
	}
	for at := range diagram.Points(g.blockOf(pixel).Intersect(g.Bounds)) {
		switch cell := g.Cell(at); {
		case cell.Mark != diagram.Unmarked:
			return cell
		case cell.Kind < best.Kind, g.Low < 0 && math.Abs(cell.Value) > math.Abs(best.Value):
			best = cell
		}
	}
	return best
}

// legend gives the range of a heat map's shades, and what a pixel stands for.
func (g *grid) legend(t *theme.Theme, hasCursor bool) widget.Line {
	name := "shades"
	if !hasCursor && g.Title != "" {
		name = "shades of " + g.Title
	}
	line := append(widget.Text(t.Muted, "%s: ", name), widget.Legend(t, g.Magnitude(), g.Low < 0)...)
	if side := g.stride(); side > 1 && g.Shade == nil {
		line = line.Add(t.Muted, ", one of every %d×%d cells", side, side)
	}
	return line
}

func (p painter) heat(g *grid, cursor image.Rectangle) {
	t, corner, size := p.Theme, g.corner().Sub(p.offset).Add(image.Pt(1, 0)), g.pixelsOf(g.Bounds).Size()
	lit := g.pixelsOf(cursor)
	_, repeats := g.scale.Sides()
	// row shades a row of pixels. It asks once for a cell that takes several.
	row := func(y int, pixels []pixel) {
		for x := range pixels {
			switch at := image.Pt(x, y); {
			case y >= size.Y:
				pixels[x] = pixel{char: ' '}
			case at.In(lit):
				pixels[x] = litPixel(t)
			case x%repeats > 0 && g.Dots.X == 0:
				pixels[x] = pixels[x-1]
			default:
				pixels[x] = p.shade(g, at)
			}
		}
	}
	upper, lower := make([]pixel, size.X), make([]pixel, size.X)
	for y := range g.area.Y {
		row(2*y, upper)
		row(2*y+1, lower)
		for x := range upper {
			char, style := '▀', canvas.Style{FG: upper[x].color, BG: lower[x].color}
			if !t.Shades {
				char, style = upper[x].char, canvas.Style{}
			}
			p.Set(corner.X+x, corner.Y+y, char, style)
		}
	}
	bracket := func(cells image.Rectangle, mark widget.Mark) {
		pixels := g.pixelsOf(cells)
		for y := pixels.Min.Y / 2; y < (pixels.Max.Y+1)/2; y++ {
			p.Set(corner.X+pixels.Min.X-1, corner.Y+y, mark[0], t.Key)
			p.Set(corner.X+pixels.Max.X, corner.Y+y, mark[1], t.Key)
		}
	}
	for _, outline := range g.Outlines {
		bracket(outline, widget.Linked)
	}
	if p.focused {
		bracket(cursor, widget.Cursor)
	}
}
