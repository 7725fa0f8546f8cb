package backward

import (
	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/opfield"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// kernelOrders has, for each layout, the order in which it stores the axes of [filters, taps, depth].
var kernelOrders = [...][]int{ops.OIHW: {0, 2, 1}, ops.HWIO: {1, 2, 0}, ops.OHWI: {0, 1, 2}, ops.IHWO: {2, 1, 0}}

// convolution is the gradient of one of any kind.
func (c *chain) convolution(op *ops.Gradient, w windows, x, upstream value) value {
	if op.Input == "bias" {
		return c.summedTo(upstream, spatial.Join(w.layout, 1, w.Filters, dims.Ones(len(w.Axes))...))
	}
	weights := opfield.Get[ops.AnyTensor](op.Of, "Kernel")
	switch op.Of.(type) {
	case *ops.ConvTranspose, *ops.ConvTranspose2D:
		// Its kernel is the OIHW of a convolution from its outputs to its inputs.
		if op.Input == "input" {
			return c.slid(w.turned(), weights, upstream)
		}
		return c.permuted(c.correlation(w.turned(), false, upstream, x), kernelOrders[ops.OIHW]...)
	}
	order := kernelOrders[opfield.Get[ops.KernelLayout](op.Of, "KernelLayout").Under(w.layout)]
	flip := opfield.Get[bool](op.Of, "Flip")
	if op.Input == "input" {
		return c.stamped(w, asOIHW(w, weights, order, flip), upstream)
	}
	return c.permuted(c.correlation(w, flip, x, upstream), order...)
}

// asOIHW returns a copy of a kernel, as its taps meet the input.
func asOIHW(w windows, weights ops.AnyTensor, order []int, flip bool) ops.AnyTensor {
	depth, count := w.Channels/w.Groups, w.Taps().Len()
	strides := dims.Pick(dims.Pick(ops.Shape{w.Filters, count, depth}, order).Strides(), dims.Inverse(order))
	start, taps := 0, kernel.Step{Count: count, Stride: strides[1]}
	if flip { // Reversing every axis reverses the row-major order.
		start, taps.Stride = (count-1)*taps.Stride, -taps.Stride
	}
	return kernel.Pick(weights, append(ops.Shape{w.Filters, depth}, w.Taps()...), start,
		kernel.Step{Count: w.Filters, Stride: strides[0]}, kernel.Step{Count: depth, Stride: strides[2]}, taps)
}

func strideOf(a window.Axis) int   { return a.Stride }
func dilationOf(a window.Axis) int { return a.Dilation }

// stamped is the input gradient of a convolution: a transposed one. That cuts off a border of
// constants. Any other border is kept, and then folded into the cells that it copies.
func (c *chain) stamped(w windows, weights ops.AnyTensor, upstream value) value {
	op := &ops.ConvTranspose{
		Kernel: weights, Layout: w.layout, Groups: w.Groups, Stride: w.Each(strideOf), Dilation: w.Each(dilationOf),
		Padding: make([][2]int, len(w.Axes)), OutputPadding: make([]int, len(w.Axes)),
	}
	_, _, pixels := w.order()
	var folds []fold
	for i, a := range w.Axes {
		if w.mode == ops.PadConstant {
			op.Padding[i], op.OutputPadding[i] = [2]int{a.Before, max(a.Reach(), 0)}, max(-a.Reach(), 0)
			continue
		}
		source := func(cell int) int { return kernel.Source(w.mode, cell-a.Before, a.In) }
		folds = append(folds, foldBy(pixels[i], a.In, a.Span(a.Out), source))
	}
	return c.folded(c.apply(op, upstream), folds...)
}

// slid is the input gradient of a transposed convolution: a plain one. Cells that no window reaches are first cut off.
func (c *chain) slid(w windows, weights ops.AnyTensor, upstream value) value {
	op := &ops.Conv{
		Kernel: weights, KernelLayout: ops.OIHW, Layout: w.layout, Groups: w.Groups,
		Stride: w.Each(strideOf), Dilation: w.Each(dilationOf), Padding: make([][2]int, len(w.Axes)),
	}
	_, _, pixels := w.order()
	var folds []fold
	for i, a := range w.Axes {
		if a.Before >= 0 && a.Reach() >= 0 {
			op.Padding[i] = [2]int{a.Before, a.Reach()}
			continue
		}
		place := func(cell int) int { return kernel.Source(ops.PadConstant, cell+a.Before, a.Span(a.Out)) }
		folds = append(folds, foldBy(pixels[i], a.Span(a.Out), a.In, place))
	}
	return c.apply(op, c.folded(upstream, folds...))
}
