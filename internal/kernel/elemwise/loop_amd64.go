//go:build amd64 && !purego

package elemwise

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	float32Loops.declare(kernel.AVX2, 8, routines{
		ops.Add: addAVX2, ops.Sub: subAVX2, ops.Mul: mulAVX2, ops.Div: divAVX2, ops.Min: minAVX2, ops.Max: maxAVX2,
		ops.PReLU: preluAVX2, ops.FMA3: fma3AVX2, ops.FMA4: fma4AVX2, ops.Clip: clipAVX2, ops.Where: whereAVX2,
		ops.Neg: negAVX2, ops.Abs: absAVX2, ops.ReLU: reluAVX2, ops.ReLU6: relu6AVX2,
		ops.Sigmoid: sigmoidAVX2, ops.Tanh: tanhAVX2, ops.Exp: expAVX2, ops.HSwish: hswishAVX2,
	})
	float32Loops.declare(kernel.AVX512, 16, routines{
		ops.Add: addAVX512, ops.Sub: subAVX512, ops.Mul: mulAVX512, ops.Div: divAVX512,
		ops.Min: minAVX512, ops.Max: maxAVX512, ops.PReLU: preluAVX512,
		ops.FMA3: fma3AVX512, ops.FMA4: fma4AVX512, ops.Clip: clipAVX512, ops.Where: whereAVX512,
		ops.Neg: negAVX512, ops.Abs: absAVX512, ops.ReLU: reluAVX512, ops.ReLU6: relu6AVX512,
		ops.Sigmoid: sigmoidAVX512, ops.Tanh: tanhAVX512, ops.Exp: expAVX512, ops.HSwish: hswishAVX512,
	})
}
