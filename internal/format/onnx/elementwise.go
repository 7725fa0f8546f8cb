package onnx

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

// direct is the rule of an operator that is one mode.
func direct(mode ops.ElemwiseMode) rule {
	return func(c *call) value { return elemwise(mode, c.operands()...) }
}

// dyadic is the rule of a formula of two operands that broadcast.
func dyadic(formula func(a, b value) value) rule {
	return func(c *call) value { return formula(c.in[0], c.second()) }
}

func variadic(mode ops.ElemwiseMode) rule {
	return func(c *call) value {
		return lower.Nest(c.operands(), func(operands ...value) value { return elemwise(mode, operands...) })
	}
}

func mean(c *call) value {
	if len(c.in) <= lower.MostOperands {
		return elemwise(ops.Mean, c.operands()...)
	}
	return div(variadic(ops.Add)(c), like(c.in[0], float64(len(c.in))))
}

// power has the type of its base, whatever that of the exponent.
func power(base, exponent value) value {
	within := base.DType
	if !within.IsFloat() && exponent.DType.IsFloat() {
		within = ops.Float64
	}
	return convert(elemwise(ops.Pow, convert(base, within), convert(exponent, within)), base.DType)
}

func modulo(c *call) value {
	if c.flag("fmod") {
		return elemwise(ops.Rem, c.operands()...)
	}
	return elemwise(ops.Mod, c.operands()...)
}

// curve applies a mode that has an α and a β.
func curve(mode ops.ElemwiseMode, x value, alpha, beta float64) value {
	return apply(&ops.Elemwise{Mode: mode, Alpha: float32(alpha), Beta: float32(beta)}, x)
}

func leakyRelu(c *call) value { return curve(ops.LeakyReLU, c.in[0], c.float("alpha", 0.01), 0) }
func elu(c *call) value       { return curve(ops.ELU, c.in[0], c.float("alpha", 1), 0) }
func celu(c *call) value      { return curve(ops.CELU, c.in[0], c.float("alpha", 1), 0) }

func hardSigmoid(c *call) value {
	return curve(ops.HardSigmoid, c.in[0], c.float("alpha", 0.2), c.float("beta", 0.5))
}

func selu(c *call) value {
	alpha, gamma := 1.6732632423543772, 1.0507009873554805
	if c.opset < 6 {
		alpha, gamma = 1.6732, 1.0507
	}
	alpha, gamma = c.float("alpha", alpha), c.float("gamma", gamma)
	if gamma == 0 { // To the mode, a β of 0 means 1.
		return times(c.in[0], 0)
	}
	return curve(ops.ELU, c.in[0], alpha, gamma)
}

func gelu(c *call) value {
	modes := map[string]ops.ElemwiseMode{"none": ops.GELU, "tanh": ops.GELUTanh}
	return elemwise(choose(c, "approximate", "none", modes), c.in[0])
}

// biased is the rule of a mode that may add a bias first.
func biased(mode ops.ElemwiseMode) rule {
	return func(c *call) value { return elemwise(mode, plus(c.in[0], c.optional(1))) }
}

// swish is x · sigmoid(α·x).
func swish(usualAlpha float64) rule {
	return func(c *call) value {
		x, alpha := c.in[0], c.float("alpha", usualAlpha)
		if alpha == 1 {
			return elemwise(ops.SiLU, x)
		}
		return mul(x, elemwise(ops.Sigmoid, times(x, alpha)))
	}
}

func softsign(c *call) value {
	x := c.in[0]
	return div(x, add(elemwise(ops.Abs, x), like(x, 1)))
}

func thresholdedRelu(c *call) value {
	x := c.in[0]
	return elemwise(ops.Where, elemwise(ops.Less, like(x, c.float("alpha", 1)), x), x, like(x, 0))
}

func shrink(c *call) value {
	x := c.in[0]
	beyond := elemwise(ops.Less, like(x, c.float("lambd", 0.5)), elemwise(ops.Abs, x))
	return elemwise(ops.Where, beyond, sub(x, times(elemwise(ops.Sign, x), c.float("bias", 0))), like(x, 0))
}

func prelu(c *call) value {
	x, slope := c.in[0], c.input(1)
	// Before operator set 7 there was one slope for each channel.
	if c.opset < 7 && len(x.Shape) > 1 && len(slope.Shape) == 1 && slope.Shape[0] == x.Shape[1] {
		slope = along(slope, 1, len(x.Shape))
	}
	return elemwise(ops.PReLU, x, slope)
}

