package figure

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// addGrids shows, of each tensor, the planes that the traces read.
func (f *Figure) addGrids(traces []*ref.Trace) error {
	s := f.subject
	reading := slices.IndexFunc(traces, func(t *ref.Trace) bool { return slices.ContainsFunc(t.Terms, hasSource) })
	shown := traces[max(reading, 0)]
	if slices.ContainsFunc(f.still.Terms, hasSource) {
		shown = f.still.Trace
	}
	cursor := explain.Cursor{At: f.output.plane.Index, Cell: s.Cell(shown), Depth: f.InputChannel}
	cursor.Slice = s.FirstInside(cursor.At)
	if count := s.Depths(cursor); f.InputChannel < 0 || f.InputChannel >= count {
		return fmt.Errorf("input channel %d must be from 0 to %d, since this output reads %s",
			f.InputChannel, count-1, words.Plural(count, "channel"))
	}
	if !s.Operator.Is(catalog.Windowed) {
		f.hiddenPlanes = s.Depths(cursor) - len(s.Planes(s.Input(0), cursor))
	}
	factors, _ := s.Factors()
	for _, t := range s.Given {
		for _, p := range s.Planes(t, cursor) {
			switch {
			case t.Role == catalog.Bias && s.Operator.Is(catalog.Windowed):
			case t.Role == catalog.Weights || t.Name == factors.Name && slices.ContainsFunc(shown.Terms, hasWeight):
				f.grids = append(f.grids, f.kernelGrid(p))
			case t.Role == catalog.Mask && s.Masked():
				f.grids = append(f.grids, f.maskGrid(p))
			default:
				f.grids = append(f.grids, f.inputGrid(p, traces))
			}
		}
	}
	f.grids = append(f.grids, f.output)
	return nil
}

// inputGrid draws an input from the first cell that any trace reads.
func (f *Figure) inputGrid(p explain.Plane, traces []*ref.Trace) *grid {
	var read image.Rectangle
	for _, t := range traces {
		read = read.Union(p.Marks(f.subject.Cell(t)).Span)
	}
	g := filledGrid(p, read.Min, func(at image.Point) image.Point { return at })
	g.hue, g.ink, g.window = f.theme.input, f.theme.x, p.Padded()
	return g
}

// kernelGrid draws a plane of the kernel the way round that it meets the window.
func (f *Figure) kernelGrid(p explain.Plane) *grid {
	s := f.subject
	if !s.Operator.Is(catalog.Windowed) {
		g := f.inputGrid(p, []*ref.Trace{f.still.Trace})
		g.hue, g.ink, g.sign = f.theme.kernel, f.theme.w, "×"
		return g
	}
	g := filledGrid(p, image.Point{}, s.Facing)
	g.hue, g.ink, g.sign, g.enlarge, g.window = f.theme.kernel, f.theme.w, "×", true, s.Slides()
	if n := len(f.grids); s.Deep != nil && f.grids[n-1].plane.Role == catalog.Weights { // One sign serves all slices.
		g.sign = ""
	}
	if s.Flipped { // A sliding window marks every weight, so the marks need no turning.
		g.caption += ", turned 180°"
	}
	return g
}

// maskGrid draws a mask that lies over the output, and greys the outputs that it skips.
func (f *Figure) maskGrid(p explain.Plane) *grid {
	g := filledGrid(p, f.output.view.Min, func(at image.Point) image.Point { return at })
	g.hue, g.ink, g.marks = f.theme.muted, f.theme.muted, f.output.marks
	for point, c := range f.output.cells {
		c.skipped = f.subject.Skips(point)
		f.output.cells[point] = c
	}
	return g
}

// filledGrid draws a plane, from a corner if it must be cropped. shown gives the position that each cell shows.
func filledGrid(p explain.Plane, corner image.Point, shown func(image.Point) image.Point) *grid {
	g := newGrid(p, crop(p.Bounds, corner, image.Pt(maxSide, maxSide)))
	for point := range points(g.view) {
		value, label := p.Value(shown(point), cellDigits)
		g.cells[point] = cell{value: value, label: typeset(label), padding: !point.In(p.Inside())}
	}
	return g
}
