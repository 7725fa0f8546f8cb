package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	for _, name := range []string{"conv", "conv2d", "depthwise_conv2d"} {
		register(name, conv)
	}
	register("mask_conv", maskConv)
	register("conv_transpose", convTranspose)
	register("conv_transpose2d", convTranspose)
}

// convolve writes what both kinds of convolution do around their sums.
func (p *script) convolve(weights, sums func()) error {
	if err := p.refuseDynamic("convolution"); err != nil {
		return err
	}
	if err := p.refuseCodes("convolution", "set output_scale to none for the int32 sums"); err != nil {
		return err
	}
	p.toFramework()
	weights()
	codes := !p.dtype.IsFloat()
	if codes {
		kernel, _ := catalog.TensorOf(p.Case, catalog.Weights)
		p.line("# Codes less their zero points sum exactly in float64.")
		p.centre("x", p.Inputs[0])
		p.centre("w", kernel)
		if p.hasBias() {
			p.update("bias", p.cast, ops.Float64)
		}
	}
	sums()
	p.clampOutput(false)
	if codes {
		p.update("y", p.cast, ops.Int32)
	}
	p.fromFramework()
	return nil
}

func (p *script) hasBias() bool { return catalog.TensorsOf(p.Case)["bias"] != nil }

func conv(p *script) error {
	depthwise, mode := p.Op.Name() == "depthwise_conv2d", param.Named(p.setting("pad_mode"), ops.PadWrap)
	weights := func() {
		order := p.setting("kernel_layout")
		if depthwise && order == "hwio" {
			p.update("w", p.reshape+"  # a group for each channel", commas(append(p.Taps(), 1, p.Filters)...))
		}
		p.reorder("w", p.spell(order), p.spell(p.kernel))
		if p.setting("flip") == "true" {
			p.update("w", p.flip+"  # a true convolution")
		}
	}
	if p.torch {
		return p.convolve(weights, func() { p.torchConv(mode) })
	}
	return p.convolve(weights, func() { p.tfConv(mode, depthwise) })
}

// centre subtracts a tensor's zero points. Those of a kernel may be one for each filter.
func (p *script) centre(v string, t ops.AnyTensor) {
	less := ""
	switch zeros := t.Spec().Quantization.ZeroPoint; {
	case len(zeros) > 1:
		less = fmt.Sprintf(" - "+p.literal, "["+commas(zeros...)+"]", ops.Float64)
		if catalog.Is(p.Case, catalog.Transposed) {
			// The filters of a group lie along the second axis, and the groups along the first.
			spread := p.either(".repeat_interleave(%d, 0)", ", %d, axis=0)")
			less = " - " + p.either("", "tf.repeat(") + fmt.Sprintf(p.reshape, less[len(" - "):],
				commas(append([]int{p.Groups, -1}, slices.Repeat([]int{1}, len(p.Axes))...)...)) +
				fmt.Sprintf(spread, p.Channels/p.Groups)
		} else if p.torch {
			less += "[:" + strings.Repeat(", None", len(t.Spec().Shape)-1) + "]"
		}
	case len(zeros) == 1 && zeros[0] > 0:
		less = fmt.Sprint(" - ", zeros[0])
	case len(zeros) == 1 && zeros[0] < 0:
		less = fmt.Sprint(" + ", -zeros[0])
	}
	p.update(v, p.cast+"%s", ops.Float64, less)
}

// padImage pads x, for a convolution that cannot do so itself.
func (p *script) padImage(mode ops.PadMode) {
	pads := p.border(p.before, p.after)
	if mode == ops.PadConstant {
		p.padConstant("x", pads, "0")
	} else {
		p.padByMode("x", inImageOrder(p, p.Batch, p.Channels, p.In()...), pads, mode)
	}
}

// torchArguments are what PyTorch's two kinds of convolution both take.
func (p *script) torchArguments(bias bool, padding []int) string {
	arguments := "x, w"
	if bias {
		arguments += ", bias"
	}
	return arguments + keyword("stride", perAxis(p.stride), 1) + keyword("padding", perAxis(padding), 0) +
		keyword("dilation", perAxis(p.dilation), 1) + keyword("groups", p.Groups, 1)
}

func (p *script) torchConv(mode ops.PadMode) {
	padding := p.before
	if mode != ops.PadConstant || !slices.Equal(p.before, p.after) {
		p.padImage(mode)
		padding = p.zeros()
	}
	p.line("y = %s(%s)", p.call("F.conv%s"), p.torchArguments(p.hasBias(), padding))
}

func (p *script) tfConv(mode ops.PadMode, depthwise bool) {
	padding, byTaps := "SAME", len(p.Axes) == 3 && p.dilated()
	if mode != ops.PadConstant || p.setting("padding") != ops.SameUpper.String() || byTaps {
		p.padImage(mode)
		padding = "VALID"
	}
	strides := [...]string{
		1: "stride=" + perAxis(p.stride), 2: "strides=" + perAxis(p.stride), 3: "strides=[1, " + commas(p.stride...) + ", 1]",
	}[len(p.Axes)]
	switch {
	case byTaps:
		p.defineTaps("conv3d")
		p.tfByGroup(fmt.Sprintf("sum(t @ m for t, m in zip(taps(x), tf.reshape(w, [%d, %d, -1])))",
			p.Taps().Len(), p.Channels/p.Groups))
	case depthwise && p.stride[0] == p.stride[1] && !p.dilated():
		p.update("w", p.reshape, commas(append(p.Taps(), p.Channels, -1)...))
		p.line("y = tf.nn.depthwise_conv2d(x, w, [1, %s, 1], %q)", commas(p.stride...), padding)
	default:
		p.tfByGroup(fmt.Sprintf("%s(x, w, %s, padding=%q%s)",
			p.call("tf.nn.conv%s"), strides, padding, keyword("dilations", perAxis(p.dilation), 1)))
	}
	p.addBias()
}

