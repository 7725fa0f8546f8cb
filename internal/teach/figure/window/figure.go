// Package figure draws a case for a slide: its tensors as grids, the window of one
// output cell, and that cell's sum. A frame is laid out once, as boxes and texts, and
// then written as SVG, PNG or GIF. Every number comes from package explain.
package figure

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

const (
	maxSide   = 48 // cells along a grid; more are cropped
	maxFrames = 100
	maxTraced = 1 << 22 // in the traces of all frames
)

// Options are the choices that a case leaves open.
type Options struct {
	At           []int         // the output cell; nil means the first that reads an input
	InputChannel int           // which to show of the channels that the cell reads, from 0
	Dark         bool          // light on dark
	Width        int           // in pixels; zero means 1600
	Delay        time.Duration // between a GIF's frames
	// Report, if set, is told how far long work has come.
	Report func(what string, done, total int)
}

// Figure is a case, laid out.
type Figure struct {
	Options
	subject *explain.Subject
	theme   theme
	fonts   fonts

	output *grid
	grids  []*grid // from left to right, ending with output
	still  step
	steps  []step
	sumTop int // where the grids' room ends

	hiddenPlanes int // that the cell reads without a window
}

// step is the state of one frame.
type step struct {
	*ref.Trace
	unfinished bool // the outputs after the traced one are still empty
}

// New lays out a case.
func New(c ops.Case, options Options) (*Figure, error) {
	subject, err := explain.Open(c, notation)
	if err != nil {
		return nil, err
	}
	f := &Figure{Options: options, subject: subject, theme: light, fonts: fonts{}}
	f.Width = cmp.Or(f.Width, slideWidth)
	if f.Report == nil {
		f.Report = func(string, int, int) {}
	}
	if f.Dark {
		f.theme = dark
	}
	traces, err := f.traceOutput()
	if err != nil {
		return nil, err
	}
	if err := f.addGrids(traces); err != nil {
		return nil, err
	}
	f.arrange()
	return f, nil
}

// traceOutput makes the output's grid and the steps over it. It returns the traces that it keeps:
// those of the steps, of the first cell that reads an input, and of the selected cell.
func (f *Figure) traceOutput() ([]*ref.Trace, error) {
	s := f.subject
	index := make([]int, len(s.Result.Shape))
	if f.At != nil {
		trace, err := s.Definition.Explain(f.At...)
		if err != nil {
			return nil, err
		}
		index, f.still.Trace = s.Logical(f.At), trace
	}
	size := image.Pt(maxSide, maxSide)
	if s.Slides() { // no more outputs than have their windows in the input's grid
		fitting := func(a ref.Axis) int { return max(0, maxSide-1-(a.Window-1)*a.Dilation)/a.Stride + 1 }
		size = image.Pt(fitting(s.Axes[1]), fitting(s.Axes[0]))
	}
	p := s.Plane(s.Result, index)
	g := newGrid(p, crop(p.Bounds, explain.LastTwo(index, 0).Sub(size.Div(2)), size))
	g.hue, g.ink, g.sign, f.output = f.theme.output, f.theme.y, "→", g
	g.marks = func(c *explain.Cell) explain.Marks {
		at := explain.LastTwo(s.Logical(c.At), 0)
		return explain.Marks{Links: map[image.Point]int{at: 0}, Span: explain.Unit(at)}
	}

	var kept []*ref.Trace
	all := slices.Collect(points(g.view))
	frames, reads := min(len(all), maxFrames), false
	for i, point := range all {
		f.Report("tracing cells", i, len(all))
		t, err := s.Definition.Explain(p.Stored(explain.WithLastTwo(index, point))...)
		if err != nil {
			return nil, err
		}
		if len(t.Terms)*frames > maxTraced {
			return nil, fmt.Errorf("a cell has %d terms, and a figure of %d steps holds at most %d for each; use fewer channels",
				len(t.Terms), frames, maxTraced/frames)
		}
		label := typeset(s.Spell(t, cellDigits))
		g.cells[point] = cell{value: t.Cell.Float, label: label, padding: explain.IsBorder(t)}
		first := !reads && slices.ContainsFunc(t.Terms, hasSource)
		due := i == len(f.steps)*(len(all)-1)/max(frames-1, 1)
		if due {
			f.steps = append(f.steps, step{t, true})
		}
		if first || due {
			kept = append(kept, t)
		}
		if first {
			reads, f.still.Trace = true, cmp.Or(f.still.Trace, t)
		}
	}
	f.still.Trace = cmp.Or(f.still.Trace, kept[0])
	return append(kept, f.still.Trace), nil
}

func hasSource(t ref.Term) bool { return t.Source != nil }

func hasWeight(t ref.Term) bool { return t.Weight != nil }

// Omissions says what the figure leaves out for lack of room, and what its animation does.
func (f *Figure) Omissions(animated bool) (notes []string) {
	if slices.ContainsFunc(f.grids, func(g *grid) bool { return g.view != g.plane.Bounds }) {
		v := f.output.view
		notes = append(notes,
			fmt.Sprintf("cropped to output rows %d–%d, columns %d–%d", v.Min.Y, v.Max.Y-1, v.Min.X, v.Max.X-1))
	}
	if slices.ContainsFunc(f.grids, func(g *grid) bool { return g.digits == 0 }) {
		notes = append(notes, "stronger colour is a greater value")
	}
	if f.hiddenPlanes > 0 {
		notes = append(notes, words.Plural(f.hiddenPlanes, "more plane")+" of the input not shown")
	}
	if cells := len(f.output.cells); animated && len(f.steps) < cells {
		notes = append(notes, fmt.Sprintf("%d of %d steps shown", len(f.steps), cells))
	}
	if read := len(f.subject.Slices(f.output.plane.Index)); read > explain.MostSlices {
		notes = append(notes, fmt.Sprintf("%d of the window's %d slices shown", explain.MostSlices, read))
	}
	return notes
}
