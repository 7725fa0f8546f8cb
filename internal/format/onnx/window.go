package onnx

import (
	"cmp"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// sliding is the settings that convolutions and pools share.
type sliding struct {
	stride, dilation []int
	padding          [][2]int
	auto             ops.AutoPad
}

var autoPads = map[string]ops.AutoPad{
	"NOTSET": ops.Explicit, "VALID": ops.Explicit, "SAME_UPPER": ops.SameUpper, "SAME_LOWER": ops.SameLower,
}

// perAxis checks a setting that has count numbers, which are all least if it is absent.
func (c *call) perAxis(name string, list []int, count, least int) []int {
	switch {
	case len(list) == 0:
	case len(list) == count && slices.Min(list) >= least && slices.Max(list) <= math.MaxInt32:
		return list
	default:
		c.fail("has %s %v; it needs %d numbers from %d to %d", name, list, count, least, math.MaxInt32)
	}
	return slices.Repeat([]int{least}, count)
}

// spatial returns the lengths after the batch and the channels.
func spatial(v value) []int { return slices.Clone(v.Shape[min(2, len(v.Shape)):]) }

func (c *call) sliding(x value) (w sliding) {
	n := len(spatial(x))
	w.stride = c.perAxis("strides", c.integers("strides"), n, 1)
	w.dilation = c.perAxis("dilations", c.integers("dilations"), n, 1)
	w.auto = choose(c, "auto_pad", "NOTSET", autoPads)
	pads := c.perAxis("pads", c.integers("pads"), 2*n, 0)
	if c.text("auto_pad", "NOTSET") == "NOTSET" {
		for axis := range n {
			w.padding = append(w.padding, [2]int{pads[axis], pads[n+axis]})
		}
	}
	return w
}

// groups also holds a convolution's kernel_shape to its weights.
func (c *call) groups(kernel value) int {
	if taps := c.integers("kernel_shape"); taps != nil && !slices.Equal(taps, spatial(kernel)) {
		c.fail("has kernel_shape %v, but weights of shape %v", taps, kernel.Shape)
	}
	groups := c.integer("group", 1)
	if groups < 1 {
		c.fail("has group %d; it must be at least 1", groups)
	}
	return groups
}

func (c *call) convolution(x, kernel value) *ops.Conv {
	w := c.sliding(x)
	return &ops.Conv{
		Stride: w.stride, Dilation: w.dilation, Padding: w.padding, AutoPad: w.auto, Groups: c.groups(kernel),
	}
}

// weigh applies an operator that has a kernel and perhaps a bias.
func weigh(op ops.Operator, x, kernel, bias value) value {
	if bias != nil && isEmpty(bias) {
		bias = nil
	}
	return graph.Apply(op, graph.Weights{"Kernel": kernel, "Bias": bias}, x)
}

func conv(c *call) value {
	x, kernel := c.in[0], c.input(1)
	return weigh(c.convolution(x, kernel), x, kernel, c.optional(2))
}

// fusedConv is ONNX Runtime's: a convolution, a residual and an activation.
func fusedConv(c *call) value {
	x, kernel, residual := c.in[0], c.input(1), c.optional(3)
	op, name := c.convolution(x, kernel), c.text("activation", "")
	a, _ := c.attribute("activation_params", holdsFloats)
	if residual == nil && name == "Relu" {
		op.Activation, name = ops.ActivationReLU, ""
	} else if residual == nil && name == "Clip" && slices.Equal(a.floats, []float64{0, 6}) {
		op.Activation, name = ops.ActivationReLU6, ""
	}
	return c.activate(plus(weigh(op, x, kernel, c.optional(2)), residual), name, a.floats...)
}

// activate applies an activation that ONNX Runtime has fused into a node.
func (c *call) activate(x value, name string, parameters ...float64) value {
	switch count := len(parameters); {
	case name == "":
		return x
	case name == "Relu" || name == "Sigmoid" || name == "Tanh":
		return elemwise(modes[name], x)
	case name == "LeakyRelu" && count >= 1:
		return curve(ops.LeakyReLU, x, parameters[0], 0)
	case name == "HardSigmoid" && count == 2:
		return curve(ops.HardSigmoid, x, parameters[0], parameters[1])
	case name == "Clip" && count == 2:
		return c.clipped(x, like(x, parameters[0]), like(x, parameters[1]))
	}
	return c.fail("has the activation %q with the parameters %v, which is not known", name, parameters)
}

func convTranspose(c *call) value {
	x, kernel := c.in[0], c.input(1)
	w, size, taps := c.sliding(x), spatial(x), spatial(kernel)
	extra := slices.Clone(c.perAxis("output_padding", c.integers("output_padding"), len(size), 0))
	if target := c.integers("output_shape"); len(target) > 0 && len(taps) == len(size) {
		// Some files put the batch and the channels in front.
		target = c.perAxis("output_shape", target[max(0, len(target)-len(size)):], len(size), 1)
		w.padding = nil
		for i, length := range size {
			// The surplus is cut off, the odd cell first except under SAME_UPPER. What is lacking goes at the end.
			surplus := (length-1)*w.stride[i] + (taps[i]-1)*w.dilation[i] + 1 + extra[i] - target[i]
			cut := max(surplus, 0)
			pair := [2]int{cut - cut/2, cut / 2}
			if w.auto == ops.SameUpper {
				pair = [2]int{pair[1], pair[0]}
			}
			w.padding, extra[i] = append(w.padding, pair), extra[i]+max(-surplus, 0)
		}
		w.auto = ops.Explicit
	}
	op := &ops.ConvTranspose{
		Stride: w.stride, Dilation: w.dilation, Padding: w.padding, AutoPad: w.auto,
		OutputPadding: extra, Groups: c.groups(kernel),
	}
	return weigh(op, x, kernel, c.optional(2))
}

// pooling reads the settings of any pool. A global one has none, and a window as large as x.
func (c *call) pooling(x value, global bool) *ops.AvgPool {
	if global {
		return &ops.AvgPool{Window: spatial(x)}
	}
	c.need("kernel_shape", 0)
	w, taps := c.sliding(x), c.integers("kernel_shape")
	if len(taps) == 0 {
		c.fail("has an empty kernel_shape")
	}
	return &ops.AvgPool{
		Window: c.perAxis("kernel_shape", taps, len(w.stride), 1), Stride: w.stride, Dilation: w.dilation,
		Padding: w.padding, AutoPad: w.auto, CeilMode: c.flag("ceil_mode"), CountIncludePad: c.flag("count_include_pad"),
	}
}

func averagePool(global bool) rule {
	return func(c *call) value { return apply(c.pooling(c.in[0], global), c.in[0]) }
}

func maxPool(global bool) rule {
	return func(c *call) value {
		p, byColumns := c.pooling(c.in[0], global), c.flag("storage_order")
		y := apply(&ops.MaxPool{
			Window: p.Window, Stride: p.Stride, Dilation: p.Dilation, Padding: p.Padding, AutoPad: p.AutoPad,
			CeilMode: p.CeilMode,
		}, c.in[0])
		if name := at(c.outputs, 1); name != "" && c.used[name] && y.Err == nil && c.err == nil {
			c.others = []value{c.indicesOfMaxima(p, c.in[0], y, byColumns)}
		}
		return y
	}
}

// lpPool is (Σ |x|^p)^(1/p), where the sum is a mean times the taps.
func lpPool(global bool) rule {
	return func(c *call) value {
		x, op := c.in[0], c.pooling(c.in[0], global)
		c.ignore("p") // It was a float in operator set 1.
		p := cmp.Or(float64(at(c.attributes["p"].ints, 0)), at(c.attributes["p"].floats, 0), 2)
		if op.CeilMode {
			return c.fail("has ceil_mode, which is read only for maxima and means")
		}
		op.CountIncludePad = true
		mean := apply(op, power(elemwise(ops.Abs, x), like(x, p)))
		return power(times(mean, float64(ops.Shape(op.Window).Len())), like(x, 1/p))
	}
}
