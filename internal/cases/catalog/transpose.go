package catalog

import (
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "transpose", Summary: "Reorder the axes of a tensor",
		Traits:  Moving,
		Tensors: []string{"input"},
		Usage:   "--input 2x3x4 --order 2,0,1",
		Aims: []string{
			"dtype=float32,uint8 shape=8x8,19x33,40x16,2x35x50,3x17x67",
			"dtype=float32,uint8 shape=2x70,3x70,4x70,70x2,70x3,70x4,5x2x58,3x33x3 order=none,[0,2,1]",
		},
		Layers: []string{
			"shape=1x3x224x224 order=[0,2,3,1]", "shape=1x160x160x3 order=[0,3,1,2]", "shape=1x56x56x64 order=[0,3,1,2]",
			"shape=1x28x28x2x58 order=[0,1,2,4,3]", "shape=1x3x2x2x90x90 order=[0,1,4,2,5,3]",
		},
		recipe:  simple[ops.Transpose]{ranks: anyRank, dtypes: movedTypes, params: transposeParams}.recipe,
		example: []Setting{{"order", "1,0"}},
		values:  countedInput,
	})
}

func transposeParams(op *ops.Transpose, x ops.Spec) []param.Param {
	const help = "for each axis of the output, that of the input, as in 0,2,3,1; reversed unless given"
	return []param.Param{param.Order("order", &op.Order, len(x.Shape), help)}
}
