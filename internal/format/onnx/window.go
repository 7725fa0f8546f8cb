package onnx

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// sliding is the settings that convolutions and pools share.
type sliding struct {
	ops.Geometry
	auto ops.AutoPad
}

func (w *sliding) padding() ops.Padding {
	if w.auto != ops.Explicit {
		return ops.Padding{Auto: w.auto}
	}
	return ops.Padding{Top: w.Before[0], Bottom: w.After[0], Left: w.Before[1], Right: w.After[1]}
}

// perAxis checks a setting that has count numbers, which are all least if it is absent.
func (c *call) perAxis(name string, list []int, count, least int) []int {
	switch {
	case len(list) == 0:
	case len(list) == count && slices.Min(list) >= least && slices.Max(list) <= math.MaxInt32:
		return list
	default:
		c.refuse(c.errorf("has %s %v; it needs %d numbers from %d to %d", name, list, count, least, math.MaxInt32))
	}
	return slices.Repeat([]int{least}, count)
}

func (c *call) window(taps []int) (*sliding, error) {
	shape := c.in[0].shape
	n := len(shape) - 2
	if n != 1 && n != 2 || len(taps) != n || !isStatic(shape) {
		return nil, c.errorf("slides a window of %v over %v; only signals and images are followed", taps, shape)
	}
	taps = c.perAxis("kernel_shape", taps, n, 1)
	strides := c.perAxis("strides", c.attributes["strides"].ints, n, 1)
	dilations := c.perAxis("dilations", c.attributes["dilations"].ints, n, 1)
	pads := c.perAxis("pads", c.attributes["pads"].ints, 2*n, 0)
	w := &sliding{Geometry: ops.Geometry{
		Batch: shape[0], Channels: shape[1], Filters: shape[1], Groups: shape[1], In: pair(shape[2:], 1),
		Window: pair(taps, 1), Stride: pair(strides, 1), Dilation: pair(dilations, 1),
	}}
	switch auto := c.text("auto_pad", "NOTSET"); auto {
	case "NOTSET":
		w.Before, w.After = pair(pads[:n], 0), pair(pads[n:], 0)
	case "SAME_UPPER":
		w.auto = ops.SameUpper
	case "SAME_LOWER":
		w.auto = ops.SameLower
	case "VALID":
	default:
		return nil, c.errorf("has auto_pad %q; it must be NOTSET, VALID, SAME_UPPER or SAME_LOWER", auto)
	}
	return w, c.badSetting
}

// slide counts the outputs, of which there are none if the window does not fit.
func (w *sliding) slide(ceil bool) {
	rows, cols, rule := window.Along(w.Geometry, 0), window.Along(w.Geometry, 1), window.Rule(w.auto)
	w.Geometry = window.With(w.Geometry, rows.Slide(rule, ceil), cols.Slide(rule, ceil))
}

// spread sizes a transposed convolution, and returns its output padding.
func (c *call) spread(w *sliding) ops.HW {
	n := len(c.in[0].shape) - 2
	target := c.attributes["output_shape"].ints
	target = target[max(0, len(target)-n):] // some files put batch and channels in front
	extra := pair(c.perAxis("output_padding", c.attributes["output_padding"].ints, n, 0), 0)
	sizes := pair(c.perAxis("output_shape", target, n, 1), 1)
	var axes [2]window.Axis
	for i := range axes {
		a, rule := window.Along(w.Geometry, i), window.Rule(w.auto)
		if len(target) > 0 {
			// The surplus is cut off, the odd cell first except under SAME_UPPER. What is lacking goes at the end.
			surplus := a.Span(a.In) + extra[i] - sizes[i]
			a, rule = a.Split(cmp.Or(rule, window.SameLower), max(surplus, 0)), window.Explicit
			extra[i] += max(-surplus, 0)
		}
		axes[i] = a.Spread(rule, extra[i])
	}
	w.Geometry = window.With(w.Geometry, axes[:]...)
	if len(target) > 0 {
		w.auto = ops.Explicit
	}
	return extra
}

// place sets the output's shape and the step.
func (c *call) place(kind field.Kind, w *sliding) {
	x := c.in[0]
	plane := usualPlane(len(x.shape))
	c.out.shape = append(ops.Shape{w.Batch, w.Filters}, w.Out[2-len(plane):]...)
	c.follow(kind, x, plane)
	switch {
	case len(x.plane) == 0:
	case !slices.Equal(x.plane, plane):
		c.unknownStep("slides over other axes than the input's rows and columns")
	case len(c.activations()) > 1:
		c.unknownStep("has weights that are not constant")
	default:
		c.step.Geometry = w.Geometry
	}
}

// asImage gives a tensor its quantization, and a signal one row.
func asImage(t ops.AnyTensor, q ops.Quantization) ops.AnyTensor {
	shape := t.Spec().Shape
	if len(shape) == 3 {
		shape = ops.Shape{shape[0], shape[1], 1, shape[2]}
	}
	return t.Reshape(shape, q)
}

func quantization(scale, zero ops.AnyTensor) ops.Quantization {
	return ops.Quantization{
		Scale:     listOf(scale, func(t ops.AnyTensor, i int) float32 { return float32(t.Float(i)) }),
		ZeroPoint: listOf(zero, func(t ops.AnyTensor, i int) int32 { return int32(t.Int(i)) }),
	}
}

