package winograd

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// axis is the rows or the columns of a convolution, cut into tiles for one scheme.
// The outputs of a tile, and its inputs, are a dilation apart.
type axis struct {
	*transforms
	in, out, dilation, before int
	padMode                   ops.PadMode
	inStep, outStep           int // the elements from one cell to the next, with channels last
	tiles                     int
}

// axesOf returns axis i for each scheme that fits it.
func axesOf(v *kernel.Conv, set *routines, i int) []axis {
	in, out := kernel.ViewOf(ops.NHWC, v.In, v.Channels), v.OutputView()
	a := axis{
		in: v.In[i], out: v.Out[i], dilation: v.Dilation[i], before: v.Before[i], padMode: v.Op.PadMode,
		inStep: ops.HW{in.Row, in.Pixel}[i], outStep: ops.HW{out.Row, out.Pixel}[i],
	}
	if v.Window[i] == 1 {
		a.dilation = 1
	}
	var axes []axis
	for j, s := range set.schemes {
		if s.Taps == v.Window[i] && s.Stride == v.Stride[i] {
			period := s.Outputs * a.dilation
			a.transforms, a.tiles = &set.schemes[j], a.out/period*a.dilation+min(a.out%period, a.dilation)
			axes = append(axes, a)
		}
	}
	return axes
}

// span is the outputs of a tile along one axis.
type span struct{ first, count int }

// span returns that of a tile. Under a dilation d, each run of d tiles interleaves.
func (a *axis) span(tile int) span {
	if d := a.dilation; d > 1 {
		first := tile/d*d*a.Outputs + tile%d
		return span{first, min(a.Outputs, intmath.CeilDiv(a.out-first, d))}
	}
	return span{tile * a.Outputs, min(a.Outputs, a.out-tile*a.Outputs)}
}

// source returns the input cell that a tap of an output reads, or −1 for constant padding.
func (a *axis) source(output, tap int) int {
	return kernel.Source(a.padMode, output*a.Stride+tap*a.dilation-a.before, a.in)
}

// findInputs places the inputs under a span. Those that no output reads are
// outside, as is constant padding.
func (a *axis) findInputs(o *offsets, s span) {
	first, read := s.first*a.Stride-a.before, (s.count-1)*a.Stride+a.Taps
	if read == a.Points && first >= 0 && first+(read-1)*a.dilation < a.in {
		o.setEvenly(read, first*a.inStep, a.dilation*a.inStep)
		return
	}
	o.largest = 0
	for i := range a.Points {
		o.at[i] = outside
		if cell := a.source(s.first, i); cell >= 0 && i < read {
			o.at[i] = cell * a.inStep
			o.largest = max(o.largest, o.at[i])
		}
	}
}

// findOutputs places the outputs of a span, in an image that begins at an offset.
func (a *axis) findOutputs(o *offsets, s span, image int) {
	o.setEvenly(s.count, image+s.first*a.outStep, a.dilation*a.outStep)
	for i := s.count; i < a.Outputs; i++ {
		o.at[i] = outside
	}
}
