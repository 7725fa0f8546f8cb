package views

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Window shows one plane of any operator's output, the cells that one output reads, and its arithmetic.
var Window = View{
	Name:    "window",
	Summary: "one output plane, and what one of its cells reads",
	Guide:   "The selected output reads the coloured cells. Each term of its sum has the colour of its cells.",
	Suits:   func(*explain.Subject) error { return nil },
	Open: func(ctx context.Context, s *explain.Subject) (Source, error) {
		return OpenWindow(ctx, s, nil, nil)
	},
}

// windowView is the source of the window view. Its cursor is always on the output.
// The first frame of another output plane than the start's computes that plane.
type windowView struct {
	*explain.Subject
	start   []int // the logical index of an output; the steps go through its plane
	channel int   // which to show of those that an output reads
	colours bool  // a photo is drawn whole, not as one channel
	cache   *planeCache
}

// OpenWindow opens the window view on an output and on one of the input channels that it reads. Either may be nil.
func OpenWindow(ctx context.Context, s *explain.Subject, output []int, channel *int) (Source, error) {
	v := &windowView{Subject: s, start: output, colours: channel == nil, cache: &planeCache{Subject: s}}
	if output == nil {
		v.start = make([]int, len(s.Result.Shape))
	}
	if _, err := v.trace(v.start); err != nil {
		return nil, err
	}
	plane, err := v.cache.output(ctx, v.start)
	if err != nil {
		return nil, err
	}
	if output == nil {
		v.start = v.telling(plane)
	}
	if channel == nil {
		return v, nil
	}
	cell, err := v.trace(v.start)
	if err != nil {
		return nil, err
	}
	v.channel = *channel
	if count := s.Depths(explain.Cursor{At: v.start, Cell: cell}); v.channel < 0 || v.channel >= count {
		return nil, fmt.Errorf("input channel %d must be from 0 to %d, since this output reads %s",
			v.channel, count-1, words.Plural(count, "channel"))
	}
	return v, nil
}

func (v *windowView) trace(output []int) (*explain.Cell, error) {
	t, err := v.Definition.Explain(v.Result.Stored(output)...)
	if err != nil {
		return nil, err
	}
	return v.Cell(t), nil
}

// telling returns the output to start at. In a picture it is the strongest of the
// middle, such as an edge. Otherwise it is the first that reads an input.
func (v *windowView) telling(plane *outputPlane) []int {
	size := plane.Bounds.Size()
	if isPicture(plane.Bounds) {
		middle := image.Rectangle{size.Div(4), size.Sub(size.Div(4))}
		return explain.WithLastTwo(v.start, plane.strongest(middle))
	}
	for i := range v.Steps() {
		index := explain.WithLastTwo(v.start, v.Step(i).At)
		if cell, err := v.trace(index); err != nil || readsInput(cell) {
			return index
		}
	}
	return v.start
}

func readsInput(c *explain.Cell) bool {
	return slices.ContainsFunc(c.Terms, func(t ref.Term) bool { return t.Source != nil })
}

// outputID names the output's grid by the place of its plane among all.
const outputID = "output %d"

// planes returns the output's axes before its rows.
func (v *windowView) planes() ops.Shape { return v.Result.Shape[:max(len(v.Result.Shape)-2, 0)] }

func (v *windowView) Find(output []int) diagram.Cursor {
	plane := v.planes().Offset(output[:len(v.planes())]...)
	return diagram.Cursor{Grid: fmt.Sprintf(outputID, plane), At: explain.LastTwo(output, 0)}
}

func (v *windowView) Element(at diagram.Cursor) (tensor string, index []int) {
	index = slices.Clone(v.start)
	var plane int
	if _, err := fmt.Sscanf(at.Grid, outputID, &plane); err == nil {
		copy(index, v.planes().Index(min(max(plane, 0), v.planes().Len()-1)))
	}
	nearest := diagram.Nearest(at.At, image.Rectangle{Max: explain.LastTwo(v.Result.Shape, 1)})
	return "output", explain.WithLastTwo(index, nearest)
}

func (v *windowView) Start() diagram.Cursor { return v.Find(v.start) }

func (v *windowView) Steps() int { return v.Result.Shape.Len() / v.planes().Len() }

func (v *windowView) Step(i int) diagram.Cursor {
	columns := explain.LastTwo(v.Result.Shape, 1).X
	return v.Find(explain.WithLastTwo(v.start, image.Pt(i%columns, i/columns)))
}

func (v *windowView) Draw(frame diagram.Frame) diagram.Diagram {
	d := diagram.Diagram{Title: v.Operator.Name, Facts: []string{describeSettings(v.Subject), v.sizes()}}
	f := windowFrame{windowView: v, unfinished: frame.Unfinished}
	_, f.at = v.Element(frame.Cursor)
	var err error
	if f.cell, err = v.trace(f.at); err == nil {
		f.output, err = v.cache.output(context.Background(), f.at)
	}
	if err != nil {
		d.Notes = []string{err.Error()}
		return d
	}
	d.Body, d.Lines = f.body(), f.lines()
	d.Notes = f.notes
	f.cell = nil // The grids keep f, and an animation would keep all its traces.
	return d
}
