package widget

import (
	"image"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
)

// Mark is the characters on both sides of a cell's text, which say without
// colour what the cell is.
type Mark [2]rune

// The marks that mean the same in every view.
var (
	Linked = Mark{'[', ']'} // takes part in the explained output
	Copy   = Mark{'(', ')'} // stands in the background, as a copy does
	Cursor = Mark{'▸', '◂'} // where the keys act
	Wrong  = Mark{'!', '!'} // differs from ref
)

// Cell is how one element looks.
type Cell struct {
	Text  string
	Note  string // shown under Text where cells are tall enough
	Style canvas.Style
	Mark  Mark
}

// Zoom is a size of cells: from 0, one line high, to MaxZoom.
type Zoom int

// MaxZoom is the largest size.
const MaxZoom Zoom = 4

// Lane lines up grids of one row, which need no row label: each starts some
// cells into the same columns, if those fit. The zero value is no lane.
type Lane struct{ Columns, Indent int }

// Grid shows a matrix of any size, and asks only for the cells in sight.
// In every point X is the column and Y the row.
type Grid struct {
	Size      image.Point
	TextWidth int         // of the widest cell
	Origin    image.Point // the labels of the first column and row
	RowStep   int         // between the labels of two rows; zero means 1
	Lane      Lane
	Cell      func(at image.Point) Cell
	Cursor    image.Point
	// Keep is the cells to hold in sight. The cursor comes first.
	Keep image.Rectangle
	// Tight gives up the row labels and the left marks, to fit more columns.
	Tight bool

	visible image.Rectangle // in cells
	corner  image.Point     // of the first visible cell, on the screen
	pitch   image.Point
	heat    heatMap
}

func (g *Grid) rowLabel(row int) string {
	if g.Lane.Columns > 0 {
		return ""
	}
	return strconv.Itoa(g.Origin.Y + row*max(g.RowStep, 1))
}

func (g *Grid) gutter() int {
	if g.Tight {
		return 0
	}
	return max(len(g.rowLabel(0)), len(g.rowLabel(g.Size.Y-1)))
}

func (g *Grid) cellSize(zoom Zoom) image.Point {
	label := len(strconv.Itoa(g.Origin.X + g.Size.X - 1))
	if g.Tight {
		return image.Pt(max(g.TextWidth, label)+1, 1)
	}
	return image.Pt(max(g.TextWidth+2, label+1, 3+2*int(zoom)), 1+int(zoom))
}

// Wants returns the room that shows every cell and label.
func (g *Grid) Wants(zoom Zoom) image.Point {
	cell := g.cellSize(zoom)
	return image.Pt(g.gutter()+min(g.Size.X, 1<<12)*cell.X, 1+min(g.Size.Y, 1<<12)*cell.Y)
}

// MoveTo puts the cursor on the nearest cell that exists.
func (g *Grid) MoveTo(at image.Point) {
	g.Cursor = image.Pt(max(min(at.X, g.Size.X-1), 0), max(min(at.Y, g.Size.Y-1), 0))
}

// Visible returns the cells that the last Draw showed.
func (g *Grid) Visible() image.Rectangle { return g.visible }

// At returns the cell that the last Draw put at a point of the screen.
func (g *Grid) At(screen image.Point) (cell image.Point, ok bool) {
	offset := screen.Sub(g.corner)
	if g.visible.Empty() || offset.X < 0 || offset.Y < 0 {
		return cell, false
	}
	if g.heat.side > 0 {
		return g.heatAt(offset)
	}
	cell = g.visible.Min.Add(image.Pt(offset.X/g.pitch.X, offset.Y/g.pitch.Y))
	return cell, cell.In(g.visible)
}

// scroll moves a range of count cells as little as it takes to hold keep, and then the cursor.
func scroll(first, count, total, keepFrom, keepTo, cursor int) int {
	if keepFrom < keepTo {
		first = min(max(first, keepTo-count), keepFrom)
	}
	first = min(max(first, cursor+1-count), cursor)
	return max(min(first, total-count), 0)
}

// Draw shows the cells around the cursor in the middle of c.
func (g *Grid) Draw(c canvas.Canvas, t *theme.Theme, zoom Zoom, focused bool) {
	g.pitch = g.cellSize(zoom)
	gutter, header := g.gutter(), 1
	if c.Height() == g.Size.Y || c.Height() < min(6, g.Size.Y) {
		header = 0 // Cells matter more than their labels.
	}
	count := image.Pt(min(max((c.Width()-gutter)/g.pitch.X, 1), g.Size.X),
		min(max((c.Height()-header)/g.pitch.Y, 1), g.Size.Y))
	if g.heat.side > 0 { // Numbers come back around the cursor.
		g.heat, g.visible.Min = heatMap{}, g.Cursor.Sub(count.Div(2))
	}
	first := image.Pt(
		scroll(g.visible.Min.X, count.X, g.Size.X, g.Keep.Min.X, g.Keep.Max.X, g.Cursor.X),
		scroll(g.visible.Min.Y, count.Y, g.Size.Y, g.Keep.Min.Y, g.Keep.Max.Y, g.Cursor.Y))
	spare := max(c.Width()-gutter-count.X*g.pitch.X, 0)
	left, gap := gutter+(spare+1)/2, min(spare, 1)
	if room := c.Width() - g.Lane.Columns*g.pitch.X; g.Lane.Columns > 0 && room >= 0 {
		left = room/2 + g.Lane.Indent*g.pitch.X
	}
	top := header + max(c.Height()-header-count.Y*g.pitch.Y, 0)/2
	g.visible, g.corner = image.Rectangle{first, first.Add(count)}, c.Bounds().Min.Add(image.Pt(left, top))
	textEnd := min((g.pitch.X+g.TextWidth+1)/2, g.pitch.X-1)
	for x := range count.X * header {
		label := strconv.Itoa(g.Origin.X + first.X + x)
		c.Write(left+x*g.pitch.X+max(textEnd-len(label), 0), top-1, label, t.Faint)
	}
	for y := range count.Y {
		label := g.rowLabel(first.Y + y)
		if !g.Tight {
			c.Write(left-gap-len(label), top+y*g.pitch.Y+(g.pitch.Y-1)/2, label, t.Faint)
		}
		for x := range count.X {
			at := first.Add(image.Pt(x, y))
			cell := g.Cell(at)
			if focused && at == g.Cursor {
				cell.Mark, cell.Style = Cursor, t.Selected
			}
			g.drawCell(c.Sub(left+x*g.pitch.X, top+y*g.pitch.Y, g.pitch.X, g.pitch.Y), cell, textEnd)
		}
	}
}

func (g *Grid) drawCell(box canvas.Canvas, cell Cell, textEnd int) {
	box.Fill(cell.Style)
	y := (g.pitch.Y - 1) / 2
	box.Write(textEnd-canvas.TextWidth(cell.Text), y, cell.Text, cell.Style)
	for side, x := range [2]int{textEnd - g.TextWidth - 1, textEnd} {
		if cell.Mark[side] != 0 {
			box.Set(x, y, cell.Mark[side], cell.Style)
		}
	}
	if width := canvas.TextWidth(cell.Note); width < g.pitch.X {
		cell.Style.Bold = false
		box.Write((g.pitch.X-width+1)/2, y+1, cell.Note, cell.Style)
	}
}
