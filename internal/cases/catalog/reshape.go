package catalog

import (
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "reshape", Summary: "Give the same elements, in the same order, another shape",
		Traits:  Moving,
		Tensors: []string{"input"},
		Usage:   "--input 3x4 --to 2x6",
		Layers:  []string{"shape=1x512x7x7 to=1x-1", "shape=1x116x28x28 to=1x2x58x28x28"},
		recipe: simple[ops.Reshape]{
			defaults: ops.Reshape{Shape: ops.Shape{-1}}, ranks: anyRank, dtypes: movedTypes, params: reshapeParams,
		}.recipe,
		example: []Setting{{"to", "2x-1"}},
		values:  countedInput,
	})
}

var (
	anyRank = [2]int{0, 8}
	// movedTypes favours the sizes that networks move.
	movedTypes = append(param.Through(ops.Bool), ops.Float32, ops.Float32, ops.Float32, ops.Uint8)
	// countedInput lets a reader see where each cell of a 3x4 input goes.
	countedInput = map[string][]float64{"input": {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}}
)

func reshapeParams(op *ops.Reshape, x ops.Spec) []param.Param {
	to := param.Lengths("to", (*[]int)(&op.Shape), x.Shape.Len(), "lengths of the output; one may be -1, for the rest")
	to.Follows = true
	return []param.Param{to}
}
