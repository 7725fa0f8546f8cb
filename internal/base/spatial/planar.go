package spatial

import (
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// Planar returns the two-dimensional operator that computes the same as op, on its
// input reshaped to shape: one axis becomes one row. The two share their weights.
// There is none for three axes, or for a setting that only the general operator has.
// An operator that is already two-dimensional is its own.
func Planar(op ops.Operator, input ops.Spec) (planar ops.Operator, shape ops.Shape, ok bool) {
	s, ok := Of(op, input)
	if !ok || len(s.Axes) > 2 {
		return nil, nil, false
	}
	g := s.Geometry()
	var layout ops.Layout
	switch op := op.(type) {
	case *ops.Conv:
		planar, layout, ok = PlanarConv(op, s), op.Layout, op.Dynamic == ops.DynamicNone
	case *ops.ConvTranspose:
		planar = &ops.ConvTranspose2D{
			Kernel: withRow(op.Kernel, 2), Bias: op.Bias, Layout: op.Layout, Groups: g.Groups,
			Stride: g.Stride, Dilation: g.Dilation, Padding: padding(g, op.AutoPad),
			OutputPadding: ops.HW(append([]int{0, 0}, op.OutputPadding...)[len(op.OutputPadding):]),
		}
		layout, ok = op.Layout, op.Kernel.Spec().DType.IsFloat() && op.Activation == ops.ActivationNone
	case *ops.MaxPool:
		planar = &ops.MaxPool2D{
			Window: g.Window, Stride: g.Stride, Dilation: g.Dilation, Padding: padding(g, op.AutoPad),
			Layout: op.Layout, CeilMode: op.CeilMode,
		}
		layout, ok = op.Layout, op.Activation == ops.ActivationNone
	case *ops.AvgPool:
		planar = &ops.AvgPool2D{
			Window: g.Window, Stride: g.Stride, Dilation: g.Dilation, Padding: padding(g, op.AutoPad),
			Layout: op.Layout, CeilMode: op.CeilMode, CountIncludePad: op.CountIncludePad,
		}
		layout, ok = op.Layout, input.DType.IsFloat() && op.Activation == ops.ActivationNone
	default:
		return op, input.Shape, true
	}
	if !ok {
		return nil, nil, false
	}
	return planar, Join(layout, g.Batch, g.Channels, g.In[:]...), true
}

// PlanarConv is Planar for a convolution of one or two axes, but leaves out its Dynamic.
// It is depthwise if each of several channels is a group, or if the kernel's layout says so.
func PlanarConv(op *ops.Conv, s Sizes) ops.Operator {
	g, layout := s.Geometry(), op.KernelLayout.Under(op.Layout)
	planar := &ops.Conv2D{
		Kernel: withRow(op.Kernel, firstTap(layout)), Bias: op.Bias, Layout: op.Layout, KernelLayout: op.KernelLayout,
		Stride: g.Stride, Dilation: g.Dilation, Padding: padding(g, op.AutoPad), PadMode: op.PadMode,
		Groups: g.Groups, Activation: op.Activation,
		OutputScale: op.OutputScale, OutputZeroPoint: op.OutputZeroPoint,
		Rounding: op.Rounding, MultiplierPrecision: op.MultiplierPrecision,
	}
	depthwise := layout == ops.IHWO || layout != ops.OHWI && g.Groups > 1 && g.Groups == g.Channels
	if !depthwise {
		return planar
	}
	if layout == ops.HWIO {
		shape := ops.Shape{g.Window[0], g.Window[1], g.Channels, g.Filters / g.Channels}
		planar.Kernel = op.Kernel.Reshape(shape, op.Kernel.Spec().Quantization)
	}
	planar.Groups = 0
	return (*ops.DepthwiseConv2D)(planar)
}

// withRow gives a kernel of one spatial axis a row, at the position of that axis.
func withRow(kernel ops.AnyTensor, position int) ops.AnyTensor {
	spec := kernel.Spec()
	if len(spec.Shape) == 4 {
		return kernel
	}
	return kernel.Reshape(slices.Insert(slices.Clone(spec.Shape), position, 1), spec.Quantization)
}

// padding keeps a rule as a rule.
func padding(g ops.Geometry, auto ops.AutoPad) ops.Padding {
	if auto != ops.Explicit {
		return ops.Padding{Auto: auto}
	}
	return ops.Padding{Top: g.Before[0], Bottom: g.After[0], Left: g.Before[1], Right: g.After[1]}
}
