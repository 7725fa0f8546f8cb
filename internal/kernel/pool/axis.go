package pool

import (
	"sort"

	"github.com/opexplorer/opexplorer/internal/base/window"
)

// axis says which input cells each output along one axis reads.
type axis struct {
	in, out          int
	stride, dilation int
	taps             int // the most that a window has inside the input
	spans            []span
}

// span is a run of outputs whose windows are alike: each has as many taps
// inside the input, a stride further on than the one before. The interior of an
// axis is one span, and most outputs at its border are one each.
type span struct {
	start, end int // the outputs
	first      int // the first input cell that output start reads
	taps       int // inside the input
	counted    int // toward an average's divisor
}

func newAxis(a window.Axis, includePad bool) axis {
	x := axis{in: a.In, stride: a.Stride, dilation: a.Dilation}
	for o := range a.Out {
		skipped := a.TapsBelow(o, 0)
		taps := a.TapsBelow(o, a.In) - skipped
		counted := taps
		if includePad {
			counted = a.TapsBelow(o, a.In+a.After)
		}
		x.addOutput(a.Position(o, skipped), taps, counted)
	}
	return x
}

// addOutput appends an output, to the last span if it can.
func (a *axis) addOutput(first, taps, counted int) {
	o := a.out
	a.out, a.taps = o+1, max(a.taps, taps)
	if o > 0 {
		last := &a.spans[len(a.spans)-1]
		if last.taps == taps && last.counted == counted && a.firstCell(last, o) == first {
			last.end++
			return
		}
	}
	a.spans = append(a.spans, span{start: o, end: o + 1, first: first, taps: taps, counted: counted})
}

// firstCell returns the first input cell that an output of a span reads.
func (a *axis) firstCell(s *span, o int) int { return s.first + (o-s.start)*a.stride }

// from returns the spans from the one that holds an output.
func (a *axis) from(o int) []span {
	return a.spans[sort.Search(len(a.spans), func(i int) bool { return a.spans[i].end > o }):]
}

// whole reports whether the axis has one window, which takes in all of it.
func (a *axis) whole() bool { return a.out == 1 && a.taps == a.in }
