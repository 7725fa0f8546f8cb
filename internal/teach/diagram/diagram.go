// Package diagram describes a picture of tensors without saying how large it is or in which colours.
// The views make diagrams; the explorer draws them in a terminal, and package figure on a slide.
// In every point X is the column and Y the row.
package diagram

import (
	"image"

	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// Diagram is one frame.
type Diagram struct {
	Title string
	Facts []string // under the title, such as the settings; the first matters most
	Body  Part
	Lines []explain.Line // under the body: the arithmetic of what is selected
	Notes []string       // the legend, and what is left out
}

// Part is a Table, a Box, a Text, a Sign or a *Grid.
type Part interface{ part() }

// Table lines up parts in rows and columns, each centred in its place. A nil part leaves its place empty.
type Table [][]Part

// Row sets parts side by side.
func Row(parts ...Part) Table { return Table{parts} }

// Column sets parts one under another.
func Column(parts ...Part) (t Table) {
	for _, p := range parts {
		t = append(t, []Part{p})
	}
	return t
}

// Box is a part under a heading, such as all the slices of one filter.
type Box struct {
	Title  string
	Role   Role
	Framed bool
	Part   Part
}

// Text is a few words or numbers among the grids, such as a subtotal.
type Text explain.Line

// Sign stands between parts, as × = + → do.
type Sign string

// Role says what a grid holds, and so gives it a hue.
type Role uint8

// The roles.
const (
	Neutral Role = iota
	Input
	Weights
	Output
	Counts // whole numbers that are best told apart by shade
)

// Grid is a matrix of cells. A renderer asks only for those in sight, and shades them where numbers do not fit.
type Grid struct {
	ID             string // names the grid in a Cursor; without one it takes no cursor
	Title, Caption string
	Role           Role
	Bounds         image.Rectangle
	Cell           func(at image.Point) Cell
	Range          // of the values
	// Outlines go round blocks of cells, such as a window. They stay in sight if the grid is cropped.
	Outlines []image.Rectangle
	// Numbering, if set, has the columns and rows numbered: each by its coordinate times this step.
	Numbering image.Point
	// Picture, if set, gives each cell its colour, as of a photo. It has the grid's bounds.
	Picture image.Image
	// Ruler, if set, lies over the columns and shows where each samples an input.
	Ruler *Ruler
	// Dots, if set, makes it a heat map of that size in the Frame's dots, however many cells it has.
	Dots image.Point
	// Shade, if set, gives the value of a block of cells that share a pixel. Otherwise one of them stands for all.
	Shade func(cells image.Rectangle) float64
	// Reserved, if set, is a grid whose room this one takes in a terminal, and within whose bounds it lies.
	// It is never drawn. A question reserves the room of its answer, so that nothing moves when that comes.
	Reserved *Grid
}

// Cell is one element of a grid.
type Cell struct {
	Value float64
	Text  string // empty for a cell that holds nothing
	Kind  Kind
	Mark  Mark
	Link  int // of a Linked or Tinted cell: cells and runs of text with one link have one colour
}

// Kind says where a cell's value comes from.
type Kind uint8

// The kinds.
const (
	Own     Kind = iota
	Padding      // added around the tensor or between its cells
	Absent       // a zero that is never stored, or a cell that is cropped or skipped
	Pending      // not yet computed, in an animation
)

// Mark says what a cell has to do with the selection.
type Mark uint8

// The marks.
const (
	Unmarked Mark = iota
	Linked        // it takes part
	Selected
	Tinted // it has the colour of its link, but no part in the selection
)

func (Table) part() {}
func (Box) part()   {}
func (Text) part()  {}
func (Sign) part()  {}
func (*Grid) part() {}

// Block returns the cells under one pixel, when the grid is drawn in a size of pixels.
func (g *Grid) Block(pixel, size image.Point) image.Rectangle {
	at := func(p image.Point) image.Point {
		return g.Bounds.Min.Add(image.Pt(p.X*g.Bounds.Dx()/size.X, p.Y*g.Bounds.Dy()/size.Y))
	}
	return image.Rectangle{at(pixel), at(pixel.Add(image.Pt(1, 1)))}.Union(explain.Unit(at(pixel)))
}

// CellOf returns a cell of a tensor's plane, which is Linked if it has one of the links.
func CellOf(p explain.Plane, at image.Point, digits int, links map[image.Point]int) (c Cell) {
	c.Value, c.Text = p.Value(at, digits)
	if !at.In(p.Inside()) {
		c.Kind = Padding
	}
	if link, linked := links[at]; linked {
		c.Mark, c.Link = Linked, link
	}
	return c
}
