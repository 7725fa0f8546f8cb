package catalog

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "reduce", Summary: "Combine the cells along some axes into one: their sum, mean, maximum and so on",
		Tensors: []string{"input"},
		Causes:  "pool_kind axis quantization rounding pitch",
		Usage:   "--input 2x3x4 --mode mean --axes 1,2 --keep-dims",
		Aims: []string{
			"dtype=float32 mode=mean,max,min,l2,argmax,argmin last=false axes=[0],[1] shape=9x12,3x21,5x150,290x3",
			"dtype=uint8,int8 mode=mean,max,argmax last=false rounding=double axes=[0],[1] shape=9x12,3x21,5x150,290x3",
		},
		Layers: []string{
			"dtype=float32,int8 mode=mean,max axes=[1,2] shape=1x112x112x32,1x7x7x1280",
			"dtype=float32 mode=mean,max axes=[3] shape=1x56x56x64", "dtype=float32 mode=argmax axes=[3] shape=1x129x129x21",
		},
		Mixes: reduceMixes,
		recipe: simple[ops.Reduce]{
			ranks: anyRank, dtypes: slices.Concat(floatTypes, movedTypes), codes: eightBitTypes,
			params: reduceParams, fit: fitReduce,
		}.recipe,
		example:   []Setting{{"mode", "mean"}, {"axes", "1"}, {"keep_dims", "true"}},
		values:    map[string][]float64{"input": {1, 2, 3, 6, 0, 8, 0, 0, 5, -3, 5, -2}},
		dependent: "input_scale input_zero_point output_scale output_zero_point rounding",
		work:      func(c ops.Case) float64 { return float64(c.Inputs[0].Spec().Shape.Len()) },
	})
}

func reduceParams(op *ops.Reduce, x ops.Spec) []param.Param {
	positions := op.Mode >= ops.ReduceArgMax
	params := []param.Param{
		param.Enum("mode", &op.Mode, param.Through(ops.ReduceArgMin), nil, "how the cells are combined"),
		param.Axes("axes", &op.Axes, len(x.Shape), "along which they are; all unless given").EmptyMeans("all"),
		param.Bool("keep_dims", &op.KeepDims, 2, "keep each of the axes, with length 1"),
		param.Bool("last", &op.Last, 3, "of equal extremes, give the position of the last").IdleUnless(positions),
	}
	for _, p := range requantizationParams(&op.Requantization, x) {
		params = append(params, p.IdleUnless(!p.Idle && !positions))
	}
	return params
}

func fitReduce(op *ops.Reduce, x ops.Spec) {
	extreme := op.Mode == ops.ReduceMax || op.Mode == ops.ReduceMin
	if op.Mode >= ops.ReduceArgMax || extreme && op.OutputScale == 0 {
		op.Requantization = ops.Requantization{}
		return
	}
	fitRequantization(&op.Requantization, x)
	fitRounding(op, &op.Requantization, x)
}

// fitRounding mends settings that TFLite's rounding does not take: by keeping the input's codes, or else by ONNX's.
func fitRounding(op ops.Operator, r *ops.Requantization, x ops.Spec) {
	chosen := *r
	kept := ops.Requantization{OutputScale: x.Quantization.ScaleOf(0), OutputZeroPoint: x.Quantization.ZeroPointOf(0)}
	floats := chosen
	floats.Rounding = ops.RoundFloat
	for _, *r = range []ops.Requantization{chosen, kept, floats} {
		if _, err := op.Output(x); err == nil || chosen.OutputScale == 0 {
			return
		}
	}
	*r = chosen
}

func reduceMixes(c ops.Case) (axes []int) {
	op, shape := c.Op.(*ops.Reduce), c.Inputs[0].Spec().Shape
	for axis := range shape {
		reduced := len(op.Axes) == 0 || slices.Contains(op.Axes, axis) || slices.Contains(op.Axes, axis-len(shape))
		if reduced && op.KeepDims {
			axes = append(axes, axis)
		}
	}
	return axes
}
