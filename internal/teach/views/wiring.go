package views

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// Wiring maps which filters of a convolution read which input channels.
var Wiring = View{
	Name:    "wiring",
	Summary: "map of the channels that each filter reads",
	Guide: "A row is a filter, which makes one output channel; a column is an input channel. " +
		"■ is one plane of weights, and · is none.",
	Suits: func(s *explain.Subject) error {
		if !s.Operator.Is(catalog.Convolution) {
			return errors.New("it needs a convolution, not " + s.Operator.Name)
		}
		return nil
	},
	Open: func(_ context.Context, s *explain.Subject) (Source, error) { return NewWiring(s), nil },
}

// wiring is the matrix of filters by input channels. In every point X is the channel and Y the filter.
type wiring struct {
	*explain.Subject
	group image.Point // the channels and filters of one
	block image.Point // those that a cell stands for
	cells image.Rectangle
}

// NewWiring opens the wiring view of a convolution. It runs no operator.
func NewWiring(s *explain.Subject) Source {
	const most = 16 // cells along a side
	g := s.Geometry
	v := &wiring{Subject: s, group: image.Pt(g.Channels/g.Groups, g.Filters/g.Groups)}
	// No cell straddles the edge of a group.
	along := func(length int) int {
		if g.Groups > most {
			return length * ((g.Groups-1)/most + 1)
		}
		size := (length-1)/(most/g.Groups) + 1
		for g.Groups > 1 && length%size != 0 {
			size++
		}
		return size
	}
	v.block = image.Pt(along(v.group.X), along(v.group.Y))
	v.cells = image.Rect(0, 0, (g.Channels-1)/v.block.X+1, (g.Filters-1)/v.block.Y+1)
	return v
}

// span returns the channels and filters of the cell that is nearest to a point.
func (v *wiring) span(at image.Point) image.Rectangle {
	at = diagram.Nearest(at, v.cells)
	first := image.Pt(at.X*v.block.X, at.Y*v.block.Y)
	return image.Rectangle{first, first.Add(v.block)}.Intersect(image.Rect(0, 0, v.Geometry.Channels, v.Geometry.Filters))
}

// cell says whether none, some or all of a cell's filters and channels share weights.
func (v *wiring) cell(at image.Point) diagram.Cell {
	span := v.span(at)
	top, bottom := span.Min.Y/v.group.Y, (span.Max.Y-1)/v.group.Y
	left, right := span.Min.X/v.group.X, (span.Max.X-1)/v.group.X
	// Steps of four give neighbouring groups colours far apart.
	cell := diagram.Cell{Value: 1, Text: "■", Mark: diagram.Tinted, Link: 4*top + 3}
	switch {
	case top > right || left > bottom:
		return diagram.Cell{Kind: diagram.Absent}
	case top != bottom || left != right:
		cell.Text, cell.Link = "▒", 3
	}
	return cell
}

func (v *wiring) Draw(frame diagram.Frame) diagram.Diagram {
	g, cursor := v.Geometry, diagram.Nearest(frame.At, v.cells)
	grid := &diagram.Grid{ID: "wiring", Title: "filter ↓  input channel →", Bounds: v.cells}
	grid.Role, grid.Numbering, grid.High = diagram.Weights, v.block, 1
	grid.Cell = func(at image.Point) diagram.Cell {
		cell := v.cell(at)
		if at.Y == cursor.Y && cell.Kind == diagram.Own {
			cell.Mark = diagram.Linked
		}
		return cell
	}
	name, meaning := v.Wiring()
	d := diagram.Diagram{
		Title: fmt.Sprintf("%s: %d in, %d out", name, g.Channels, g.Filters), Facts: []string{meaning},
		Body:  diagram.Row(grid, v.costs()),
		Lines: []explain.Line{v.reading(v.span(cursor).Min.Y)},
	}
	if v.block != image.Pt(1, 1) {
		d.Notes = []string{fmt.Sprintf("A cell is %s × %s: ■ all share weights, ▒ some do.",
			words.Plural(v.block.Y, "filter"), words.Plural(v.block.X, "channel"))}
	}
	return d
}

// costs sets the layer beside a dense one, in which each filter reads all of the groups.
func (v *wiring) costs() diagram.Part {
	kernel, _ := v.Subject.Find(catalog.Weights)
	groups := int64(v.Geometry.Groups)
	row := func(name string, count int64) []diagram.Part {
		return []diagram.Part{
			label(explain.Remark, "%s", name),
			label(explain.Result, "%s", words.Count(count)), label(explain.Plain, "%s", words.Count(count*groups)),
		}
	}
	title := "the full cost"
	if groups > 1 {
		title = fmt.Sprintf("1/%d of the dense cost", groups)
	}
	return diagram.Box{Title: title, Framed: true, Part: diagram.Table{
		{nil, label(explain.Remark, "here"), label(explain.Remark, "dense")},
		row("weights", int64(kernel.Shape.Len())), row("multiply-adds", int64(catalog.Work(v.Case))),
	}}
}

func (v *wiring) reading(filter int) explain.Line {
	first, count := filter/v.group.Y*v.group.X, v.group.X
	reads := fmt.Sprint("channel ", first)
	if count > 1 {
		reads = fmt.Sprintf("channels %d to %d", first, first+count-1)
	}
	return explain.Line{
		{Text: fmt.Sprint("Filter ", filter), Meaning: explain.Name},
		{Text: fmt.Sprintf(" makes output channel %d from input %s.", filter, reads)},
	}
}

// onFilter returns the cursor on the first channel that a filter reads.
func (v *wiring) onFilter(filter int) diagram.Cursor {
	return diagram.Cursor{Grid: "wiring", At: image.Pt(filter/v.group.Y*v.group.X/v.block.X, filter/v.block.Y)}
}

func (v *wiring) Start() diagram.Cursor { return v.Step(0) }

func (v *wiring) Steps() int { return v.cells.Dy() }

func (v *wiring) Step(i int) diagram.Cursor { return v.onFilter(i * v.block.Y) }

func (v *wiring) Find(output []int) diagram.Cursor { return v.onFilter(output[1]) }

// Element lets a row stand for the first cell of its filter's output.
func (v *wiring) Element(at diagram.Cursor) (string, []int) {
	index := make([]int, len(v.Result.Shape))
	index[1] = v.span(at.At).Min.Y
	return "output", index
}
