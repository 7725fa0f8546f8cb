//go:build amd64 && !purego

package elemwise

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	declareFloat32(kernel.AVX2, 8, map[ops.ElemwiseMode]func(*tile){
		ops.Add: addAVX2, ops.Sub: subAVX2, ops.Mul: mulAVX2, ops.Div: divAVX2, ops.Min: minAVX2, ops.Max: maxAVX2,
		ops.PReLU: preluAVX2, ops.FMA3: fma3AVX2, ops.FMA4: fma4AVX2, ops.Clip: clipAVX2, ops.Where: whereAVX2,
		ops.Neg: negAVX2, ops.Abs: absAVX2, ops.ReLU: reluAVX2, ops.ReLU6: relu6AVX2,
		ops.Sigmoid: sigmoidAVX2, ops.Tanh: tanhAVX2, ops.Exp: expAVX2, ops.HSwish: hswishAVX2,
	})
}
