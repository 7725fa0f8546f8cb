package field

import (
	"errors"
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/window"
)

const (
	mostPhases = 1 << 12
	// mostExact is where float64 stops holding every integer.
	mostExact = 1 << 53
)

var errPhases = fmt.Errorf("upsampling gives more than %d phases with different fields", mostPhases)

// span is the first and last input that an output depends on.
type span struct{ first, last float64 }

// nothing is the span of an output that no input reaches.
var nothing = span{math.Inf(1), math.Inf(-1)}

func (s span) union(t span) span { return span{min(s.first, t.first), max(s.last, t.last)} }

func (s span) shift(by float64) span { return span{s.first + by, s.last + by} }

// axis is a field along rows or columns. Output o has spans[o] for o below
// n = len(spans), and the span of output o+n lies advance inputs further on.
// Without upsampling n is 1, and the methods reduce to the textbook formulas.
type axis struct {
	spans   []span
	advance float64
}

// inputAxis is the field of the input itself.
var inputAxis = axis{[]span{{0, 0}}, 1}

func (a axis) stride() float64 { return a.advance / float64(len(a.spans)) }

func (a axis) at(o int) span {
	turns := floorDiv(o, len(a.spans))
	return a.spans[o-turns*len(a.spans)].shift(float64(turns) * a.advance)
}

// widest returns the size and padding of the widest phase; of several, the one
// with the most padding.
func (a axis) widest() (size, padding float64, err error) {
	for o, s := range a.spans {
		n, p := s.last-s.first+1, float64(o)*a.stride()-s.first
		if n > size || n == size && p > padding {
			size, padding = n, p
		}
	}
	switch {
	case size == 0:
		err = errors.New("no output depends on the input")
	case max(size, math.Abs(padding), a.advance) >= mostExact:
		err = errors.New("the field is too large to count exactly")
	}
	return size, padding, err
}

// resample returns the axis of a layer in which every outputs cells move on by
// inputs cells of a, and output o has the span read(o).
func (a axis) resample(inputs, outputs int, read func(o int) span) (axis, error) {
	common := intmath.GCD(inputs, len(a.spans))
	repeats := len(a.spans) / common
	if outputs > mostPhases/repeats {
		return a, errPhases
	}
	next := axis{make([]span, outputs*repeats), a.advance * float64(inputs/common)}
	for o := range next.spans {
		next.spans[o] = read(o)
	}
	return next, nil
}

func (a axis) join(b axis) (axis, error) {
	if a.advance*float64(len(b.spans)) != b.advance*float64(len(a.spans)) {
		return a, fmt.Errorf("branches with different strides meet: %g and %g", a.stride(), b.stride())
	}
	repeats := len(b.spans) / intmath.GCD(len(a.spans), len(b.spans))
	if repeats*len(a.spans) > mostPhases {
		return a, errPhases
	}
	next := axis{make([]span, repeats*len(a.spans)), a.advance * float64(repeats)}
	for o := range next.spans {
		next.spans[o] = a.at(o).union(b.at(o))
	}
	return next, nil
}

// widen returns the axis whose cell x unites the cells x + t·dilation of a, for
// t below taps. Two windows of n taps make one of up to 2n, so it takes
// ⌈log₂ taps⌉ passes over the phases.
func (a axis) widen(taps, dilation int) axis {
	for done := 1; done < taps; {
		more := min(done, taps-done)
		wider := axis{make([]span, len(a.spans)), a.advance}
		for x, s := range a.spans {
			wider.spans[x] = s.union(a.at(x + more*dilation))
		}
		a, done = wider, done+more
	}
	return a
}

func (a axis) slide(taps, stride, dilation, before int) (axis, error) {
	windows := a.widen(taps, dilation)
	return a.resample(stride, 1, func(o int) span { return windows.at(o*stride - before) })
}

// transpose sets the inputs a stride apart, and slides a reversed window over them.
func (a axis) transpose(taps, stride, dilation, before int) (axis, error) {
	spaced, err := a.resample(1, stride, func(o int) span {
		if o%stride != 0 {
			return nothing
		}
		return a.at(o / stride)
	})
	if err != nil {
		return a, err
	}
	return spaced.slide(taps, 1, -dilation, -before)
}

// through applies one axis of a sized window.
func (a axis) through(w window.Axis, transposed bool) (axis, error) {
	if transposed {
		return a.transpose(w.Taps, w.Stride, w.Dilation, w.Before)
	}
	return a.slide(w.Taps, w.Stride, w.Dilation, w.Before)
}

// floorDiv returns ⌊a/b⌋ for a positive b.
func floorDiv(a, b int) int {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

// ceilDiv returns ⌈a/b⌉ for a positive b.
func ceilDiv(a, b int) int { return -floorDiv(-a, b) }

// change is what an operator does to the field along one axis.
type change func(axis) (axis, error)

// pooling reads so many cells.
func pooling(cells int) change {
	return func(a axis) (axis, error) { return a.widen(cells, 1), nil }
}

// picking takes the cells first, first + step, and so on.
func picking(first, step int) change {
	return func(a axis) (axis, error) { return a.slide(1, step, 1, -first) }
}
