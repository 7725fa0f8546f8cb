package tflite

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// convolution is the formula of a kernel layout. IHWO is the depthwise one.
func convolution(axes int, layout ops.KernelLayout, activationSlot int) formula {
	return func(n *node) *graph.Value {
		x, kernel := n.ranked(0, axes+2), n.symmetricKernel(n.ranked(1, axes+2))
		op := &ops.Conv{
			Layout: ops.NHWC, KernelLayout: layout, AutoPad: n.padding(),
			Stride: n.positive("stride", windowStride, axes, 0), Dilation: n.positive("dilation", activationSlot+1, axes, 1),
			Activation: n.activation(activationSlot), Requantization: n.productOutput(x),
			MultiplierPrecision: convPrecision(x),
		}
		switch channels := x.Shape[axes+1]; layout {
		case ops.IHWO:
			op.Groups = channels
		case ops.OHWI:
			op.Groups = max(channels/kernel.Shape[axes+1], 1)
		}
		if isDynamicRange(x, kernel) {
			// TFLite has its symmetric kernel only for a dense convolution whose filters share their scale.
			scales := kernel.Quantization.Scale
			op.Dynamic = dynamic(layout == ops.IHWO || op.Groups > 1 || slices.Min(scales) != slices.Max(scales))
		}
		return graph.Apply(op, graph.Weights{"Kernel": kernel, "Bias": n.bias(2)}, x)
	}
}

// transposeConv has a kernel of [F, H, W, C].
func transposeConv(n *node) *graph.Value {
	op := &ops.ConvTranspose{Activation: n.activation(convActivation)}
	return n.adjoint(op, 3, 0, 1, 2)
}

// transposeConv3D has a kernel of [D, H, W, F, C].
func transposeConv3D(n *node) *graph.Value {
	op := &ops.ConvTranspose{
		Activation: n.activation(conv3DActivation), Dilation: n.positive("dilation", conv3DActivation+1, 3, 1),
	}
	return n.adjoint(op, 4, 3, 0, 1, 2)
}

// adjoint completes a transposed convolution, given the order that makes its kernel [C, F, taps…]. The file
// has the output's shape, and the padding of the convolution that would lead from there to the input.
func (n *node) adjoint(op *ops.ConvTranspose, order ...int) *graph.Value {
	rank := len(order)
	target, stored, x := ops.Shape(n.list(0, rank)), n.symmetricKernel(n.ranked(1, rank)), n.ranked(2, rank)
	kernel := labelled(apply(&ops.Transpose{Order: order}, plain(stored)), stored.Quantization)
	op.Layout, op.Stride = ops.NHWC, n.positive("stride", windowStride, rank-2, 0)
	op.Requantization, op.MultiplierPrecision = n.productOutput(x), convPrecision(x)
	if isDynamicRange(x, kernel) {
		op.Dynamic = ops.DynamicAsymmetric
	}
	if kernel.Err != nil {
		return kernel
	}
	forward := window.Over(target[1:rank-1], kernel.Shape[2:], op.Stride, op.Dilation, nil, window.Rule(n.padding()))
	if isEmpty(target) || forward.Slide() != nil {
		return n.fail("its kernel %v does not fit its output shape %v", stored.Shape, target)
	}
	for _, axis := range forward.Axes {
		op.Padding = append(op.Padding, [2]int{axis.Before, max(axis.Reach(), 0)})
		op.OutputPadding = append(op.OutputPadding, max(-axis.Reach(), 0))
	}
	y := graph.Apply(op, graph.Weights{"Kernel": kernel, "Bias": n.bias(3)}, x)
	if y.Err == nil && !slices.Equal(y.Shape, target) {
		return n.fail("its input %v leads to %v, not to its fixed output shape %v", x.Shape, y.Shape, target)
	}
	return y
}

// symmetricKernel refuses int8 weights with a zero point, which TFLite's convolutions would ignore.
func (n *node) symmetricKernel(kernel *graph.Value) *graph.Value {
	shifted := slices.ContainsFunc(kernel.Quantization.ZeroPoint, func(zero int32) bool { return zero != 0 })
	if kernel.DType == ops.Int8 && shifted {
		n.fail("its int8 weights must have the zero point 0")
	}
	return kernel
}

func convPrecision(x *graph.Value) ops.MultiplierPrecision {
	if x.DType == ops.Uint8 {
		return ops.PrecisionFloat32Product
	}
	return ops.PrecisionFloat64
}
