package onnx

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/ops"
)

// indicesOfMaxima is MaxPool's second output: where in all of x the first largest tap of each window lies.
// With byColumns, the first spatial axis counts fastest within a plane.
func (c *call) indicesOfMaxima(p *ops.AvgPool, x, y value, byColumns bool) value {
	size, rule := ops.Shape(spatial(x)), window.Rule(p.AutoPad)
	var axes []window.Axis
	for i, length := range size {
		padding := at(p.Padding, i)
		a := window.Axis{
			In: length, Taps: p.Window[i], Stride: p.Stride[i], Dilation: p.Dilation[i],
			Before: padding[0], After: padding[1],
		}
		axes = append(axes, a.Slide(rule, p.CeilMode))
	}
	if !isShape(slices.Concat(spatial(y), p.Window)) {
		return c.fail("has the window %v, which is too large for its indices to be computed", p.Window)
	}
	planes, windows, taps := x.Shape[:2].Len(), y.Shape[2:].Len(), ops.Shape(p.Window).Len()
	cells := func(strides []int) value {
		return c.sequence(windows*taps, func(i int) int { return cellOf(axes, strides, i/taps, i%taps) })
	}
	strides := size.Strides()
	read := apply(&ops.Gather{Axis: 1}, view(x, planes, size.Len()), view(cells(strides), windows, taps))
	tap := apply(&ops.Reduce{Mode: ops.ReduceArgMax, Axes: []int{-1}}, read)
	if byColumns {
		strides = nil
		for i := range size {
			strides = append(strides, size[:i].Len())
		}
	}
	cell := apply(&ops.Gather{}, cells(strides), add(tap, c.sequence(windows, func(i int) int { return i * taps })))
	starts := c.sequence(planes, func(i int) int { return i * size.Len() })
	return view(add(cell, view(starts, planes, 1)), y.Shape...)
}

// cellOf returns the offset of a window's tap, both counted in row-major order. A tap on
// padding repeats the window's nearest one inside, which changes no maximum.
func cellOf(axes []window.Axis, strides []int, output, tap int) (offset int) {
	for i, a := range slices.Backward(axes) {
		o := output % a.Out
		t := min(max(tap%a.Taps, a.TapsBelow(o, 0)), a.TapsBelow(o, a.In)-1)
		offset += a.Position(o, t) * strides[i]
		output, tap = output/a.Out, tap/a.Taps
	}
	return offset
}
