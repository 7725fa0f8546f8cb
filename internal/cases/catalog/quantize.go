package catalog

import (
	"math/rand/v2"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

var codeTypes = []ops.DType{ops.Int8, ops.Uint8, ops.Int16, ops.Int32}

func init() {
	register(&Operator{
		Name: "quantize", Summary: "Turn real numbers into integer codes, or codes into others",
		Tensors: []string{"input"},
		Causes:  "rounding quantization axis",
		Usage:   "--input 3x4 --to int8 --output-scale 0.5 --output-zero-point 3",
		Aims:    []string{"dtype=float32 to=int8,uint8 shape=3x70,200,2x3x131 axis=0"},
		Layers:  []string{"shape=1x224x224x3 dtype=float32,uint8 to=int8 axis=0", "shape=256x256x3x3 dtype=float32 axis=0"},
		recipe: simple[ops.Quantize]{
			defaults: ops.Quantize{To: ops.Int8, Quantization: ops.Quantization{Scale: []float32{1}}},
			dtypes:   slices.Concat([]ops.DType{ops.Float32, ops.Float32, ops.Float32}, codeTypes), codes: codeTypes,
			params: quantizeParams, fit: fitQuantize,
		}.recipe,
		example: []Setting{{"output_scale", "0.5"}, {"output_zero_point", "3"}},
		values:  map[string][]float64{"input": {0, 0.5, 1, -1, 0.2, 0.25, 0.75, -0.25, 10, 62, 70, -70}},
	})
}

func quantizeParams(op *ops.Quantize, x ops.Spec) []param.Param {
	q, channels := &op.Quantization, lengthOf(op.Axis, x.Shape)
	lo, hi := codeRange(ops.Int8)
	if op.To == ops.Uint8 {
		lo, hi = codeRange(ops.Uint8)
	}
	return []param.Param{
		typeParam("to", &op.To, codeTypes, "type of the codes").
			Drawn(func(rng *rand.Rand) string {
				return param.Pick(rng, slices.Concat(eightBitTypes, codeTypes)...).String()
			}),
		param.Axis("axis", &op.Axis, len(x.Shape), "along which each index has its own scale, if there are several"),
		// The axis may be set later, so a list of any length is taken.
		param.Scales("output_scale", &q.Scale, max(channels, 2), "real value of one step of the codes"),
		param.ZeroPoints("output_zero_point", &q.ZeroPoint, channels, lo, hi, "the code that stands for 0"),
		roundingParam(&op.Rounding),
	}
}

func fitQuantize(op *ops.Quantize, x ops.Spec) {
	q, channels := &op.Quantization, lengthOf(op.Axis, x.Shape)
	q.Scale, q.ZeroPoint = perFilter(q.Scale, channels), slices.Clone(perFilter(q.ZeroPoint, channels))
	for i, zero := range q.ZeroPoint {
		q.ZeroPoint[i] = nearestCode(zero, op.To)
	}
}
