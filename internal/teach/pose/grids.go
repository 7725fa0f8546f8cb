package pose

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// outputDigits is the significant digits of an output in its grid. A given number has all of its own.
const outputDigits = 4

// liveLink is the colour of a mask's live cells under the window.
const liveLink = 5

var everyCell = image.Pt(1, 1)

func roleOf(t explain.Tensor) diagram.Role {
	switch {
	case t.Name == catalog.Upstream:
		return diagram.Output
	case t.Role == catalog.Mask:
		return diagram.Neutral
	case t.Role.IsConstant():
		return diagram.Weights
	}
	return diagram.Input
}

// givenGrid draws a plane of a given tensor, alone or among others of that tensor.
func (f *frame) givenGrid(n need, cropped, amongOthers bool) *diagram.Grid {
	p := n.Plane
	var marks explain.Marks
	// A window poses the question. Any other marks would answer it.
	if f.reads(p) && (!f.veiled || f.isWindowed()) {
		marks = f.marks(p)
	}
	if padded, _ := f.forward.Named(p.Name); f.isGradient() && p.Name == "input" && f.forward.Slides() {
		p = f.forward.Plane(padded, p.Index)
	}
	g := &diagram.Grid{ID: f.idOf(p), Role: roleOf(p.Tensor), Bounds: p.Bounds}
	g.Title, g.Caption = f.heading(p, amongOthers)
	g.Cell = func(at image.Point) diagram.Cell {
		c := diagram.CellOf(p, at, explain.Exact, marks.Links)
		c.Text = cmp.Or(asFraction(c), c.Text)
		if p.Role == catalog.Mask && c.Value != 0 { // A colour for each tap would hide which are live.
			c.Link = liveLink
		} else if p.Role == catalog.Mask {
			c.Link = 0
		}
		return c
	}
	switch {
	case f.isWindowed() && p.Role == catalog.Bias && !asksCount(f.step):
		g.Bounds = n.cells
	case cropped:
		f.crop(g, n.cells)
	case f.stretches():
		f.stretch(g, p.Tensor)
	}
	return ranged(g)
}

// asFraction spells a cell such as 0.11111111 as 1/9. It is empty for a short number, or one that is no small fraction.
func asFraction(c diagram.Cell) string {
	const shortest, largestBelow = 8, 99
	for below := 2.0; below <= largestBelow && len(c.Text) >= shortest && math.Abs(c.Value) < 100; below++ {
		above := math.Round(c.Value * below)
		if isSame := above/below == c.Value || float64(float32(above/below)) == c.Value; isSame {
			return fmt.Sprintf("%.0f/%.0f", above, below)
		}
	}
	return ""
}

// crop cuts a grid down to a window. Without one it keeps blocks of five cells, so as not to point at the answer.
func (f *frame) crop(g *diagram.Grid, needed image.Rectangle) {
	const block = 5
	whole := g.Bounds
	if needed.Empty() {
		needed = image.Rectangle{whole.Min, whole.Min.Add(image.Pt(3, 3))}
	}
	if !f.isWindowed() {
		needed.Min = needed.Min.Div(block).Mul(block)
		needed.Max = needed.Max.Add(image.Pt(block-1, block-1)).Div(block).Mul(block)
	}
	g.Bounds = needed.Intersect(whole)
	if g.Bounds != whole && !f.Slides() {
		g.Numbering = everyCell
	}
}

// stretches reports whether operands are drawn with the copies that broadcasting makes of them.
func (c *subject) stretches() bool {
	return c.step.Question == nil && c.Operator.Is(catalog.Elementwise)
}

// stretchedFrom returns the cell of an operand that a cell of the output reads.
func stretchedFrom(t explain.Tensor, at image.Point) image.Point {
	return diagram.Nearest(at, planeBounds(t))
}

func (f *frame) stretch(g *diagram.Grid, t explain.Tensor) {
	own, selected := g.Cell, explain.LastTwo(f.at, 0)
	g.Bounds = planeBounds(f.Result)
	g.Cell = func(at image.Point) diagram.Cell {
		c := own(stretchedFrom(t, at))
		if at != stretchedFrom(t, at) {
			c.Kind = diagram.Padding
		}
		if at != selected {
			c.Mark = diagram.Unmarked
		}
		return c
	}
}

// ranged bounds a grid's values, by its first cells if it has very many.
func ranged(g *diagram.Grid) *diagram.Grid {
	for i := range min(diagram.Area(g.Bounds), mostWhole) {
		at := g.Bounds.Min.Add(image.Pt(i%g.Bounds.Dx(), i/g.Bounds.Dx()))
		g.Include(g.Cell(at).Value)
	}
	return g
}

