package onnx

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// In ONNX a scale belongs to the use of a tensor. So a node gets its quantization through a
// view of its input, and another view takes that of its result off again.

func plain(codes value) value { return view(codes, codes.Shape...) }

// quantization reads constant scales and zero points. Either may be nil.
func (c *call) quantization(scale, zero value) ops.Quantization {
	return ops.Quantization{
		Scale:     listOf(c.settings(scale), func(t ops.AnyTensor, i int) float32 { return float32(t.Float(i)) }),
		ZeroPoint: listOf(c.settings(zero), func(t ops.AnyTensor, i int) int32 { return int32(t.Int(i)) }),
	}
}

// labelled returns codes with a scale and a zero point. Either may be nil.
func (c *call) labelled(codes, scale, zero value) value {
	if zero != nil && zero.DType != codes.DType {
		c.fail("has %v codes, but a %v zero point", codes.DType, zero.DType)
	}
	return codes.View(codes.Shape, c.quantization(scale, zero))
}

// scaling is the scale and the zero point of a QuantizeLinear or a DequantizeLinear.
type scaling struct {
	scale, zero value // The zero point may be nil.
	axis, block int
}

func (c *call) scaling() scaling {
	x, s := c.in[0], scaling{scale: c.input(1), zero: c.optional(2), block: c.integer("block_size", 0)}
	c.ignore("axis")
	count := s.scale.Shape.Len()
	if count != 1 || s.block != 0 {
		s.axis = c.axis(x, 1)
	}
	switch {
	case s.zero != nil && s.zero.Shape.Len() != count:
		c.fail("has %d zero points for %d scales", s.zero.Shape.Len(), count)
	case s.block < 0 || s.block > 0 && len(s.scale.Shape) != len(x.Shape):
		c.fail("has block_size %d, with scales of shape %v for the input %v", s.block, s.scale.Shape, x.Shape)
	case s.block == 0 && count != 1 && count != at(x.Shape, s.axis):
		c.fail("has %d scales; it needs one, or one for each index of axis %d of %v", count, s.axis, x.Shape)
	}
	return s
}

// isLabel reports whether a Quantization can say it. Otherwise it takes arithmetic.
func (c *call) isLabel(s scaling) bool {
	unusable := func(scale float64) bool { return !(scale > 0) || math.IsInf(scale, 0) }
	return s.block == 0 && s.scale.IsConstant() && isFixed(s.zero) &&
		!slices.ContainsFunc(c.floatsOf(s.scale), unusable)
}

// spread lays out a scale or a zero point so that it broadcasts with the first input. Nil stays nil.
func (c *call) spread(s scaling, v value, dtype ops.DType) value {
	switch x := c.in[0]; {
	case v == nil:
		return nil
	case v.Shape.Len() == 1:
		return view(convert(v, dtype))
	case s.block == 0:
		return along(convert(v, dtype), s.axis, len(x.Shape))
	default:
		n := at(x.Shape, s.axis)
		if at(v.Shape, s.axis) != (n-1)/s.block+1 {
			return c.fail("has scales of shape %v, which do not fit %v in blocks of %d", v.Shape, x.Shape, s.block)
		}
		blocks := c.sequence(n, func(i int) int { return i / s.block })
		return c.stretch(apply(&ops.Gather{Axis: s.axis}, convert(v, dtype), blocks), x.Shape)
	}
}

func quantize(c *call) value {
	c.ignore("saturate") // It is about 8-bit floats.
	x, s := convert(c.in[0], ops.Float32), c.scaling()
	c.element = element(c.integer("output_dtype", 0))
	if s.zero != nil {
		c.element = c.typeOf(s.zero)
	} else if c.element == 0 {
		c.element = uint8Element
	}
	if precision := element(c.integer("precision", 0)); precision != 0 && precision != float32Element {
		return c.fail("divides in %v; only float32 is read", precision)
	}
	to := c.element.dtype()
	switch {
	case to < ops.Int8 || to > ops.Int32:
		return c.fail("quantizes to %v, which is not read", c.element)
	case c.element.isNarrowInteger() || !c.isLabel(s):
		return encode(x, c.spread(s, s.scale, ops.Float32), c.spread(s, s.zero, ops.Float32), c.element)
	}
	op := &ops.Quantize{To: to, Quantization: c.quantization(s.scale, s.zero), Axis: s.axis, Rounding: ops.RoundFloat}
	return plain(apply(op, x))
}

