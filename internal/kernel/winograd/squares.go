package winograd

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/internal/kernel/winograd/scheme"
	"github.com/opexplorer/opexplorer/ops"
)

var pathSquares = kernel.Declare(kernel.Generic, "winograd/squares")

const (
	squareCycles = 1.5       // to copy one element
	borderBytes  = 256 << 10 // the most by which padding may enlarge the copy
)

// squares serves the first layer of a network, which has stride 2 and too few channels to
// repay the transforms. It copies the padded input, so that each 2×2 square becomes one pixel:
//
//	a b
//	c d  →  | channels of a | of b | of c | of d |
//
// The same is done to the weights. That leaves a convolution of stride 1, with half the window.
type squares struct {
	original, squared ops.Geometry
	padMode           ops.PadMode
	steps             kernel.View
	input, pixels     []float32
}

// newSquares returns nil for any other layer.
func newSquares(v *kernel.Conv) *squares {
	if v.Stride != (ops.HW{2, 2}) || v.Dilation != (ops.HW{1, 1}) || v.Groups > 1 || v.Channels >= leastDepth ||
		max(v.Window[0], v.Window[1]) > 2*scheme.MostTaps {
		return nil
	}
	g := ops.Geometry{
		Batch: v.Batch, Channels: 4 * v.Channels, Filters: v.Filters, Groups: 1,
		Out: v.Out, Stride: ops.HW{1, 1}, Dilation: ops.HW{1, 1},
	}
	for i := range g.In {
		g.Window[i] = intmath.CeilDiv(v.Window[i], 2)
		g.In[i] = v.Out[i] + g.Window[i] - 1
	}
	if added := 4*g.In[0]*g.In[1] - v.In[0]*v.In[1]; added > borderBytes/(4*v.Batch*v.Channels) {
		return nil
	}
	steps := kernel.ViewOf(v.Op.Layout, v.In, v.Channels)
	return &squares{original: v.Geometry, squared: g, padMode: v.Op.PadMode, steps: steps}
}

func (s *squares) elements() int {
	return s.squared.Batch * s.squared.In[0] * s.squared.In[1] * s.squared.Channels
}

// convert returns the new convolution. An odd window ends in zeros.
func (s *squares) convert(v *kernel.Conv) *kernel.Conv {
	shape := ops.Shape{v.Filters, s.squared.Window[0], s.squared.Window[1], s.squared.Channels}
	from, to := kernel.Data[float32](v.Op.Kernel), make([]float32, shape.Len())
	squared := &kernel.Conv{Geometry: s.squared, Op: &ops.Conv2D{
		Kernel: &ops.Tensor[float32]{Shape: shape, Data: to}, KernelLayout: ops.OHWI,
		Layout: ops.NHWC, Bias: v.Op.Bias, Activation: v.Op.Activation,
	}}
	for f := range v.Filters {
		for tap := range v.Window[0] * v.Window[1] {
			i, j := tap/v.Window[1], tap%v.Window[1]
			for c := range v.Channels {
				to[squared.WeightOffset(f, (i%2*2+j%2)*v.Channels+c, i/2, j/2)] = from[v.WeightOffset(f, c, i, j)]
			}
		}
	}
	return squared
}

// gather returns the new input.
func (s *squares) gather(team *parallel.Team, input []float32) []float32 {
	s.input = input
	team.Run(s, s.squared.Batch*s.squared.In[0])
	s.input = nil
	return s.pixels
}

// Do implements [parallel.Job]. A task is one row of the new input.
func (s *squares) Do(_, task int) {
	v, size, depth := &s.original, s.squared.In, s.squared.Channels
	image, line := s.input[task/size[0]*s.steps.Image:], s.pixels[task*size[1]*depth:][:size[1]*depth]
	for k := range depth {
		corner, c := k/v.Channels, k%v.Channels
		row := kernel.Source(s.padMode, task%size[0]*2+corner/2-v.Before[0], v.In[0])
		if row < 0 {
			for at := k; at < len(line); at += depth {
				line[at] = 0
			}
			continue
		}
		s.copyChannel(line[k:], image[row*s.steps.Row+c*s.steps.Channel:], corner%2-v.Before[1])
	}
}

// copyChannel fills one channel of a line from every second pixel of a row, from a column on.
func (s *squares) copyChannel(line, row []float32, col int) {
	depth, width, step, count := s.squared.Channels, s.original.In[1], s.steps.Pixel, s.squared.In[1]
	for i := 0; i < count; {
		source, pixels := kernel.Source(s.padMode, col+2*i, width), 1
		if isInside := source >= 0 && source == col+2*i; isInside {
			pixels = min(count-i, intmath.CeilDiv(width-source, 2))
		}
		if source < 0 {
			line[i*depth] = 0
		} else {
			copyStrided(line[i*depth:][:(pixels-1)*depth+1], depth, row[source*step:], 2*step)
		}
		i += pixels
	}
}

// Inlined, this loop would have its variables spilled.
//
//go:noinline
func copyStrided(dst []float32, dstStep int, src []float32, srcStep int) {
	for to, from := uint(0), 0; to < uint(len(dst)); to, from = to+uint(dstStep), from+srcStep {
		dst[to] = src[from]
	}
}
