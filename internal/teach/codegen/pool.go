package codegen

import (
	"errors"
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register("max_pool", maxPool)
	register("max_pool2d", maxPool)
	register("avg_pool", avgPool)
	register("avg_pool2d", avgPool)
	register("mask_propagate", maskPropagate)
}

// overhang is how far the last window reaches past the input and some padding.
func (p *script) overhang(padding []int) (cells []int) {
	for axis, a := range p.Axes {
		cells = append(cells, max(a.Reach()-padding[axis], 0))
	}
	return cells
}

// reach is the padding under the windows, which ceil mode can make more or less than the case's.
func (p *script) reach() [][2]int { return p.border(p.before, p.overhang(p.zeros())) }

// ownPadding returns the arguments by which the framework's pools pad as the
// case does, if there are any.
func (p *script) ownPadding() (arguments string, ok bool) {
	switch ceil := p.setting("ceil_mode") == "true"; {
	case p.torch:
		arguments = keyword("padding", perAxis(p.before), 0)
		if ceil {
			arguments += ", ceil_mode=True"
		}
		return arguments, !p.some(func(a window.Axis) bool { return a.Before != a.After || a.Before > a.Taps/2 })
	case p.setting("padding") == ops.SameUpper.String():
		return `, padding="SAME"`, !ceil
	}
	return `, padding="VALID"`, firstPadded(p.reach()) < 0
}

// pool calls the framework's max or avg pool on x.
func (p *script) pool(kind, arguments string) {
	p.line(p.either("y = F.%s(x, %s, stride=%s%s)", "y = tf.nn.%s(x, %s, strides=%s%s)"), p.call(kind+"_pool%s"),
		perAxis(p.Taps()), perAxis(p.stride), arguments)
}

// paddedMax pads x with a value that never wins, and takes each window's maximum.
// own says that the framework's pool takes x and the dilation.
func (p *script) paddedMax(lowest string, own bool) {
	p.padConstant("x", p.reach(), lowest)
	if own {
		p.pool("max", p.either(keyword("dilation", perAxis(p.dilation), 1), `, padding="VALID"`))
		return
	}
	p.defineTaps("pool")
	p.line("y = reduce(%s.maximum, taps(x))", p.module)
}

func maxPool(p *script) error {
	p.toFramework()
	widen := p.torch && p.setting("layout") == ops.NHWC.String() && p.dtype.Size() < 4 && len(p.Axes) == 2
	if widen {
		p.update("x", p.cast+"  # with channels last, the type must also hold an index", ops.Int32)
	}
	// TensorFlow's pool can drop a NaN, and starts from the least finite float.
	special := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
	own := p.dtype == ops.Float32 && !holds(p.Inputs[0], special) && !p.dilated()
	if p.torch {
		own = p.dtype.IsFloat() || len(p.Axes) == 2
	}
	padding, ok := p.ownPadding()
	switch lowest, _ := p.dtype.Range(); {
	case ok && own:
		p.pool("max", padding+keyword("dilation", perAxis(p.dilation), 1))
	case p.backward && holds(p.Inputs[0], func(v float64) bool { return math.IsInf(v, -1) }):
		return errors.New("PyTorch must first pad this with −∞, which could win a tie with the input's −∞; take the Go code")
	case p.dtype.IsFloat():
		p.paddedMax("-math.inf", own)
	default:
		p.paddedMax(fmt.Sprint(lowest), own)
	}
	p.clampOutput(!p.dtype.IsFloat())
	if widen {
		p.update("y", p.cast, p.dtype)
	}
	p.fromFramework()
	return nil
}

func avgPool(p *script) error {
	if err := p.refuseCodes("average", "average floats"); err != nil {
		return err
	}
	p.toFramework()
	padding, ok := p.ownPadding()
	padded, includePad := firstPadded(p.border(p.before, p.after)) >= 0, p.setting("count_include_pad") == "true"
	if p.torch && padded && !includePad {
		padding += ", count_include_pad=False"
	}
	// PyTorch's average over three axes refuses a window that is longer than the input.
	ok = ok && (!p.torch || len(p.Axes) < 3 || !p.some(func(a window.Axis) bool { return a.Taps > a.In }))
	if ok && !p.dilated() && (p.torch || p.dtype == ops.Float32 && (!padded || !includePad)) {
		p.pool("avg", padding)
	} else {
		p.defineTaps("pool")
		p.line("counted = %s.ones_like(x)", p.module)
		uncounted := p.reach()
		if includePad {
			p.padConstant("counted", p.border(p.before, p.after), "1")
			uncounted = p.border(p.zeros(), p.overhang(p.after))
		}
		p.padConstant("counted", uncounted, "0")
		p.padConstant("x", p.reach(), "0")
		p.line("y = sum(taps(x)) / sum(taps(counted))")
	}
	p.clampOutput(false)
	p.fromFramework()
	return nil
}

func maskPropagate(p *script) error {
	p.line("# An output is live if the largest of its taps is.")
	p.line("x = "+p.cast+"[%s]",
		fmt.Sprintf(p.cast, "mask", ops.Bool), ops.Float32, commas(inImageOrder(p, "None", "None", ":", ":")...))
	p.paddedMax("0", p.torch || !p.dilated())
	p.line("y = "+p.cast, "y["+commas(inImageOrder(p, "0", "0", ":", ":")...)+"]", p.dtype)
	return nil
}
