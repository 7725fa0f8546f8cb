package catalog

import (
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "max_pool2d", Summary: "Take the largest value of each window",
		Traits:  Windowed | Pooling | Expected,
		Tensors: []string{"input"},
		Causes:  poolCauses + " pad_value",
		Usage:   "--input 8x8 --window 2 --stride 2",
		Aims:    poolAims,
		Layers:  poolLayers,
		recipe:  func() recipe { return &pool{images: newImages(param.Through(ops.Int64))} },
		example: poolExample, values: poolValues,
	})
}
