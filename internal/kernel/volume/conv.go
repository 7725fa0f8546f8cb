package volume

import (
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// NewConv prepares a checked convolution of three axes.
func NewConv(op *ops.Conv, input, output ops.Spec, config kernel.Config, plan Planner[*ops.Conv]) kernel.Program {
	p := newProgram(op, op.Layout, input, output, config)
	depth, rows, cols := p.sizes.Axes[0], p.sizes.Axes[1], p.sizes.Axes[2]
	first, taps := liveTaps(depth, op.PadMode)
	part := &part{
		outputs: depth.Out, taps: taps,
		target: func(o int) int { return o },
		source: func(o, tap int) int { return kernel.Source(op.PadMode, depth.Position(o, first+tap), depth.In) },
	}

	steps := stepsOf(op)
	f, c, d, h, w := steps['o'], steps['i'], steps['d'], steps['h'], steps['w']
	d.Count = taps
	planar, channels := *op, p.sizes.Channels*taps
	planar.KernelLayout = ops.OHWI
	shape, order := ops.Shape{f.Count, h.Count, w.Count, taps * c.Count}, []kernel.Step{f, h, w, d, c}
	switch {
	case op.Layout == ops.NCHW:
		order = []kernel.Step{f, h, w, c, d}
	case c.Count == 1 && p.sizes.Groups > 1 && rows.Dilation == 1 && op.PadMode == ops.PadConstant &&
		max(rows.Taps, rows.Stride, rows.Before, rows.After) <= window.MaxStep/taps:
		p.in, channels = stackOf(input, op.Layout, rows.In), p.sizes.Channels
		for _, length := range []*int{&rows.In, &rows.Taps, &rows.Stride, &rows.Before, &rows.After} {
			*length *= taps
		}
		shape, order = ops.Shape{f.Count, rows.Taps, w.Count, 1}, []kernel.Step{f, h, d, w}
	}
	planar.Kernel = kernel.Pick(op.Kernel, shape, first*d.Stride, order...)
	planar.Stride, planar.Dilation = []int{rows.Stride, cols.Stride}, []int{rows.Dilation, cols.Dilation}
	planar.Padding, planar.AutoPad = [][2]int{{rows.Before, rows.After}, {cols.Before, cols.After}}, ops.Explicit

	p.add(part, channels, rows.In, len(rawmem.Bytes(planar.Kernel)), config,
		func(in, out ops.Spec, config kernel.Config) kernel.Program { return plan(&planar, in, out, config) })
	p.reserve(config.Scratch)
	return p
}

// liveTaps leaves out the outer taps that meet only constant padding, as in the
// last layers of a video network, where one slice is left. It keeps at least one.
func liveTaps(a window.Axis, mode ops.PadMode) (first, count int) {
	if mode != ops.PadConstant {
		return 0, a.Taps
	}
	first = min(a.TapsBelow(a.Out-1, 0), a.Taps-1)
	return first, max(a.TapsBelow(0, a.In)-first, 1)
}

// stepsOf returns the loop along each axis of the kernel, by its letter.
func stepsOf(op *ops.Conv) map[rune]kernel.Step {
	shape, steps := op.Kernel.Spec().Shape, map[rune]kernel.Step{}
	for axis, letter := range strings.Replace(op.KernelLayout.Under(op.Layout).String(), "h", "dh", 1) {
		steps[letter] = kernel.Step{Count: shape[axis], Stride: shape.Strides()[axis]}
	}
	return steps
}
