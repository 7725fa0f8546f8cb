package tflite

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// weights returns the input at a position, the kernel at 1 and the bias, which
// follows both and may be nil.
func (n *node) weights(at int) (x, kernel, bias *tensor, err error) {
	if x, err = n.image(at); err != nil {
		return nil, nil, nil, err
	}
	kernel = n.input(1)
	if kernel == nil || len(kernel.Shape) != 4 {
		return nil, nil, nil, errors.New("its kernel must have 4 axes and a supported type")
	}
	return x, kernel, n.input(max(at, 1) + 1), nil
}

func conv(n *node) (outcome, error)      { return convolution(n, false) }
func depthwise(n *node) (outcome, error) { return convolution(n, true) }

func convolution(n *node, isDepthwise bool) (outcome, error) {
	x, kernel, bias, err := n.weights(0)
	if err != nil {
		return outcome{}, err
	}
	k, channels := kernel.Shape, x.Shape[3]
	options, activationSlot, dilationSlot := n.options(convOptions), convActivation, convDilation
	filters, perGroup, layout := k[0], k[3], ops.OHWI
	if isDepthwise {
		options, activationSlot, dilationSlot = n.options(depthwiseOptions), depthwiseActivation, depthwiseDilation
		filters, perGroup, layout = k[3], 1, ops.IHWO
	}
	if channels%perGroup != 0 || filters%(channels/perGroup) != 0 || isDepthwise && k[0] != 1 {
		return outcome{}, fmt.Errorf("its kernel %v does not fit %d input channels", k, channels)
	}
	g, padding, err := slide(x.Shape, ops.HW{k[1], k[2]}, options.pair(dilationSlot, 1), options)
	if err != nil {
		return outcome{}, err
	}
	g.Filters, g.Groups = filters, channels/perGroup
	o := imageOutcome(field.Window, g)
	o.work, o.operands = o.step.MultiplyAdds(), []*tensor{x}

	settings := ops.Conv2D{
		Layout: ops.NHWC, KernelLayout: layout, Stride: g.Stride, Dilation: g.Dilation, Padding: padding,
	}
	switch fused := options.int8(activationSlot); fused {
	case fusedReLU:
		settings.Activation = ops.ActivationReLU
	case fusedReLU6:
		settings.Activation = ops.ActivationReLU6
	default:
		o.noCase = needUnfused(fused)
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
			o.noCase = errors.New("an 8-bit convolution needs one type throughout, an int32 bias and an output scale")
		}
	} else if kernel.kind == typeInt8 {
		o.note = "The int8 weights are dequantized here. " +
			"TFLite instead quantizes the input on the fly, so its output differs slightly."
		o.noCase = cmp.Or(o.noCase, n.needFloat(x, bias))
	} else {
		o.noCase = cmp.Or(o.noCase, n.needFloat(x, kernel, bias))
	}
	o.noCase = cmp.Or(o.noCase, needData(kernel, bias))
	o.build = func() (_ ops.Operator, err error) {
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
	return o, nil
}

// transposeConv is the adjoint of the convolution that maps its stored output
// shape to its input, and takes that convolution's padding.
func transposeConv(n *node) (outcome, error) {
	x, kernel, bias, err := n.weights(2)
	if err != nil {
		return outcome{}, err
	}
	target, _ := n.input(0).ints(4)
	k, options := kernel.Shape, n.options(transposeOptions)
	if len(target) != 4 || target[3] != k[0] || k[3] != x.Shape[3] {
		return outcome{}, fmt.Errorf("its kernel %v does not lead from %v to the output shape %v", k, x.Shape, target)
	}
	g, _, err := slide(target, ops.HW{k[1], k[2]}, ops.HW{1, 1}, options)
	if err != nil {
		return outcome{}, err
	}
	if g.Out != plane(x.Shape) {
		return outcome{}, fmt.Errorf("its fixed output of %v needs an input of %v, not %v", g.In, g.Out, plane(x.Shape))
	}
	var extra ops.HW
	for axis := range extra {
		g.After[axis] = window.Along(g, axis).Reach()
		extra[axis] = max(-g.After[axis], 0)
	}
	g.In, g.Out, g.Batch, g.Channels, g.Groups = g.Out, g.In, x.Shape[0], k[3], 1
	o := imageOutcome(field.Transposed, g)
	o.work, o.operands = o.step.MultiplyAdds(), []*tensor{x}
	o.noCase = cmp.Or(n.needFloat(x, kernel, bias), needUnfused(options.int8(transposeActivation)), needData(kernel, bias))
	o.build = func() (ops.Operator, error) {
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
	return o, nil
}
