package figure

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// addGrids shows, of each tensor, the plane that the traces read.
func (f *Figure) addGrids(traces []*ref.Trace) error {
	draft := catalog.Open(f.c)
	f.kernel, _ = draft.Tensor("kernel")
	input := 0
	var first ref.Term
	for _, name := range catalog.Of(f.c).Tensors {
		t, form := draft.Tensor(name)
		switch {
		case t == nil || form.Role == catalog.Bias:
		case form.Role == catalog.Weights:
			f.grids = append(f.grids, f.kernelGrid(t, form, first.Weight))
		case form.Role == catalog.Mask && f.kernel != nil:
			f.grids = append(f.grids, f.maskGrid(t))
		default:
			p := f.planeOf(t.Spec().Shape)
			channels := channelsRead(traces, input, p)
			if count := max(len(channels), 1); f.InputChannel < 0 || f.InputChannel >= count {
				return fmt.Errorf("input channel %d must be from 0 to %d, since this output reads %s", f.InputChannel, count-1, words.Plural(count, "channel"))
			}
			if len(channels) > 0 {
				first = channels[f.InputChannel]
				p.index = first.Source
			}
			f.grids = append(f.grids, f.inputGrid(name, input, p, traces))
			input++
		}
	}
	f.grids = append(f.grids, f.output)
	return nil
}

// channelsRead returns the terms at one position of an input: one for each channel that is read.
func channelsRead(traces []*ref.Trace, input int, p plane) (terms []ref.Term) {
	for _, t := range traces {
		for _, term := range t.Terms {
			if term.Input == input && hasSource(term) && (terms == nil || p.point(term.At) == p.point(terms[0].At)) {
				terms = append(terms, term)
			}
		}
		if terms != nil {
			break
		}
	}
	return terms
}

// inputGrid draws an input, with its padding if a window slides over it. Constant padding
// has a value only where weights multiply it: pools pass over it.
func (f *Figure) inputGrid(name string, input int, p plane, traces []*ref.Trace) *grid {
	marks := func(t *ref.Trace) (marked []image.Point) {
		for _, term := range t.Terms {
			index := term.Source
			if f.sliding {
				index = term.At
			}
			if term.Input == input && (f.sliding || hasSource(term)) && p.holds(index) {
				marked = append(marked, p.point(index))
			}
		}
		return marked
	}
	var read image.Rectangle
	for _, t := range traces {
		read = read.Union(hull(marks(t)))
	}
	bounds, axes, mode := p.bounds(), f.def.Axes(), param.Named(f.settings["pad_mode"], ops.PadWrap)
	if f.sliding { // under ceil_mode a window may overhang the padding
		bounds = image.Rect(-axes[1].Before, -axes[0].Before, axes[1].In+axes[1].After, axes[0].In+axes[0].After).Union(read)
	}
	g := newGrid(name, p, bounds, crop(bounds, read.Min, image.Pt(maxSide, maxSide)))
	g.hue, g.ink, g.marks, g.window = f.theme.input, f.theme.x, marks, f.sliding
	t := f.c.Inputs[input]
	for point := range points(g.view) {
		source, exists := point, point.In(p.bounds())
		if !exists {
			row, rowExists := axes[0].Source(mode, point.Y)
			col, colExists := axes[1].Source(mode, point.X)
			source, exists = image.Pt(col, row), rowExists && colExists
		}
		var c cell
		if exists {
			c = cellOf(t, p.shape.Offset(p.at(source)...))
		} else if f.kernel != nil {
			c.value = float64(t.Spec().Quantization.ZeroPointOf(0))
			c.label = spell(c.value, cellDigits)
		}
		c.padding = !point.In(p.bounds())
		g.cells[point] = c
	}
	return g
}

// kernelGrid draws the plane of the kernel that holds a weight, the way round that it meets the window.
func (f *Figure) kernelGrid(t ops.AnyTensor, form catalog.Form, weight []int) *grid {
	p := newPlane(form.Spec.Shape, ops.NCHW)
	if letters, ok := f.settings["kernel_layout"]; ok {
		layout := param.Named(letters, ops.IHWO).Under(param.Named(f.settings["layout"], ops.NHWC))
		p.row = strings.Index(layout.String(), "h")
		p.col = p.row + 1
	}
	if weight != nil {
		p.index = weight
	}
	g := wholeGrid("kernel", t, p, image.Point{})
	g.hue, g.ink, g.enlarge = f.theme.kernel, f.theme.w, true
	turn := func(point image.Point) image.Point { return point }
	if f.settings["flip"] == "true" {
		g.caption += ", turned 180°"
		turn = func(point image.Point) image.Point { return g.bounds.Max.Sub(point).Sub(image.Pt(1, 1)) }
		for point := range g.cells {
			g.cells[point] = cellOf(t, p.shape.Offset(p.at(turn(point))...))
		}
	}
	g.window = f.sliding
	g.marks = func(t *ref.Trace) (marked []image.Point) {
		for _, term := range t.Terms {
			if p.holds(term.Weight) {
				marked = append(marked, turn(p.point(term.Weight)))
			}
		}
		return marked
	}
	return g
}

// maskGrid draws a mask that lies over the output, and greys the outputs that it skips.
func (f *Figure) maskGrid(t ops.AnyTensor) *grid {
	g := wholeGrid("mask", t, newPlane(t.Spec().Shape, ops.NCHW), f.output.view.Min)
	g.hue, g.ink, g.marks = f.theme.muted, f.theme.muted, f.output.marks
	for point, c := range f.output.cells {
		c.skipped = g.cells[point].value == 0
		f.output.cells[point] = c
	}
	return g
}

// wholeGrid draws a plane without padding, from a corner if it must be cropped.
func wholeGrid(name string, t ops.AnyTensor, p plane, corner image.Point) *grid {
	g := newGrid(name, p, p.bounds(), crop(p.bounds(), corner, image.Pt(maxSide, maxSide)))
	for point := range points(g.view) {
		g.cells[point] = cellOf(t, p.shape.Offset(p.at(point)...))
	}
	return g
}

// shownTerms returns the terms that lie in the first grid's plane.
func (f *Figure) shownTerms(t *ref.Trace) []ref.Term {
	return slices.DeleteFunc(slices.Clone(t.Terms), func(term ref.Term) bool { return !f.grids[0].plane.holds(term.At) })
}
