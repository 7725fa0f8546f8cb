package catalog

import (
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "dequantize", Summary: "Turn integer codes into the real numbers that they stand for",
		Tensors: []string{"input"},
		Causes:  "quantization axis",
		Usage:   "--input 3x4 --dtype int8 --input-scale 0.5 --input-zero-point 3",
		Aims:    []string{"dtype=int8,uint8 shape=3x70,200,2x3x131 axis=0"},
		Layers:  []string{"shape=256x256x3x3 axis=0", "shape=1x3x3x960 axis=3", "shape=512x1000 axis=1"},
		recipe: simple[ops.Dequantize]{
			dtypes: codeTypes, codes: codeTypes, codeAxis: func(op *ops.Dequantize) int { return op.Axis },
			params: func(op *ops.Dequantize, x ops.Spec) []param.Param {
				return []param.Param{
					param.Axis("axis", &op.Axis, len(x.Shape), "along which each index has its own scale, if there are several"),
				}
			},
		}.recipe,
		values: map[string][]float64{"input": {3, 4, 5, 1, 0, -3, 10, 23, 127, 100, -100, -128}},
	})
}
