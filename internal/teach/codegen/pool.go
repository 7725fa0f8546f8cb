package codegen

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register("max_pool2d", maxPool)
	register("avg_pool2d", avgPool)
	register("mask_propagate", maskPropagate)
}

// overhang is how far the last window reaches past the input and some padding.
func (p *script) overhang(padding ops.HW) (cells ops.HW) {
	for axis := range cells {
		cells[axis] = max(p.along(axis).Reach()-padding[axis], 0)
	}
	return cells
}

// reach is the padding under the windows, which ceil mode can make more or less than the case's.
func (p *script) reach() [][2]int { return p.border(p.Before, p.overhang(ops.HW{})) }

// ownPadding returns the arguments by which the framework's pools pad as the
// case does, if there are any.
func (p *script) ownPadding(padding ops.Padding, ceil bool) (arguments string, ok bool) {
	switch {
	case p.torch:
		arguments = keyword("padding", pair(p.Before), 0)
		if ceil {
			arguments += ", ceil_mode=True"
		}
		return arguments, p.Before == p.After && p.Before[0] <= p.Window[0]/2 && p.Before[1] <= p.Window[1]/2
	case padding.Auto == ops.SameUpper:
		return `, padding="SAME"`, !ceil
	}
	return `, padding="VALID"`, firstPadded(p.reach()) < 0
}

// pool calls the framework's max or avg pool on x.
func (p *script) pool(kind, arguments string) {
	p.line(p.either("y = F.%s_pool2d(x, %s, stride=%s%s)", "y = tf.nn.%s_pool2d(x, %s, strides=%s%s)"), kind,
		pair(p.Window), pair(p.Stride), arguments)
}

// defineTaps writes a function that lists, for each tap, what it reads at every output.
func (p *script) defineTaps() {
	cut := func(start string, axis int) string {
		return fmt.Sprintf("%s : %[1]s + %d : %d", start, (p.Out[axis]-1)*p.Stride[axis]+1, p.Stride[axis])
	}
	p.line("# %s's own pool cannot do this, so take a slice for each tap.", p.name)
	p.line("def taps(t):")
	p.line("    for i in range(0, %d, %d):", p.along(0).Extent(), p.Dilation[0])
	p.line("        for j in range(0, %d, %d):", p.along(1).Extent(), p.Dilation[1])
	p.line("            yield t[%s]\n", commas(inImageOrder(p, ":", ":", cut("i", 0), cut("j", 1))...))
}

// paddedMax pads x with a value that never wins, and takes each window's maximum.
// plain says that x is float32, and finite.
func (p *script) paddedMax(lowest string, plain bool) {
	p.padConstant("x", p.reach(), lowest)
	switch {
	case p.torch:
		p.pool("max", keyword("dilation", pair(p.Dilation), 1))
	case plain && p.Dilation == ones:
		p.pool("max", `, padding="VALID"`)
	default:
		p.defineTaps()
		p.line("y = reduce(tf.maximum, taps(x))")
	}
}

func maxPool(p *script) error {
	op := p.Op.(*ops.MaxPool2D)
	p.reorder("x", op.Layout.String(), p.image)
	widen := p.torch && op.Layout == ops.NHWC && p.dtype.Size() < 4
	if widen {
		p.update("x", p.cast+"  # with channels last, the type must also hold an index", ops.Int32)
	}
	// TensorFlow's pool can drop a NaN, and starts from the least finite float.
	special := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
	plain := p.dtype == ops.Float32 && !holds(p.Inputs[0], special)
	padding, ok := p.ownPadding(op.Padding, op.CeilMode)
	switch lowest, _ := p.dtype.Range(); {
	case ok && (p.torch || plain && p.Dilation == ones):
		p.pool("max", padding+keyword("dilation", pair(p.Dilation), 1))
	case p.dtype.IsFloat():
		p.paddedMax("-math.inf", plain)
	default:
		p.paddedMax(fmt.Sprint(lowest), plain)
	}
	if widen {
		p.update("y", p.cast, p.dtype)
	}
	p.reorder("y", p.image, op.Layout.String())
	return nil
}

func avgPool(p *script) error {
	op := p.Op.(*ops.AvgPool2D)
	p.reorder("x", op.Layout.String(), p.image)
	padding, ok := p.ownPadding(op.Padding, op.CeilMode)
	padded := firstPadded(p.border(p.Before, p.After)) >= 0
	if p.torch && padded && !op.CountIncludePad {
		padding += ", count_include_pad=False"
	}
	if ok && p.Dilation == ones && (p.torch || p.dtype == ops.Float32 && (!padded || !op.CountIncludePad)) {
		p.pool("avg", padding)
	} else {
		p.defineTaps()
		p.line("counted = %s.ones_like(x)", p.module)
		uncounted := p.reach()
		if op.CountIncludePad {
			p.padConstant("counted", p.border(p.Before, p.After), "1")
			uncounted = p.border(ops.HW{}, p.overhang(p.After))
		}
		p.padConstant("counted", uncounted, "0")
		p.padConstant("x", p.reach(), "0")
		p.line("y = sum(taps(x)) / sum(taps(counted))")
	}
	p.reorder("y", p.image, op.Layout.String())
	return nil
}

func maskPropagate(p *script) error {
	p.line("# An output is live if the largest of its taps is.")
	p.line("x = "+p.cast+"[%s]",
		fmt.Sprintf(p.cast, "mask", ops.Bool), ops.Float32, commas(inImageOrder(p, "None", "None", ":", ":")...))
	p.paddedMax("0", true)
	p.line("y = "+p.cast, "y["+commas(inImageOrder(p, "0", "0", ":", ":")...)+"]", p.dtype)
	return nil
}
