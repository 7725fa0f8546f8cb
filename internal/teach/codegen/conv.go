package codegen

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register("conv2d", func(p *script) error { return p.conv(p.Op.(*ops.Conv2D), false) })
	register("depthwise_conv2d", func(p *script) error {
		return p.conv((*ops.Conv2D)(p.Op.(*ops.DepthwiseConv2D)), true)
	})
	register("mask_conv", maskConv)
	register("conv_transpose2d", convTranspose)
}

func (p *script) conv(op *ops.Conv2D, depthwise bool) error {
	if op.OutputScale != 0 {
		return fmt.Errorf("%s has no convolution that requantizes by a chosen rounding rule; "+
			"set output_scale to none for the int32 sums, or take the Go code", p.name)
	}
	p.reorder("x", op.Layout.String(), p.image)
	order := op.KernelLayout.Under(op.Layout).String()
	if depthwise && order == "hwio" {
		p.update("w", p.reshape+"  # a group for each channel", commas(p.Window[0], p.Window[1], 1, p.Filters))
	}
	p.reorder("w", order, p.kernel)
	if op.Flip {
		p.update("w", p.flip+"  # a true convolution")
	}
	codes := !p.dtype.IsFloat()
	if codes {
		p.line("# Codes less their zero points sum exactly in float64.")
		p.centre("x", p.Inputs[0])
		p.centre("w", op.Kernel)
		if op.Bias != nil {
			p.update("bias", p.cast, ops.Float64)
		}
	}
	if p.torch {
		p.torchConv(op)
	} else {
		p.tfConv(op, depthwise)
	}
	if op.Activation != ops.ActivationNone {
		p.update("y", p.either("F", "tf.nn")+".%[2]v(%[1]s)", op.Activation)
	}
	if codes {
		p.update("y", p.cast, ops.Int32)
	}
	p.reorder("y", p.image, op.Layout.String())
	return nil
}

// centre subtracts a tensor's zero points.
func (p *script) centre(v string, t ops.AnyTensor) {
	less := ""
	switch zeros := t.Spec().Quantization.ZeroPoint; {
	case len(zeros) > 1:
		less = fmt.Sprintf(" - "+p.literal+p.either("[:, None, None, None]", ""), "["+commas(zeros...)+"]", ops.Float64)
	case len(zeros) == 1 && zeros[0] > 0:
		less = fmt.Sprint(" - ", zeros[0])
	case len(zeros) == 1 && zeros[0] < 0:
		less = fmt.Sprint(" + ", -zeros[0])
	}
	p.update(v, p.cast+"%s", ops.Float64, less)
}

// padImage pads x, for a convolution that cannot do so itself.
func (p *script) padImage(mode ops.PadMode) {
	pads := p.border(p.Before, p.After)
	if mode == ops.PadConstant {
		p.padConstant("x", pads, "0")
	} else {
		p.padByMode("x", inImageOrder(p, p.Batch, p.Channels, p.In[0], p.In[1]), pads, mode)
	}
}

// torchArguments are what F.conv2d and F.conv_transpose2d both take.
func (p *script) torchArguments(bias bool, padding ops.HW) string {
	arguments := "x, w"
	if bias {
		arguments += ", bias"
	}
	return arguments + keyword("stride", pair(p.Stride), 1) + keyword("padding", pair(padding), 0) +
		keyword("dilation", pair(p.Dilation), 1) + keyword("groups", p.Groups, 1)
}

func (p *script) torchConv(op *ops.Conv2D) {
	padding := p.Before
	if op.PadMode != ops.PadConstant || p.Before != p.After {
		p.padImage(op.PadMode)
		padding = ops.HW{}
	}
	p.line("y = F.conv2d(%s)", p.torchArguments(op.Bias != nil, padding))
}

func (p *script) tfConv(op *ops.Conv2D, depthwise bool) {
	padding := "SAME"
	if op.PadMode != ops.PadConstant || op.Padding.Auto != ops.SameUpper {
		p.padImage(op.PadMode)
		padding = "VALID"
	}
	arguments := fmt.Sprintf("strides=%s, padding=%q%s",
		pair(p.Stride), padding, keyword("dilations", pair(p.Dilation), 1))
	if depthwise && p.Stride[0] == p.Stride[1] && p.Dilation == ones {
		p.update("w", p.reshape, commas(p.Window[0], p.Window[1], p.Channels, -1))
		p.line("y = tf.nn.depthwise_conv2d(x, w, [1, %s, 1], %q)", commas(p.Stride[:]...), padding)
	} else {
		p.tfByGroup("tf.nn.conv2d(x, w, " + arguments + ")")
	}
	p.addBias(op.Bias)
}

