package pad

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// axis maps the positions of one output axis to the input.
type axis struct {
	mode        ops.PadMode
	in, out     int
	start, kept int // the cells that cropping leaves
	before      int // cells added in front of them
	stride      int // bytes between the input's cells
}

func newAxis(mode ops.PadMode, in int, pad [2]int, stride int) axis {
	return axis{
		mode: mode, in: in, out: in + pad[0] + pad[1], stride: stride,
		start: max(-pad[0], 0), kept: in + min(pad[0], 0) + min(pad[1], 0), before: max(pad[0], 0),
	}
}

// untouched reports whether the axis is neither padded nor cropped.
func (a *axis) untouched() bool { return a.kept == a.in && a.out == a.in }

// source returns the input cell that output position o reads, or −1 for the constant.
func (a *axis) source(o int) int {
	cell := kernel.Source(a.mode, o-a.before, a.kept)
	if cell < 0 {
		return -1
	}
	return a.start + cell
}

// run says that count positions from o, not all of which need exist, read the
// cells first, first+step and so on. first is −1 for the constant.
func (a *axis) run(o int) (first, step, count int) {
	first, count = a.source(o), a.out-o
	if o < a.before {
		count = a.before - o
	}
	switch inside := o >= a.before && o < a.before+a.kept; {
	case inside || a.mode == ops.PadWrap && a.kept > 1:
		return first, 1, min(count, a.start+a.kept-first)
	case first < 0 || a.mode == ops.PadEdge || a.kept == 1:
		return first, 0, count
	}
	step = a.source(o+1) - first
	switch step {
	case 1:
		return first, step, min(count, a.start+a.kept-first)
	case -1:
		return first, step, min(count, first-a.start+1)
	}
	return first, 0, 1 // where a symmetric mirror turns
}
