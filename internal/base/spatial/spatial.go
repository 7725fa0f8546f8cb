// Package spatial gives one view of every operator that has a window, whether it
// keeps its settings as pairs, like ops.Conv2D, or as lists, like ops.Conv.
// It reads no weights, so they may be placeholders.
package spatial

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/sealed"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/ops"
)

// Sizes is ops.Geometry for any number of axes.
type Sizes struct {
	Batch             int
	Channels, Filters int // of the input and of the output
	Groups            int // of a pooling, its channels
	// Axes has the spatial axes, outermost first. On those of a transposed
	// convolution the windows belong to the inputs.
	Axes []window.Axis
}

// Each returns one length of every axis.
func (s Sizes) Each(length func(window.Axis) int) ops.Shape {
	lengths := make(ops.Shape, len(s.Axes))
	for i, a := range s.Axes {
		lengths[i] = length(a)
	}
	return lengths
}

// In returns the input's length along each axis.
func (s Sizes) In() ops.Shape { return s.Each(func(a window.Axis) int { return a.In }) }

// Out returns the output's length along each axis.
func (s Sizes) Out() ops.Shape { return s.Each(func(a window.Axis) int { return a.Out }) }

// Taps returns the window's length along each axis.
func (s Sizes) Taps() ops.Shape { return s.Each(func(a window.Axis) int { return a.Taps }) }

// Terms counts the elements under one window, padding included.
func (s Sizes) Terms() float64 {
	terms := float64(s.Channels / s.Groups)
	for _, a := range s.Axes {
		terms *= float64(a.Taps)
	}
	return terms
}

// Point is an axis of one cell, on which a window does nothing.
var Point = window.Axis{In: 1, Out: 1, Taps: 1, Stride: 1, Dilation: 1}

// Geometry returns the sizes along the last two axes. One axis alone is the columns of one row.
func (s Sizes) Geometry() ops.Geometry {
	axes := append([]window.Axis{Point}, s.Axes...)
	g := ops.Geometry{Batch: s.Batch, Channels: s.Channels, Filters: s.Filters, Groups: s.Groups}
	return window.With(g, axes[len(axes)-2:]...)
}

// Axes returns the resolved window of an operator, if it has one and suits the input.
func Axes(op ops.Operator, input ops.Spec) (axes []window.Axis, ok bool) {
	s, ok := Of(op, input)
	return s.Axes, ok
}

// Of returns the sizes of an operator, if it has a window and suits the input.
func Of(op ops.Operator, input ops.Spec) (Sizes, bool) {
	if sealed.Check(op) != nil {
		return Sizes{}, false
	}
	switch op := op.(type) {
	case *ops.MaskConv:
		return Of((*ops.Conv2D)(op), input)
	case interface {
		Geometry(...ops.Spec) (ops.Geometry, error)
	}:
		g, err := op.Geometry(input)
		if err != nil {
			return Sizes{}, false
		}
		return Sizes{g.Batch, g.Channels, g.Filters, g.Groups, []window.Axis{window.Along(g, 0), window.Along(g, 1)}}, true
	}
	return ofLists(op, input)
}

// ofLists sizes each window again, which cannot fail once Output has taken it.
func ofLists(op ops.Operator, input ops.Spec) (s Sizes, ok bool) {
	output, err := op.Output(input)
	if err != nil {
		return s, false
	}
	over := func(layout ops.Layout, taps, stride, dilation []int, padding [][2]int, auto ops.AutoPad) window.Window {
		var size []int
		_, s.Filters, _ = Split(output.Shape, layout)
		s.Batch, s.Channels, size = Split(input.Shape, layout)
		w := window.Over(size, taps, stride, dilation, padding, window.Rule(auto))
		s.Groups, s.Axes = s.Channels, w.Axes
		return w
	}
	switch op := op.(type) {
	case *ops.Conv:
		kernel := op.Kernel.Spec().Shape
		first := firstTap(op.KernelLayout.Under(op.Layout))
		err = over(op.Layout, kernel[first:], op.Stride, op.Dilation, op.Padding, op.AutoPad).Slide()
		s.Groups = max(op.Groups, 1)
	case *ops.ConvTranspose:
		w := over(op.Layout, op.Kernel.Spec().Shape[2:], op.Stride, op.Dilation, op.Padding, op.AutoPad)
		err = w.Spread(slices.Concat(op.OutputPadding, make([]int, len(w.Axes))))
		s.Groups = max(op.Groups, 1)
	case *ops.MaxPool:
		err = over(op.Layout, op.Window, op.Stride, op.Dilation, op.Padding, op.AutoPad).Pool(op.CeilMode)
	case *ops.AvgPool:
		err = over(op.Layout, op.Window, op.Stride, op.Dilation, op.Padding, op.AutoPad).Pool(op.CeilMode)
	default:
		return s, false
	}
	return s, err == nil
}

// firstTap returns the first of a kernel's spatial axes, which every layout keeps together.
func firstTap(layout ops.KernelLayout) int {
	return [...]int{ops.OIHW: 2, ops.HWIO: 0, ops.OHWI: 1, ops.IHWO: 1}[layout]
}

// Split reads the shape of a batch of images, or an index into it.
func Split(s []int, layout ops.Layout) (batch, channels int, size []int) {
	if layout == ops.NHWC {
		return s[0], s[len(s)-1], s[1 : len(s)-1]
	}
	return s[0], s[1], s[2:]
}

// Join is the inverse of Split.
func Join(layout ops.Layout, batch, channels int, size ...int) ops.Shape {
	if layout == ops.NHWC {
		return slices.Concat([]int{batch}, size, []int{channels})
	}
	return slices.Concat([]int{batch, channels}, size)
}