// outputGrid draws the plane of the selected output, with its rows and columns numbered.
func (f *frame) outputGrid(cropped, unfinished bool) *diagram.Grid {
	if f.sizeless {
		return f.loneOutput()
	}
	g := f.resultGrid(cropped, unfinished)
	if diagram.Area(planeBounds(f.Result)) > 1 {
		g.Numbering = everyCell
	}
	if ruler := f.ruler(g.Bounds); ruler != nil {
		g.Ruler, g.Numbering = ruler, image.Point{}
		g.Caption = fmt.Sprintf("column %d is selected, counting from 0", ruler.Column)
	}
	reserveDigits(g)
	if !f.veiled {
		return g
	}
	veiled := withoutNumbers(g, true)
	if f.Operator.Is(catalog.Padding) { // The input stays in sight within its border.
		hidden := veiled.Cell
		veiled.Cell = func(at image.Point) diagram.Cell {
			if c := g.Cell(at); c.Kind == diagram.Own && c.Mark == diagram.Unmarked {
				return diagram.Cell{Text: c.Text}
			}
			return hidden(at)
		}
	}
	return veiled
}

// resultGrid computes each cell when it is first drawn.
func (f *frame) resultGrid(cropped, unfinished bool) *diagram.Grid {
	p, selected := f.Plane(f.Result, f.at), explain.LastTwo(f.at, 0)
	p.Name = f.ResultName()
	g := &diagram.Grid{ID: planes{f.subject}.Find(f.at).Grid, Role: diagram.Output, Bounds: p.Bounds}
	g.Title, g.Caption = f.heading(p, false)
	if cropped {
		g.Bounds = around(p.Bounds, selected, image.Pt(3, 3))
	}
	known := map[image.Point]diagram.Cell{}
	g.Cell = func(at image.Point) diagram.Cell {
		c, found := known[at]
		if !found {
			c = f.resultCell(explain.WithLastTwo(f.at, at))
			known[at] = c
		}
		if at == selected {
			c.Mark = diagram.Selected
		} else if unfinished && cmp.Or(at.Y-selected.Y, at.X-selected.X) > 0 {
			c.Kind = diagram.Pending
		}
		return c
	}
	return ranged(g)
}

func (f *frame) resultCell(index []int) diagram.Cell {
	cell, err := f.Definition.Cell(f.Result.Stored(index)...)
	if err != nil { // As in a division of whole numbers by zero, the cell has no value.
		return diagram.Cell{Kind: diagram.Absent}
	}
	c := diagram.Cell{Value: cell.Float, Text: f.Spell(&ref.Trace{Cell: cell}, outputDigits)}
	if f.Skips(explain.LastTwo(index, 0)) {
		c.Kind = diagram.Absent
	}
	if f.Operator.Is(catalog.Padding) {
		if _, _, border := f.Origin(f.PadMode, index); border {
			c.Kind = diagram.Padding
		}
	}
	return c
}

// ruler shows where the columns of a resized row sample the input. It is nil for any other output.
func (f *frame) ruler(columns image.Rectangle) *diagram.Ruler {
	isRow := diagram.Area(planeBounds(f.Result)) == columns.Dx() && columns.Dx() > 1
	if views.Coordinates.Suits(f.Subject) != nil || !isRow {
		return nil
	}
	source, err := views.Coordinates.Open(context.Background(), f.Subject)
	if err != nil {
		return nil
	}
	at := source.Find(f.at)
	for g := range diagram.Grids(source.Draw(diagram.Frame{Cursor: at, Room: columns.Size().Mul(100)}).Body) {
		if g.ID == at.Grid && g.Bounds == columns {
			return g.Ruler
		}
	}
	return nil
}

// reserveDigits gives a grid's cells room for two digits, so that their width says nothing of a small answer.
func reserveDigits(g *diagram.Grid) {
	wide, own := *g, g.Cell
	wide.Cell = func(at image.Point) diagram.Cell {
		c := own(at)
		c.Text = fmt.Sprintf("%2s", c.Text)
		return c
	}
	g.Reserved = &wide
}

// withoutNumbers returns a grid's cells, empty and in the same room. If it asks, the selected one has a question mark.
func withoutNumbers(g *diagram.Grid, asks bool) *diagram.Grid {
	veiled := &diagram.Grid{
		Title: g.Title, Caption: g.Caption, Role: g.Role, Bounds: g.Bounds, Numbering: g.Numbering,
		Reserved: cmp.Or(g.Reserved, g),
	}
	veiled.Cell = func(at image.Point) diagram.Cell {
		if asks && g.Cell(at).Mark == diagram.Selected {
			return diagram.Cell{Text: "?", Mark: diagram.Selected}
		}
		return diagram.Cell{}
	}
	if g.Ruler != nil {
		ruler := *g.Ruler
		ruler.Cell = func(i int) diagram.Cell { return unmarked(g.Ruler.Cell(i)) }
		veiled.Ruler = &ruler
	}
	return veiled
}

func unmarked(c diagram.Cell) diagram.Cell {
	c.Mark, c.Link = diagram.Unmarked, 0
	return c
}

// withoutSize returns one cell with a text, in the middle of a grid's room.
func withoutSize(g *diagram.Grid, title, text string) *diagram.Grid {
	cell := diagram.Cell{Text: text}
	if text == "?" {
		cell.Mark = diagram.Selected
	}
	return &diagram.Grid{
		Title: title, Role: g.Role, Bounds: explain.Unit(g.Bounds.Min.Add(g.Bounds.Size().Sub(everyCell).Div(2))),
		Cell: func(image.Point) diagram.Cell { return cell }, Reserved: cmp.Or(g.Reserved, g),
	}
}
