package catalog

import (
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "cast", Summary: "Convert numbers to another type",
		Tensors: []string{"input"},
		Usage:   "--input 3x4 --to int32",
		Layers:  []string{"shape=1x224x224x3 dtype=uint8 to=float32", "shape=256x256x3x3 dtype=float32 to=float32 half=true"},
		recipe: simple[ops.Cast]{
			dtypes: allTypes,
			params: func(op *ops.Cast, _ ops.Spec) []param.Param {
				return []param.Param{
					typeParam("to", &op.To, allTypes, "type of the output"),
					param.Bool("half", &op.Half, 2, "round to the nearest float16").IdleUnless(op.To.IsFloat()),
				}
			},
			fit: func(op *ops.Cast, _ ops.Spec) { op.Half = op.Half && op.To.IsFloat() },
		}.recipe,
		example: []Setting{{"to", "int8"}},
		values:  map[string][]float64{"input": {0, 1, 2, -3, 0.5, 1.5, 2.75, -2.75, 99.5, 127, -128, -0.25}},
	})
}
