package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// reading is one tap of one output along an axis, and the position under it.
type reading struct{ output, tap, position int }

// reach is how the outputs along an axis read some positions.
type reach struct {
	readings []reading   // by output, then tap
	taps     map[int]int // the first tap of each output that reads any
}

// positionOf returns the input position under a tap of an output. A sliding
// window reads where its transpose writes.
func positionOf(a ref.Axis, output, tap int) int {
	position, _ := a.Target(output, tap)
	return position
}

// windowAt inverts positionOf: which of count windows has a tap on a position?
func windowAt(a ref.Axis, position, tap, count int) (window int, exists bool) {
	distance := position - positionOf(a, 0, tap)
	return distance / a.Stride, distance >= 0 && distance%a.Stride == 0 && distance/a.Stride < count
}

// copiesOf returns the positions that hold input i: its own, and any in the padding.
func copiesOf(a ref.Axis, mode ops.PadMode, i int) []int {
	positions := []int{i}
	if mode == ops.PadConstant {
		return positions
	}
	for _, border := range [][2]int{{-a.Before, 0}, {a.In, a.In + a.After}} {
		for position := border[0]; position < border[1]; position++ {
			if source, exists := a.Source(mode, position); exists && source == i {
				positions = append(positions, position)
			}
		}
	}
	return positions
}

// reachOf runs once for each move of the cursor, so that a frame needs two lookups a cell.
func reachOf(a ref.Axis, positions []int) reach {
	r := reach{taps: map[int]int{}}
	for tap := range a.Window {
		for _, position := range positions {
			if output, exists := windowAt(a, position, tap, a.Out); exists {
				r.readings = append(r.readings, reading{output, tap, position})
				if _, seen := r.taps[output]; !seen {
					r.taps[output] = tap
				}
			}
		}
	}
	slices.SortStableFunc(r.readings, func(a, b reading) int { return a.output - b.output })
	return r
}

// spanOf returns the box around the outputs of some rows and columns.
func spanOf(rows, cols reach) image.Rectangle {
	if len(rows.readings) == 0 || len(cols.readings) == 0 {
		return image.Rectangle{}
	}
	return image.Rect(cols.readings[0].output, rows.readings[0].output,
		cols.readings[len(cols.readings)-1].output+1, rows.readings[len(rows.readings)-1].output+1)
}

// aside explains the cell under the cursor, in place of the selected output.
type aside struct {
	heading, subject string
	sentence         widget.Line
	// item writes one of count examples, and is asked only for those that fit.
	count int
	item  func(i int) widget.Line
}

// lines fills a height that does not depend on the cell, so that the grids
// stand still under a moving cursor.
func (a *aside) lines(b *board, room image.Point) []widget.Line {
	lines := widget.Wrap(room.X, a.sentence)
	var items []widget.Line
	for i := range min(a.count, maxWritten) {
		items = append(items, a.item(i))
	}
	for shown := len(items); shown > 0 && len(lines) < room.Y; shown-- {
		list := slices.Clone(items[:shown])
		if shown < a.count {
			list = append(list, widget.Text(b.host.Theme().Muted, "and %d more", a.count-shown))
		}
		if list = widget.Flow(room.X, 3, list...); len(lines)+len(list) <= room.Y {
			lines = append(lines, list...)
			break
		}
		shown = min(shown, room.Y*room.X/(items[0].Width()+3)+1)
	}
	return append(lines, make([]widget.Line, max(room.Y-len(lines), 0))...)
}

// retell returns the explanation of whatever the cursor is on.
func (b *board) retell(explain func(image.Point) []widget.Line) func(image.Point) []widget.Line {
	const tallest, forFacts = 8, 2
	return func(room image.Point) []widget.Line {
		switch {
		case b.aside != nil:
			return b.aside.lines(b, image.Pt(room.X, max(min(len(explain(room)), room.Y), min(room.Y-forFacts, tallest), 2)))
		case b.preface != nil:
			lines := widget.Wrap(room.X, b.preface)
			return append(lines, explain(room.Sub(image.Pt(0, len(lines))))...)
		}
		return explain(room)
	}
}

// highlight brackets the cells of a pane that have a link, and no others.
func (b *board) highlight(p *pane, link func(at image.Point) (link int, ok bool)) {
	plain := p.Cell
	p.Cell = func(at image.Point) widget.Cell {
		cell := plain(at)
		switch i, ok := link(at); {
		case ok && isMask(b.panes[0]) || ok && isMask(p):
			cell.Mark, cell.Style.Bold = widget.Linked, true // A link's colour would hide whether it is live.
		case ok:
			cell = linked(b.host.Theme(), cell, i)
		case cell.Mark == widget.Linked:
			cell.Mark = widget.Mark{}
		}
		return cell
	}
}

// cellName writes the element under the cursor, as in x[0,0,1,2].
func (p *pane) cellName(symbol string) string {
	return symbol + words.List(p.tensor.Spec.Shape.Index(p.offset(p.Cursor)))
}

// cursorAside starts the aside of the element under a pane's cursor with its name and value.
func (b *board) cursorAside(p *pane, symbol, subject string) *aside {
	name := p.cellName(symbol)
	b.aside = &aside{heading: name, subject: subject,
		sentence: widget.Text(b.host.Theme().Strong, "%s = %s", name, p.tensor.Text(p.offset(p.Cursor)))}
	return b.aside
}
