package catalog

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "softmax", Summary: "Turn each line along an axis into shares that add up to 1",
		Tensors: []string{"input"},
		Causes:  "rounding axis activation quantization pitch",
		Usage:   "--input 3x4 --axis 1",
		Aims:    []string{"dtype=float32 shape=3x37,2x5x19,130,70x3"},
		Layers:  []string{"shape=8x1000 axis=1", "shape=3x197x197 axis=2", "shape=1x21x64x64 axis=1"},
		Mixes:   func(c ops.Case) []int { return []int{softmaxAxis(c)} },
		recipe: simple[ops.Softmax]{
			defaults: ops.Softmax{Axis: -1},
			dtypes:   slices.Concat(floatTypes, floatTypes, eightBitTypes), codes: eightBitTypes,
			params: softmaxParams, fit: fitSoftmax,
		}.recipe,
		values:    map[string][]float64{"input": {1, 2, 3, 4, 0, 0, 0, 0, 5, 0, 5, -2}},
		dependent: "input_scale input_zero_point output_scale output_zero_point rounding",
	})
}

func softmaxParams(op *ops.Softmax, x ops.Spec) []param.Param {
	beta := cmp.Or(op.Beta, 1)
	return append([]param.Param{
		param.Axis("axis", &op.Axis, len(x.Shape), "along which the shares add up; -1 is the last"),
		param.Bool("log", &op.Log, 3, "give the logarithm of each share"),
		param.Float32("beta", &beta, []float32{1, 0.5, 2, 0.3}, "factor by which the input is first multiplied").
			Drawn(func(rng *rand.Rand) string { return param.Pick(rng, "1", "1", "1", "0.5", "2", "0.3") }).
			Then(func() { op.Beta = beta }),
	}, requantizationParams(&op.Requantization, x)...)
}

// fitSoftmax gives codes TFLite's output, unless the rounding takes any and they have one.
func fitSoftmax(op *ops.Softmax, x ops.Spec) {
	chosen := op.OutputScale != 0 && op.Rounding == ops.RoundFloat
	fitRequantization(&op.Requantization, x)
	if _, err := op.Output(x); op.OutputScale == 0 || chosen || err == nil {
		return
	}
	lo, hi := codeRange(x.DType)
	op.OutputScale, op.OutputZeroPoint = 1.0/256, int32(lo)
	if op.Log {
		op.OutputScale, op.OutputZeroPoint = 1.0/16, int32(hi)
	}
}

func softmaxAxis(c ops.Case) int {
	rank := len(c.Inputs[0].Spec().Shape)
	return dims.Resolve(c.Op.(*ops.Softmax).Axis, rank)
}
