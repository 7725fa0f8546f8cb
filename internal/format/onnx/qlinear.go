package onnx

import (
	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

// The operators that take codes and give codes. Each tensor is followed by its scale and zero point.

// codes returns the i-th input, labelled by the next two.
func (c *call) codes(i int) value { return c.labelled(c.input(i), c.input(i+1), c.optional(i+2)) }

// requantization reads the output's scale, which is the i-th input, and its zero point.
func (c *call) requantization(i int) ops.Requantization {
	r := ops.Requantization{OutputScale: float32(c.number(c.input(i))), Rounding: ops.RoundFloat}
	if zero := c.optional(i + 1); zero != nil {
		r.OutputZeroPoint = int32(c.number(zero))
	}
	if !(r.OutputScale > 0) {
		c.fail("has the output scale %v; it must be positive", r.OutputScale)
	}
	return r
}

// recode gives codes a type, a scale and a zero point, unless they have them.
func recode(x value, to ops.DType, scale float32, zero int32) value {
	q := ops.Quantization{Scale: []float32{scale}, ZeroPoint: []int32{zero}}
	if x.DType == to && x.Quantization.ScaleOf(0) == scale && x.Quantization.ZeroPointOf(0) == zero {
		return x
	}
	return apply(&ops.Quantize{To: to, Quantization: q, Rounding: ops.RoundFloat}, x)
}

// codesLike returns the i-th input as codes of a zero point's type, since an operator's output has the type
// of its input. Between int8 and uint8 that is exact.
func (c *call) codesLike(i int, zero value) value {
	x := c.codes(i)
	if zero == nil || zero.DType == x.DType {
		return x
	}
	from, _ := x.DType.Range()
	to, _ := zero.DType.Range()
	return recode(x, zero.DType, x.Quantization.ScaleOf(0), x.Quantization.ZeroPointOf(0)+int32(to-from))
}

// channelsFirst applies a function to images whose channels may come last.
func (c *call) channelsFirst(x value, f func(x value) value) value {
	last := len(x.Shape) - 1
	if !c.flag("channels_last") || last < 2 {
		return plain(f(x))
	}
	y := f(permute(x, append([]int{0, last}, dims.Span(1, last)...)...))
	return permute(plain(y), append(append([]int{0}, dims.Span(2, last+1)...), 1)...)
}

func qlinearConv(c *call) value {
	return c.channelsFirst(c.codesLike(0, c.optional(7)), func(x value) value {
		op := c.convolution(x, c.input(3))
		op.Requantization = c.requantization(6)
		return weigh(op, x, c.codes(3), c.optional(8))
	})
}

func qlinearMatMul(c *call) value {
	op := &ops.MatMul{Requantization: c.requantization(6)}
	return plain(lower.MatMul(op, c.codesLike(0, c.optional(7)), c.codes(3), nil))
}

// qgemm gives floats unless it has an output scale. Its term is in units of α times both scales.
func qgemm(c *call) value {
	a, term := c.codesLike(0, c.optional(8)), c.optional(6)
	scale := times(c.input(4), c.float("alpha", 1))
	b := c.labelled(c.input(3), scale, c.optional(5))
	op := c.transposed(a, b)
	sums := lower.MatMul(op, a, b, nil)
	bias := c.asBias(term, sums)
	switch {
	case term == nil || bias != nil:
		if c.optional(7) != nil {
			op.Requantization = c.requantization(7)
			return plain(lower.MatMul(op, a, b, bias))
		}
		sums = lower.MatMul(op, a, b, bias)
	default:
		sums = add(sums, term)
	}
	y := apply(&ops.Dequantize{Axis: 1}, c.labelled(sums, mul(c.input(1), scale), nil))
	if c.optional(7) == nil {
		return y
	}
	r := c.requantization(7)
	return plain(recode(y, a.DType, r.OutputScale, r.OutputZeroPoint))
}

// qlinear is the rule of a mode on codes.
func qlinear(mode ops.ElemwiseMode) rule {
	return func(c *call) value {
		op, operands := &ops.Elemwise{Mode: mode}, []value{c.codes(0)}
		switch mode {
		case ops.Add, ops.Mul:
			operands = append(operands, c.codes(3))
		case ops.LeakyReLU:
			op.Alpha = float32(c.float("alpha", 0.01))
		}
		op.Requantization = c.requantization(3 * len(operands))
		return plain(apply(op, operands...))
	}
}

func qlinearAveragePool(global bool) rule {
	return func(c *call) value {
		return c.channelsFirst(c.codes(0), func(x value) value {
			op := c.pooling(x, global)
			op.Requantization = c.requantization(3)
			return apply(op, x)
		})
	}
}

func qlinearReduceMean(c *call) value {
	op := c.reduction(ops.ReduceMean, c.integers("axes"))
	op.Requantization = c.requantization(3)
	return plain(apply(op, c.codes(0)))
}

func qlinearSoftmax(c *call) value {
	opset := c.integer("opset", 13)
	if !c.has("axis") {
		opset = 13 // The last axis is the default in any set.
	}
	return c.alongLines(c.codes(0), opset, func(x value, axis int) value {
		return plain(apply(&ops.Softmax{Axis: axis, Requantization: c.requantization(3)}, x))
	})
}

// recoded returns the i-th input in the output's scale, still labelled.
func (c *call) recoded(i int, r ops.Requantization) value {
	x := c.codes(i)
	return recode(x, x.DType, r.OutputScale, r.OutputZeroPoint)
}

func qlinearConcat(c *call) value {
	c.need("axis", 0)
	r := c.requantization(0)
	parts := []value{c.recoded(2, r)}
	for i := 5; i < len(c.in); i += 3 {
		parts = append(parts, c.recoded(i, r))
	}
	return plain(c.join(parts))
}

func qlinearWhere(c *call) value {
	r := c.requantization(7)
	return elemwise(ops.Where, c.in[0], plain(c.recoded(1, r)), plain(c.recoded(4, r)))
}