// convWindow returns the window of a convolution, with its filters and groups.
func (c *call) convWindow(kernel, bias *value) (*sliding, error) {
	if kernel == nil || kernel.shape != nil && (len(kernel.shape) < 3 || !isStatic(kernel.shape)) {
		return nil, c.errorf("needs weights with filters, channels and taps")
	}
	taps := c.attributes["kernel_shape"].ints
	if kernel.shape != nil {
		if taps != nil && !slices.Equal(taps, kernel.shape[2:]) {
			return nil, c.errorf("has kernel_shape %v, but weights of shape %v", taps, kernel.shape)
		}
		taps = kernel.shape[2:]
	} else if taps == nil || bias == nil || len(bias.shape) != 1 {
		return nil, errors.New(kernel.why)
	}
	w, err := c.window(taps)
	if err != nil {
		return nil, err
	}
	w.Groups = c.integer("group", 1)
	if w.Groups < 1 || w.Channels%w.Groups != 0 {
		return nil, c.errorf("has group %d; it must divide the %d input channels", w.Groups, w.Channels)
	}
	reads := w.Channels
	switch {
	case kernel.shape == nil:
		w.Filters = bias.shape[0]
	case c.op == "ConvTranspose":
		reads, w.Filters = kernel.shape[0], kernel.shape[1]*w.Groups
	default:
		reads, w.Filters = kernel.shape[1]*w.Groups, kernel.shape[0]
	}
	if reads != w.Channels {
		return nil, c.errorf("has weights for %d channels, but its input has %d", reads, w.Channels)
	}
	return w, nil
}

func convolve(c *call) error {
	kernel, bias := 1, 2
	switch c.op {
	case "ConvInteger":
		bias, c.out.element = len(c.in), int32Element
	case "QLinearConv":
		kernel, bias, c.out.element = 3, 8, c.in[7].element
	}
	w, err := c.convWindow(c.input(kernel), c.input(bias))
	if err != nil {
		return err
	}
	if c.op == "ConvTranspose" {
		extra := c.spread(w)
		c.place(field.Transposed, w)
		c.work = field.Step{Kind: field.Transposed, Geometry: w.Geometry}.MultiplyAdds()
		c.build = func(in []ops.AnyTensor) (ops.Case, error) {
			return ops.Case{Inputs: []ops.AnyTensor{asImage(in[0], ops.Quantization{})}, Op: &ops.ConvTranspose2D{
				Kernel: asImage(in[kernel], ops.Quantization{}), Bias: at(in, bias), Groups: w.Groups,
				Stride: w.Stride, Dilation: w.Dilation, Padding: w.padding(), OutputPadding: extra,
			}}, nil
		}
		return nil
	}
	w.slide(false)
	c.place(field.Window, w)
	c.work = field.Step{Kind: field.Window, Geometry: w.Geometry}.MultiplyAdds()
	if c.op == "QLinearConv" && c.out.element != c.in[0].element {
		c.noCase = c.errorf("has an output of another type than its input")
		return nil
	}
	c.build = func(in []ops.AnyTensor) (ops.Case, error) {
		op := &ops.Conv2D{Bias: at(in, bias), Stride: w.Stride, Dilation: w.Dilation, Padding: w.padding(), Groups: w.Groups}
		var ofInput, ofKernel ops.Quantization
		switch c.op {
		case "ConvInteger":
			ofInput, ofKernel = quantization(nil, at(in, 2)), quantization(nil, at(in, 3))
		case "QLinearConv":
			ofInput, ofKernel = quantization(in[1], in[2]), quantization(in[4], in[5])
			ofOutput := quantization(in[6], in[7])
			op.OutputScale, op.OutputZeroPoint = ofOutput.ScaleOf(0), ofOutput.ZeroPointOf(0)
			if op.OutputScale == 0 {
				return ops.Case{}, c.errorf("needs a positive output scale")
			}
			op.Rounding = ops.RoundFloat
		}
		op.Kernel = asImage(in[kernel], ofKernel)
		built := ops.Case{Op: op, Inputs: []ops.AnyTensor{asImage(in[0], ofInput)}}
		if w.Groups > 1 && w.Groups == w.Channels {
			op.Groups, built.Op = 0, (*ops.DepthwiseConv2D)(op)
		}
		return built, nil
	}
	return nil
}

func pool(c *call) error {
	taps, shape := c.attributes["kernel_shape"].ints, c.in[0].shape
	if strings.HasPrefix(c.op, "Global") {
		taps = shape[min(2, len(shape)):]
	}
	w, err := c.window(taps)
	if err != nil {
		return err
	}
	ceil := c.integer("ceil_mode", 0) != 0
	w.slide(ceil)
	c.place(field.Window, w)
	c.poolCase(ops.MaxPool2D{
		Window: w.Window, Stride: w.Stride, Dilation: w.Dilation, Padding: w.padding(), CeilMode: ceil,
	})
	return nil
}

func (c *call) poolCase(settings ops.MaxPool2D) {
	c.build = func(in []ops.AnyTensor) (ops.Case, error) {
		op := settings
		built := ops.Case{Op: &op, Inputs: []ops.AnyTensor{asImage(in[0], ops.Quantization{})}}
		if !strings.Contains(c.op, "Max") {
			built.Op = &ops.AvgPool2D{
				Window: op.Window, Stride: op.Stride, Dilation: op.Dilation, Padding: op.Padding, Layout: op.Layout,
				CeilMode: op.CeilMode, CountIncludePad: c.integer("count_include_pad", 0) != 0,
			}
		}
		return built, nil
	}
}
