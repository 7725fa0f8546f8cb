package display

import (
	"cmp"
	"image"
	"math"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// grid is a diagram's grid as it is laid out: its title, its cells, and its caption.
type grid struct {
	*diagram.Grid
	key    string // tells it from the others, also without an ID
	shaded bool
	place  image.Rectangle
	// A vector that stands in line with a matrix shares its widths and its scrolling.
	matrix  *grid
	vectors []*grid

	textWidth int  // of the widest cell; zero until it is needed
	copies    bool // its padding holds more than zeros, so a zero there is no dot
	spacing   spacing
	scale     widget.Scale // of a heat map
	area      image.Point  // the characters that the cells take
	count     image.Point  // the cells in sight
}

const (
	largeGrid = 512  // cells
	searched  = 4096 // the most cells that are read to find the marked ones
	measured  = 256  // the most cells that decide the width
)

// overReserved widens a grid to the bounds that it reserves, with cells that show nothing.
func overReserved(g *diagram.Grid) *diagram.Grid {
	if g.Reserved == nil {
		return g
	}
	wide := *g
	wide.Bounds = g.Reserved.Bounds
	wide.Cell = func(at image.Point) diagram.Cell {
		if at.In(g.Bounds) {
			return g.Cell(at)
		}
		return diagram.Cell{Kind: diagram.Pending}
	}
	return &wide
}

// sizing returns the grid whose texts decide the room.
func (g *grid) sizing() *diagram.Grid { return cmp.Or(g.Reserved, g.Grid) }

func (g *grid) cellCount() int { return diagram.Area(g.Bounds) }

func (g *grid) large() bool { return g.cellCount() >= largeGrid }

// exceeds reports whether a large grid would not fit some room even with numbers of one digit.
func (g *grid) exceeds(room image.Point) bool {
	return g.large() && (2*g.Bounds.Dx() > room.X || g.Bounds.Dy() > room.Y)
}

// share returns a value over the largest magnitude.
func (g *grid) share(value float64) float64 {
	return value / max(g.Magnitude(), math.SmallestNonzeroFloat64)
}

// nth returns a cell by its place in reading order.
func (g *grid) nth(i int) image.Point {
	return g.Bounds.Min.Add(image.Pt(i%g.Bounds.Dx(), i/g.Bounds.Dx()))
}

func (g *grid) pitch() image.Point { return image.Pt(g.textWidth+g.spacing.margin, g.spacing.lines) }

// textLine returns which of a cell's lines has its text.
func (g *grid) textLine() int { return (g.spacing.lines - 1) / 2 }

// shared is 1 if neighbours share the column for marks, which takes one more at the end.
func (g *grid) shared() int { return g.spacing.margin % 2 }

// gutter returns the room for the numbers of the rows and the columns.
func (g *grid) gutter() image.Point {
	if g.shaded || g.Numbering == (image.Point{}) {
		return image.Point{}
	}
	return image.Pt(len(strconv.Itoa((g.Bounds.Max.Y-1)*g.Numbering.Y)), 1)
}

func (g *grid) measure(s spacing) image.Point {
	g.spacing = s
	if g.shaded {
		g.measureHeat()
	} else {
		g.measureNumbers()
	}
	size := g.area.Add(g.gutter()).Add(image.Pt(2*g.rulerSize().X, g.rulerSize().Y))
	for _, text := range [...]string{g.sizing().Title, g.sizing().Caption} {
		if text != "" {
			size = image.Pt(max(size.X, min(canvas.TextWidth(text), s.limit.X)), size.Y+1)
		}
	}
	return size
}

// widest returns the width of the widest text in a sample of the cells, and notes whether it has copies.
func (g *grid) widest() int {
	width := 1
	// An odd step does not keep to one column of the usual even sizes.
	for i := 0; i < g.cellCount(); i += g.cellCount()/measured | 1 {
		cell := g.sizing().Cell(g.nth(i))
		width = max(width, canvas.TextWidth(cell.Text))
		g.copies = g.copies || cell.Kind == diagram.Padding && cell.Text != "" && cell.Text != "0"
	}
	for _, vector := range g.vectors {
		if vector.Bounds.Dy() == 1 {
			width = max(width, vector.widest())
		}
	}
	return width
}

func (g *grid) measureNumbers() {
	if g.textWidth == 0 && g.matrix != nil && g.Bounds.Dy() == 1 {
		g.textWidth = g.matrix.widest()
	} else if g.textWidth == 0 {
		g.textWidth = g.widest()
	}
	pitch, limit := g.pitch(), g.spacing.limit
	g.count.X = min(max((limit.X-g.shared())/pitch.X, 1), g.Bounds.Dx())
	g.count.Y = min(max(limit.Y/pitch.Y, 1), g.Bounds.Dy())
	g.area = image.Pt(g.count.X*pitch.X+g.shared(), g.count.Y*pitch.Y)
	if g.count != g.Bounds.Size() {
		g.area.X++ // for the arrows
	}
}

// corner returns where the cells start in the layout.
func (g *grid) corner() image.Point {
	gutter := g.gutter()
	return g.place.Min.Add(gutter).Add(image.Pt((g.place.Dx()-gutter.X-g.area.X)/2, min(len(g.Title), 1)+g.rulerSize().Y))
}

// cellAt returns the cell nearest to a point of the layout, given the first one in sight.
func (g *grid) cellAt(at, first image.Point) image.Point {
	at = diagram.Nearest(at.Sub(g.corner()), image.Rectangle{Max: g.area})
	if g.shaded {
		return diagram.Nearest(g.cellOf(image.Pt(at.X-1, 2*at.Y)), g.Bounds)
	}
	return diagram.Nearest(first.Add(image.Pt(at.X/g.pitch().X, at.Y/g.pitch().Y)), g.Bounds)
}

// marked returns the cells that the selection involves, and the one that is selected.
func (g *grid) marked() (linked, selected image.Rectangle) {
	for _, outline := range g.Outlines {
		linked = linked.Union(outline)
	}
	region := g.Bounds
	if g.cellCount() > searched {
		region = linked.Intersect(g.Bounds)
	}
	if diagram.Area(region) > searched {
		return linked, selected
	}
	var found image.Rectangle
	for at := range diagram.Points(region) {
		switch g.Cell(at).Mark {
		case diagram.Linked:
			found = found.Union(explain.Unit(at))
		case diagram.Selected:
			selected = explain.Unit(at)
		}
	}
	if !found.Empty() {
		linked = found
	}
	return linked, selected
}

// entry returns the cell on which the cursor comes in.
func (g *grid) entry() image.Point {
	linked, selected := g.marked()
	if !selected.Empty() {
		return selected.Min
	}
	return diagram.Nearest(image.Pt(max(linked.Min.X, 0), max(linked.Min.Y, 0)), g.Bounds)
}
