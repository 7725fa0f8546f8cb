package catalog

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

var eightBitTypes = []ops.DType{ops.Uint8, ops.Int8}

// requantizationParams are output_scale, output_zero_point and rounding, for an operator
// on floats that also takes codes. x is its first input. They are idle unless that has 8 bits.
func requantizationParams(r *ops.Requantization, x ops.Spec) []param.Param {
	lo, hi := codeRange(x.DType)
	return []param.Param{
		param.Scale("output_scale", &r.OutputScale, "scale of the output, if the input is 8-bit codes").
			Drawn(func(rng *rand.Rand) string {
				factor := param.Pick(rng, 1, param.DrawScale(rng, -1), param.DrawScale(rng, rng.IntN(7)-3))
				return fmt.Sprint(cmp.Or(x.Quantization.ScaleOf(0), 1) * factor)
			}).
			Then(func() {
				if r.OutputScale == 0 {
					*r = ops.Requantization{}
				}
			}).IdleUnless(slices.Contains(eightBitTypes, x.DType)),
		param.Int("output_zero_point", &r.OutputZeroPoint, param.Range{Least: -128}, "the output code that stands for 0").
			Drawn(func(rng *rand.Rand) string { return strconv.Itoa(param.DrawZeroPoint(rng, lo, hi)) }).
			IdleUnless(r.OutputScale != 0),
		roundingParam(&r.Rounding).IdleUnless(r.OutputScale != 0),
	}
}

func roundingParam(v *ops.Rounding) param.Param {
	return param.Enum("rounding", v, []ops.Rounding{ops.RoundDouble, ops.RoundFloat}, nil,
		"whose arithmetic makes the codes: double is TFLite's, and float ONNX's")
}

// fitRequantization gives codes an output scale that suits them, and takes it from anything else.
func fitRequantization(r *ops.Requantization, x ops.Spec) {
	if !slices.Contains(eightBitTypes, x.DType) || len(x.Quantization.Scale) == 0 {
		*r = ops.Requantization{}
		return
	}
	if r.OutputScale == 0 {
		r.OutputScale, r.OutputZeroPoint = x.Quantization.ScaleOf(0), x.Quantization.ZeroPointOf(0)
	}
	r.OutputZeroPoint = nearestCode(r.OutputZeroPoint, x.DType)
}

func nearestCode(code int32, dtype ops.DType) int32 {
	lo, hi := dtype.Range()
	return int32(min(max(int64(code), lo), hi))
}

// exampleCodes is the quantization that an input gets when it turns from numbers into codes.
func exampleCodes() ops.Quantization {
	return ops.Quantization{Scale: []float32{0.5}, ZeroPoint: []int32{3}}
}
