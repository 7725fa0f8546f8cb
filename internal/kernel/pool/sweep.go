package pool

import "slices"

const (
	// margin is the bytes that a sweep may read before and after the folded rows: a vector.
	margin = 64
	// mostSweptTaps bounds the patterns, whose number and size both grow with the taps.
	mostSweptTaps = 32
)

// pattern folds the columns of several pixels in one vector. A step folds a
// vector at each tap, under a mask that leaves out the padding, and then gathers
// the lanes that are outputs. With 3 taps at stride 2, at the left border:
//
//	tap 0    ·  -  x1 -  x3 -  x5 -
//	tap 1    x0 -  x2 -  x4 -  x6 -
//	tap 2    x1 -  x3 -  x5 -  x7 -
//	order    0  2  4  6
//
// The interior of a row is many steps of one pattern.
type pattern struct {
	dst, src int     // where in its rows the first step starts, in bytes; src may be negative
	steps    level   // along a row
	taps     taps    // those that are inside the input for some lane
	masks    []int32 // a vector for each tap, with −1 in the lanes that count
	order    []int32 // the lane from which each output comes
	counts   []float32
	// stored is the lanes to store. It is the whole vector where that stays in the row, for later steps to overwrite.
	stored int
}

// sweep is the work of one call to a loop: a pattern, in some rows of float32.
type sweep struct {
	pattern    *pattern
	dst, src   []byte // from the first step
	rows       level
	rowsCounts []float32 // a sum is divided by the product of its row's and its lane's count
}

// repaysSweep reports whether a vector holds two outputs, or else a pixel that
// fold would have to store in parts, for want of masks.
func (p *pass) repaysSweep() bool {
	return (p.across.stride+1)*p.lanes <= p.vector || !p.masks && p.lanes > 1 && p.lanes < p.vector
}

// patternsOf returns the patterns of a row, from left to right, or nil if it has one output or too many taps.
func patternsOf(a *axis, lanes, vector int) (patterns []pattern) {
	if a.out == 1 || a.taps > mostSweptTaps {
		return nil
	}
	pixels := (vector/lanes-1)/a.stride + 1
	for o := 0; o < a.out; o += pixels {
		t := newPattern(a, o, min(pixels, a.out-o), lanes, vector)
		if t.taps.count > mostSweptTaps {
			return nil
		}
		if o > 0 && patterns[len(patterns)-1].leadsTo(&t) {
			patterns[len(patterns)-1].steps.count++
		} else {
			patterns = append(patterns, t)
		}
	}
	return patterns
}

// newPattern returns the step that makes some pixels from output o on.
func newPattern(a *axis, o, pixels, lanes, vector int) pattern {
	const size = 4
	// The vector's pixel i·stride reads input cell c when the vector is loaded from cell c − i·stride.
	starts, spans := make([]int, pixels), make([]*span, pixels)
	for i := range pixels {
		spans[i] = &a.from(o + i)[0]
		starts[i] = a.firstCell(spans[i], o+i) - i*a.stride
	}
	first, pixel := slices.Min(starts), lanes*size
	t := pattern{
		dst: o * pixel, src: first * pixel,
		steps: level{1, pixels * pixel, pixels * a.stride * pixel},
		taps:  taps{step: a.dilation * pixel},
		order: make([]int32, vector), counts: slices.Repeat([]float32{1}, vector),
		stored: pixels * lanes,
	}
	if (a.out-o)*lanes >= vector {
		t.stored = vector
	}
	for i, s := range spans {
		skipped := (starts[i] - first) / a.dilation
		t.taps.count = max(t.taps.count, skipped+s.taps)
		t.masks = append(t.masks, make([]int32, t.taps.count*vector-len(t.masks))...)
		for lane := range lanes {
			from, to := i*a.stride*lanes+lane, i*lanes+lane
			t.order[to], t.counts[to] = int32(from), float32(s.counted)
			for tap := skipped; tap < skipped+s.taps; tap++ {
				t.masks[tap*vector+from] = -1
			}
		}
	}
	return t
}

// leadsTo reports whether next is one more step of the pattern.
func (t *pattern) leadsTo(next *pattern) bool {
	return next.src == t.src+t.steps.count*t.steps.src && next.stored == t.stored &&
		slices.Equal(next.masks, t.masks) && slices.Equal(next.counts, t.counts)
}

func (t *pattern) bytes() int { return 4 * (len(t.masks) + len(t.order) + len(t.counts)) }

// sweepRows folds the columns of the worker's folded rows.
func (p *pass) sweepRows(w *worker, dst []byte, rows int) {
	p.log.Note(p.sweep.name)
	s := &w.sweep
	s.rows, s.rowsCounts = level{rows, p.outRow, p.inRow}, w.rowsCounts
	for i := range p.patterns {
		// The slicing proves the bounds for the assembly.
		t := &p.patterns[i]
		written := (rows-1)*p.outRow + (t.steps.count-1)*t.steps.dst + t.stored*p.size
		read := (rows-1)*p.inRow + (t.steps.count-1)*t.steps.src + (t.taps.count-1)*t.taps.step + p.vector*p.size
		s.pattern = t
		s.dst = dst[t.dst : t.dst+written : len(dst)]
		s.src = w.folded[margin+t.src : margin+t.src+read : len(w.folded)]
		p.sweep.run(s)
	}
}
