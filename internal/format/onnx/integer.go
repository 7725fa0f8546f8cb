package onnx

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

// The products of codes that give int32 sums. A zero point z of the input that is known only when the
// model runs comes off afterwards, exactly: Σ (x − z)·w = Σ x·w − z·Σ w.

// isFixed reports whether a zero point is left out, or known beforehand.
func isFixed(zero value) bool { return zero == nil || zero.IsConstant() }

func lessZero(sums, zero, weightSums value) value {
	return elemwise(ops.FMA3, view(convert(zero, ops.Int32)), elemwise(ops.Neg, weightSums), sums)
}

func convInteger(c *call) value {
	x, kernel, zero, kernelZero := c.in[0], c.input(1), c.optional(2), c.optional(3)
	op, rank := c.convolution(x, kernel), len(x.Shape)
	if !rawmem.Is8Bit(x.DType) || zero != nil && zero.Shape.Len() != 1 {
		return c.fail("needs 8-bit codes with at most one zero point")
	}
	if isFixed(zero) && isFixed(kernelZero) {
		return weigh(op, c.labelled(x, nil, zero), c.labelled(kernel, nil, kernelZero), nil)
	}
	// Sums of codes are exact in float64.
	weights := convert(kernel, ops.Int32)
	if kernelZero != nil {
		weights = centred(kernel, along(kernelZero, 0, rank))
	}
	if !isFixed(kernelZero) {
		return convert(weigh(op, convert(centred(x, zero), ops.Float64), convert(weights, ops.Float64), nil), ops.Int32)
	}
	sums := weigh(op, x, c.labelled(kernel, nil, kernelZero), nil)
	padded := slices.ContainsFunc(op.Padding, func(pair [2]int) bool { return pair != [2]int{} })
	if op.AutoPad == ops.Explicit && !padded {
		return lessZero(sums, zero, along(over(ops.ReduceSum, weights, dims.Span(1, rank)...), 1, rank))
	}
	// Σ w leaves out the taps on padding: it is the convolution of one plane of ones.
	ungrouped := *op
	ungrouped.Groups = 1
	plane := c.filled(append(dims.Ones(2), spatial(x)...), graph.Scalar(ops.Float64, 1))
	taps := convert(over(ops.ReduceSum, weights, 1), ops.Float64)
	return lessZero(sums, zero, convert(weigh(&ungrouped, plane, taps, nil), ops.Int32))
}

// integerProduct multiplies matrices of codes. A zero point may be nil, one number, or one for each row of a
// or each column of b.
func (c *call) integerProduct(a, b, zeroA, zeroB value) value {
	op, single := &ops.MatMul{}, zeroA == nil || zeroA.Shape.Len() == 1
	switch simple := single && isFixed(zeroB) && (zeroB == nil || len(zeroB.Shape) <= 1); {
	case !rawmem.Is8Bit(a.DType) || !rawmem.Is8Bit(b.DType):
		return c.fail("multiplies %v by %v; it needs 8-bit codes", a.DType, b.DType)
	case simple && isFixed(zeroA):
		return lower.MatMul(op, c.labelled(a, nil, zeroA), c.labelled(b, nil, zeroB), nil)
	case simple && len(b.Shape) == 2:
		columnSums := apply(&ops.Reduce{Axes: []int{0}}, centred(b, zeroB))
		return lessZero(lower.MatMul(op, a, c.labelled(b, nil, zeroB), nil), zeroA, columnSums)
	case !single && len(zeroA.Shape) == 1:
		zeroA = along(zeroA, 0, 2)
	}
	return apply(op, centred(a, zeroA), centred(b, zeroB))
}

func matMulInteger(c *call) value {
	return c.integerProduct(c.in[0], c.input(1), c.optional(2), c.optional(3))
}

func rescaled(sums, scaleA, scaleB, bias value) value {
	return plus(mul(convert(sums, ops.Float32), mul(scaleA, scaleB)), bias)
}

// matMulIntegerToFloat is ONNX Runtime's.
func matMulIntegerToFloat(c *call) value {
	sums := c.integerProduct(c.in[0], c.input(1), c.optional(4), c.optional(5))
	return rescaled(sums, c.input(2), c.input(3), c.optional(6))
}

// dynamicQuantizeMatMul is ONNX Runtime's.
func dynamicQuantizeMatMul(c *call) value {
	codes, scale, zero := quantizeByRange(c.in[0])
	return rescaled(c.integerProduct(codes, c.input(1), zero, c.optional(3)), scale, c.input(2), c.optional(4))
}