// bound returns one of a Clip's, or nil.
func (c *call) bound(name string, i int) value {
	if c.has(name) {
		return like(c.in[0], c.float(name, 0))
	}
	v := c.optional(i)
	if v == nil || isEmpty(v) {
		return nil
	}
	if v.Shape.Len() != 1 {
		return c.fail("has a bound of shape %v; it must be one number", v.Shape)
	}
	return view(v)
}

func clip(c *call) value { return c.clipped(c.in[0], c.bound("min", 1), c.bound("max", 2)) }

// clipped keeps x between two bounds, each of which may be nil.
func (c *call) clipped(x, lo, hi value) value {
	is := func(bound value, number float64) bool {
		return bound != nil && bound.IsConstant() && bound.DType == x.DType && c.number(bound) == number
	}
	switch {
	case lo == nil && hi == nil:
		return x
	case is(lo, 0) && is(hi, 6):
		return elemwise(ops.ReLU6, x)
	case is(lo, 0) && (hi == nil || is(hi, math.Inf(1))):
		return elemwise(ops.ReLU, x)
	case hi == nil:
		return elemwise(ops.Max, x, lo)
	case lo == nil:
		return elemwise(ops.Min, x, hi)
	}
	return elemwise(ops.Clip, x, lo, hi)
}

func dropout(c *call) value {
	c.ignore("ratio", "seed", "is_test")
	x, mask := c.in[0], ops.Bool
	if training := c.optional(2); training != nil && c.number(training) != 0 {
		if c.optional(1) == nil || c.number(c.in[1]) != 0 {
			return c.fail("is in training mode, and so drops cells at random")
		}
	}
	if c.opset < 10 {
		mask = x.DType
	}
	c.others = []value{c.filled(x.Shape, graph.Scalar(mask, 1))}
	return x
}

func cast(c *call) value {
	c.need("to", 0)
	if name := c.attributes["to"].text; name != "" {
		return c.fail("casts to %q, which is no type of ONNX's", name)
	}
	return c.castTo(element(c.integer("to", 0)))
}

func castLike(c *call) value { return c.castTo(c.typeOf(c.input(1))) }

// typeOf returns a value's type in the file.
func (c *call) typeOf(v value) element {
	if e, ok := c.widened[v]; ok {
		return e
	}
	return plainElements[v.DType]
}

func (c *call) castTo(to element) value {
	c.ignore("saturate", "round_mode") // They are about 8-bit floats.
	x := c.in[0]
	c.element = to
	switch _, known := encodings[to]; {
	case to == c.typeOf(x):
		return x
	case !known:
		return c.fail("casts to %v, for which there is no dtype", to)
	case isEmpty(x):
		return empty(ops.Spec{DType: to.dtype(), Shape: x.Shape})
	case to == bfloatElement || to.isNarrowInteger():
		return c.cellByCell(to, "casts to %v, whose rounding is not computed", to)
	case to != float16Element && to.dtype() == x.DType:
		return x.View(x.Shape, ops.Quantization{})
	}
	return apply(&ops.Cast{To: to.dtype(), Half: to == float16Element}, x)
}

// cellByCell fails a call whose output has the shape of its first input, and the same fields.
func (c *call) cellByCell(e element, format string, args ...any) value {
	if shape := c.in[0].Shape; isStatic(shape) && !slices.ContainsFunc(c.in[1:], c.varies) {
		c.pointwise = &info{element: e, shape: shape}
	}
	return c.fail(format, args...)
}

func uncomputed(c *call) value {
	return c.cellByCell(c.typeOf(c.in[0]), "has no operator here that computes it")
}

func isInfinite(c *call) value {
	x := c.in[0]
	found := elemwise(ops.Less, x, x) // false, in the shape of x
	for sign, name := range []string{"detect_negative", "detect_positive"} {
		if c.integer(name, 1) != 0 {
			found = or(found, elemwise(ops.Equal, x, like(x, math.Inf(sign-1))))
		}
	}
	return found
}

func and(a, b value) value { return elemwise(ops.Where, a, b, graph.Scalar(ops.Bool, 0)) }
func or(a, b value) value  { return elemwise(ops.Where, a, graph.Scalar(ops.Bool, 1), b) }
func xor(a, b value) value { return not(elemwise(ops.Equal, a, b)) }

func comparison(mode ops.ElemwiseMode) rule {
	return dyadic(func(a, b value) value { return elemwise(mode, a, b) })
}

func reversedComparison(mode ops.ElemwiseMode) rule {
	return dyadic(func(a, b value) value { return elemwise(mode, b, a) })
}