// tfByGroup evaluates an expression of x and w for each group by itself.
func (p *script) tfByGroup(expression string) {
	if p.Groups == 1 {
		p.line("y = %s", expression)
		return
	}
	p.line("groups = zip(tf.split(x, %d, axis=3), tf.split(w, %[1]d, axis=3))", p.Groups)
	p.line("y = tf.concat([%s for x, w in groups], axis=3)", expression)
}

func maskConv(p *script) error {
	op := (*ops.Conv2D)(p.Op.(*ops.MaskConv))
	if err := p.conv(op, false); err != nil {
		return err
	}
	live := fmt.Sprintf(p.cast, "mask", ops.Bool)
	if op.Layout == ops.NHWC {
		live += "[..., None]"
	}
	p.line("y = %s.where(%s, y, 0)", p.module, live)
	return nil
}

func convTranspose(p *script) error {
	op := p.Op.(*ops.ConvTranspose2D)
	p.reorder("x", op.Layout.String(), p.image)
	switch {
	case p.torch && p.Before == p.After && slices.Min(p.Before[:]) >= 0:
		p.line("y = F.conv_transpose2d(%s%s)",
			p.torchArguments(op.Bias != nil, p.Before), keyword("output_padding", pair(op.OutputPadding), 0))
	case !p.torch && p.isTFSame(op):
		p.reorder("w", "iohw", "hwoi")
		p.tfByGroup(p.tfTranspose("w", p.Out, "SAME"))
		p.addBias(op.Bias)
	default:
		p.stampAndCut(op)
	}
	p.reorder("y", p.image, op.Layout.String())
	return nil
}

// isTFSame reports whether TensorFlow's SAME gives a transposed convolution. It
// crops (taps − stride)/2 cells from the start, and never adds any there.
func (p *script) isTFSame(op *ops.ConvTranspose2D) bool {
	same := op.Padding.Auto == ops.SameUpper || op.Padding.Auto == ops.SameLower
	for axis, before := range p.Before {
		same = same && before == max(p.Window[axis]-p.Stride[axis], 0)/2
	}
	return same && p.Dilation == ones
}

// tfTranspose is the call that gives one group's output, of a size.
func (p *script) tfTranspose(w string, size ops.HW, padding string) string {
	shape := commas(p.Batch, size[0], size[1], p.Filters/p.Groups)
	return fmt.Sprintf("tf.nn.conv2d_transpose(x, %s, [%s], %s, %q)", w, shape, pair(p.Stride), padding)
}

// stampAndCut computes a transposed convolution whole, and then fits its sides.
func (p *script) stampAndCut(op *ops.ConvTranspose2D) {
	var spread, whole, before, after ops.HW
	for axis := range whole {
		spread[axis] = (p.In[axis]-1)*p.Stride[axis] + 1
		whole[axis] = p.along(axis).Span(p.In[axis])
		before[axis], after[axis] = -p.Before[axis], p.Out[axis]-whole[axis]+p.Before[axis]
	}
	if p.torch {
		p.line("y = F.conv_transpose2d(%s)", p.torchArguments(false, ops.HW{}))
	} else {
		p.tfStamp(spread, whole)
	}
	pads := p.border(before, after)
	p.padConstant("y", pads, "0")
	if cut := cropping(pads); cut != "" {
		p.line("y = y%s  # padding is cut off the output", cut)
	}
	p.addBias(op.Bias)
}

func (p *script) addBias(bias ops.AnyTensor) {
	if bias != nil {
		p.line("y = y + bias%s", p.either("[:, None, None]", ""))
	}
}

// tfStamp gives an output of the size whole. One tap reaches the size spread.
func (p *script) tfStamp(spread, whole ops.HW) {
	p.reorder("w", "iohw", "hwoi")
	stamp := p.tfTranspose("w", whole, "VALID")
	if p.Dilation != ones {
		p.line("# On a CPU, conv2d_transpose has no dilation: add the taps one by one.")
		p.line("def stamp(x, w, p, q):")
		p.line("    top, left = p * %d, q * %d", p.Dilation[0], p.Dilation[1])
		p.line("    tap = %s", p.tfTranspose("w[p : p + 1, q : q + 1]", spread, "VALID"))
		p.line("    return tf.pad(tap, [[0, 0], [top, %d - top], [left, %d - left], [0, 0]])\n",
			whole[0]-spread[0], whole[1]-spread[1])
		stamp = fmt.Sprintf("sum(stamp(x, w, p, q) for p in range(%d) for q in range(%d))", p.Window[0], p.Window[1])
	}
	p.tfByGroup(stamp)
}