// tfByGroup evaluates an expression of x and w for each group by itself.
func (p *script) tfByGroup(expression string) {
	if p.Groups == 1 {
		p.line("y = %s", expression)
		return
	}
	last := len(p.Axes) + 1
	p.line("groups = zip(tf.split(x, %d, axis=%d), tf.split(w, %[1]d, axis=%[2]d))", p.Groups, last)
	p.line("y = tf.concat([%s for x, w in groups], axis=%d)", expression, last)
}

func maskConv(p *script) error {
	if err := conv(p); err != nil {
		return err
	}
	live := fmt.Sprintf(p.cast, "mask", ops.Bool)
	if catalog.LayoutOf(p.Case) == ops.NHWC {
		live += "[..., None]"
	}
	p.line("y = %s.where(%s, y, 0)", p.module, live)
	return nil
}

func convTranspose(p *script) error {
	return p.convolve(func() {}, func() {
		extra := p.Each(func(a window.Axis) int { return a.Out - a.Span(a.In) + a.Before + a.After })
		switch {
		case p.torch && slices.Equal(p.before, p.after) && slices.Min(p.before) >= 0:
			p.line("y = %s(%s%s)", p.call("F.conv_transpose%s"),
				p.torchArguments(p.hasBias(), p.before), keyword("output_padding", perAxis(extra), 0))
		case !p.torch && p.isTFSame():
			p.reorder("w", p.spell("iohw"), p.spell("hwoi"))
			p.tfByGroup(p.tfTranspose("w", p.Out(), "SAME"))
			p.addBias()
		default:
			p.stampAndCut()
		}
	})
}

// isTFSame reports whether TensorFlow's SAME gives a transposed convolution. It
// crops (taps − stride)/2 cells from the start, and never adds any there.
func (p *script) isTFSame() bool {
	return strings.HasPrefix(p.setting("padding"), "same") && !p.dilated() &&
		!p.some(func(a window.Axis) bool { return a.Before != max(a.Taps-a.Stride, 0)/2 })
}

// tfTranspose is the call that gives one group's output, of a size.
func (p *script) tfTranspose(w string, size []int, padding string) string {
	shape := commas(inImageOrder(p, p.Batch, p.Filters/p.Groups, size...)...)
	return fmt.Sprintf("%s(x, %s, [%s], %s, %q)", p.call("tf.nn.conv%s_transpose"), w, shape, perAxis(p.stride), padding)
}

// stampAndCut computes a transposed convolution whole, and then fits its sides.
func (p *script) stampAndCut() {
	if p.torch {
		p.line("y = %s(%s)", p.call("F.conv_transpose%s"), p.torchArguments(false, p.zeros()))
	} else {
		p.tfStamp()
	}
	pads := p.border(
		p.Each(func(a window.Axis) int { return -a.Before }),
		p.Each(func(a window.Axis) int { return a.Out - a.Span(a.In) + a.Before }))
	p.padConstant("y", pads, "0")
	if cut := cropping(pads); cut != "" {
		p.line("y = y%s  # padding is cut off the output", cut)
	}
	p.addBias()
}

func (p *script) addBias() {
	if p.hasBias() {
		p.line("y = y + bias%s", p.either("[:"+strings.Repeat(", None", len(p.Axes))+"]", ""))
	}
}

// tfStamp gives the output before any of it is cut off.
func (p *script) tfStamp() {
	p.reorder("w", p.spell("iohw"), p.spell("hwoi"))
	if !p.dilated() {
		p.tfByGroup(p.tfTranspose("w", p.Each(func(a window.Axis) int { return a.Span(a.In) }), "VALID"))
		return
	}
	var cuts, pads, loops []string
	for axis, i := range p.counters() {
		a := p.Axes[axis]
		cuts = append(cuts, fmt.Sprintf("%s : %[1]s + 1", i))
		pads = append(pads, fmt.Sprintf("[%s * %d, (%d - %[1]s) * %[2]d]", i, a.Dilation, a.Taps-1))
		loops = append(loops, fmt.Sprintf("for %s in range(%d)", i, a.Taps))
	}
	reached := p.Each(func(a window.Axis) int { return (a.In-1)*a.Stride + 1 }) // by one tap
	stamp := fmt.Sprintf("stamp(x, w, %s)", commas(p.counters()...))
	p.line("# On a CPU, %s has no dilation: add the taps one by one.", p.call("conv%s_transpose"))
	p.line("def %s:", stamp)
	p.line("    tap = %s", p.tfTranspose("w["+commas(cuts...)+"]", reached, "VALID"))
	p.line("    return tf.pad(tap, [[0, 0], %s, [0, 0]])\n", commas(pads...))
	p.tfByGroup(fmt.Sprintf("sum(%s %s)", stamp, strings.Join(loops, " ")))
}
