package catalog

import (
	"math/rand/v2"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "gather", Summary: "Pick positions along an axis, by a tensor of indices",
		Traits:  Moving,
		Tensors: []string{"input", "indices"},
		Causes:  "axis",
		Usage:   "--input 3x4 --indices [2,0,2] --axis 1",
		Layers:  []string{"shape=4000x128 axis=0 indices_shape=4x64", "shape=1x28x28x116 axis=3 indices_shape=58"},
		recipe: simple[ops.Gather]{
			ranks: [2]int{1, 6}, dtypes: movedTypes, params: gatherParams,
			further: []further[ops.Gather]{{
				name: "indices", role: Index, own: ops.Spec{DType: ops.Int64, Shape: ops.Shape{3}}, dims: indexDims,
				spec:      func(_ *ops.Gather, _, own ops.Spec) ops.Spec { return own },
				positions: func(op *ops.Gather, x ops.Spec) int { return lengthOf(op.Axis, x.Shape) },
			}},
		}.recipe,
		example: []Setting{{"axis", "1"}},
		values:  map[string][]float64{"input": countedInput["input"], "indices": {2, 0, 2}},
	})
}

func gatherParams(op *ops.Gather, x ops.Spec) []param.Param {
	return []param.Param{param.Axis("axis", &op.Axis, len(x.Shape), "into which the indices point")}
}

func indexDims(_ *ops.Gather, _ ops.Spec, own *ops.Spec) []param.Param {
	shape := param.Shape("indices_shape", &own.Shape, 0, 3, "lengths of the indices").AsLength()
	simpler := shape.Simpler
	shape.Simpler = func() []string {
		if len(own.Shape) == 0 {
			return nil
		}
		return slices.Insert(simpler(), 0, own.Shape[1:].String())
	}
	return []param.Param{
		shape.Drawn(func(r *rand.Rand) string {
			return param.Pick(r, nil, ops.Shape{1 + r.IntN(4)}, ops.Shape{1 + r.IntN(20)}, ops.Shape{2, 1 + r.IntN(4)},
				ops.Shape{1 + r.IntN(3), 1, 2}).String()
		}),
		typeParam("indices_dtype", &own.DType, []ops.DType{ops.Int64, ops.Int32}, "type of the indices"),
	}
}
