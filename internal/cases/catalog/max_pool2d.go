package catalog

import (
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "max_pool2d", Summary: "Take the largest value of each window",
		Traits:  Windowed | Pooling | Expected | Differentiable,
		Tensors: []string{"input"},
		Causes:  poolCauses + " pad_value",
		Usage:   "--input 8x8 --window 2 --stride 2",
		Aims:    append([]string{"dtype=int8,uint8 layout=nhwc channels=4,8,12,32,36,68 size=1..12"}, poolAims...),
		Layers:  poolLayers,
		recipe:  func() recipe { return &pool{images: newImages(param.Through(ops.Int64))} },
		example: poolExample, values: poolValues,
	})
}