// encode quantizes by arithmetic. The zero point is a float, or nil.
func encode(x, scale, zero value, to element) value {
	lo, hi := to.limits()
	return convert(clamp(plus(elemwise(ops.Round, div(x, scale)), zero), float64(lo), float64(hi)), to.dtype())
}

func dequantize(c *call) value {
	x, s := c.in[0], c.scaling()
	c.element = element(c.integer("output_dtype", 0))
	if c.element != 0 && (c.element.dtype() != ops.Float32 || c.element.check("") != nil) {
		return c.fail("dequantizes to %v, which is not read", c.element)
	}
	if c.isLabel(s) {
		return apply(&ops.Dequantize{Axis: s.axis}, c.labelled(x, s.scale, s.zero))
	}
	return mul(convert(centred(x, c.spread(s, s.zero, ops.Int32)), ops.Float32), c.spread(s, s.scale, ops.Float32))
}

// centred returns codes less their zero point, which may be nil, as int32.
func centred(codes, zero value) value {
	if zero == nil {
		return convert(codes, ops.Int32)
	}
	return sub(convert(codes, ops.Int32), convert(zero, ops.Int32))
}

// quantizeByRange spreads the range of x, widened to hold 0, over uint8.
func quantizeByRange(x value) (codes, scale, zero value) {
	lo := elemwise(ops.Min, apply(&ops.Reduce{Mode: ops.ReduceMin}, x), like(x, 0))
	hi := elemwise(ops.Max, apply(&ops.Reduce{Mode: ops.ReduceMax}, x), like(x, 0))
	step := div(sub(hi, lo), like(x, 255))
	scale = elemwise(ops.Where, step, step, like(x, 1))
	offset := elemwise(ops.Round, clamp(div(elemwise(ops.Neg, lo), scale), 0, 255))
	return encode(x, scale, offset, uint8Element), scale, convert(offset, ops.Uint8)
}

func dynamicQuantize(c *call) value {
	codes, scale, zero := quantizeByRange(c.in[0])
	c.others = []value{scale, zero}
	return codes
}

var quantRoundings = map[string]ops.ElemwiseMode{
	"ROUND": ops.Round, "HALF_EVEN": ops.Round, "CEIL": ops.Ceil, "FLOOR": ops.Floor,
}

// quant is QONNX's. It rounds floats to those that codes of some bits stand for.
func quant(c *call) value {
	x, scale, zero, bits := c.in[0], c.input(1), c.input(2), c.number(c.input(3))
	signed, narrow := c.integer("signed", 1) != 0, float64(c.integer("narrow", 0))
	rounding := choose(c, "rounding_mode", "ROUND", quantRoundings)
	lo, hi := 0.0, math.Exp2(bits)-1-narrow
	if signed {
		lo, hi = -math.Exp2(bits-1)+narrow, math.Exp2(bits-1)-1
	}
	scale, zero = convert(scale, x.DType), convert(zero, x.DType)
	steps := add(div(x, scale), zero)
	if signed && bits == 1 {
		return mul(sub(polarity(steps), zero), scale)
	}
	return mul(sub(elemwise(rounding, clamp(steps, lo, hi)), zero), scale)
}

// bipolarQuant is QONNX's.
func bipolarQuant(c *call) value { return mul(polarity(c.in[0]), c.input(1)) }

// polarity is 1 from 0 up, and otherwise −1.
func polarity(x value) value {
	return elemwise(ops.Where, elemwise(ops.LessOrEqual, like(x, 0), x), like(x, 1), like(x, -1))
}
