package tflite

import (
	"errors"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

var errKernel = errors.New("its kernel must have 4 axes and a supported type")

func convolution(n *node, x *tensor) error {
	kernel, bias := n.input(1), n.input(2)
	if kernel == nil || len(kernel.Shape) != 4 {
		return errKernel
	}
	k, channels, isDepthwise := kernel.Shape, x.Shape[3], n.op == "DEPTHWISE_CONV_2D"
	activationSlot, dilationSlot := convActivation, convDilation
	filters, perGroup, layout := k[0], k[3], ops.OHWI
	if isDepthwise {
		activationSlot, dilationSlot = depthwiseActivation, depthwiseDilation
		filters, perGroup, layout = k[3], 1, ops.IHWO
	}
	if channels%perGroup != 0 || filters%(channels/perGroup) != 0 || isDepthwise && k[0] != 1 {
		return fmt.Errorf("its kernel %v does not fit %d input channels", k, channels)
	}
	g, padding, err := n.slide(x.Shape, ops.HW{k[1], k[2]}, n.options.pair(dilationSlot, 1))
	if err != nil {
		return err
	}
	g.Filters, g.Groups = filters, channels/perGroup
	n.place(field.Window, g)
	n.work = n.step.MultiplyAdds()

	settings := ops.Conv2D{
		Layout: ops.NHWC, KernelLayout: layout, Stride: g.Stride, Dilation: g.Dilation, Padding: padding,
	}
	switch n.options.int8(activationSlot) {
	case fusedReLU:
		settings.Activation = ops.ActivationReLU
	case fusedReLU6:
		settings.Activation = ops.ActivationReLU6
	default:
		n.needUnfused(activationSlot)
	}
	decode := (*tensor).decodeReal
	y := n.outputs[0]
	if x.isCodes() {
		decode = (*tensor).decode
		settings.OutputScale, settings.OutputZeroPoint = y.Quantization.ScaleOf(0), y.Quantization.ZeroPointOf(0)
		if x.kind == typeUint8 {
			settings.MultiplierPrecision = ops.PrecisionFloat32Product
		}
		if kernel.kind != x.kind || y.kind != x.kind || bias != nil && bias.kind != typeInt32 || settings.OutputScale == 0 {
			n.noCase = errors.New("an 8-bit convolution needs one type throughout, an int32 bias and an output scale")
		}
	} else if kernel.kind == typeInt8 {
		n.note = "The int8 weights are dequantized here. " +
			"TFLite instead quantizes the input on the fly, so its output differs slightly."
		n.needFloat(x, bias)
	} else {
		n.needFloat(x, kernel, bias)
	}
	n.needData(kernel, bias)
	n.build = func() (_ ops.Operator, err error) {
		op := settings
		if op.Kernel, err = decode(kernel, n.limits); err != nil {
			return nil, err
		}
		if op.Bias, err = decode(bias, n.limits); err != nil {
			return nil, err
		}
		if op.Bias != nil { // its scale is implied
			op.Bias = op.Bias.Reshape(ops.Shape{bias.Shape.Len()}, ops.Quantization{})
		}
		if isDepthwise {
			return (*ops.DepthwiseConv2D)(&op), nil
		}
		op.Groups = g.Groups
		return &op, nil
	}
	return nil
}

// transposeConv is the adjoint of the convolution that maps its stored output
// shape to its input, and takes that convolution's padding.
func transposeConv(n *node, x *tensor) error {
	kernel, bias := n.input(1), n.input(3)
	if kernel == nil || len(kernel.Shape) != 4 {
		return errKernel
	}
	target, _ := n.input(0).ints(4)
	k := kernel.Shape
	if len(target) != 4 || target[3] != k[0] || k[3] != x.Shape[3] {
		return fmt.Errorf("its kernel %v does not lead from %v to the output shape %v", k, x.Shape, target)
	}
	g, _, err := n.slide(target, ops.HW{k[1], k[2]}, ops.HW{1, 1})
	if err != nil {
		return err
	}
	if g.Out != plane(x.Shape) {
		return fmt.Errorf("its fixed output of %v needs an input of %v, not %v", g.In, g.Out, plane(x.Shape))
	}
	var extra ops.HW
	for axis := range extra {
		g.After[axis] = window.Along(g, axis).Reach()
		extra[axis] = max(-g.After[axis], 0)
	}
	g.In, g.Out, g.Batch, g.Channels, g.Groups = g.Out, g.In, x.Shape[0], k[3], 1
	n.place(field.Transposed, g)
	n.work = n.step.MultiplyAdds()
	n.needFloat(x, kernel, bias)
	n.needUnfused(transposeActivation)
	n.needData(kernel, bias)
	n.build = func() (ops.Operator, error) {
		stored, err := kernel.decode(n.limits)
		if err != nil {
			return nil, err
		}
		// [F, KH, KW, C] becomes [C, F, KH, KW]: the last axis moves to the front.
		turned := &ops.Tensor[float32]{Shape: ops.Shape{k[3], k[0], k[1], k[2]}, Data: make([]float32, k.Len())}
		for i := range turned.Data {
			turned.Data[i%k[3]*(k[0]*k[1]*k[2])+i/k[3]] = float32(stored.Float(i))
		}
		op := &ops.ConvTranspose2D{
			Kernel: turned, Layout: ops.NHWC, Stride: g.Stride, OutputPadding: extra,
			Padding: ops.Padding{Top: g.Before[0], Left: g.Before[1], Bottom: max(g.After[0], 0), Right: max(g.After[1], 0)},
		}
		op.Bias, err = bias.decode(n.limits)
		return op, err
	}
	return nil
}
