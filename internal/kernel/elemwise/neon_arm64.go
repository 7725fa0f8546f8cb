//go:build !purego

package elemwise

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	float32Loops.declare(kernel.NEON, 8, routines{
		ops.Add: addNEON, ops.Sub: subNEON, ops.Mul: mulNEON, ops.Div: divNEON, ops.Min: minNEON, ops.Max: maxNEON,
		ops.PReLU: preluNEON, ops.FMA3: fma3NEON, ops.FMA4: fma4NEON, ops.Clip: clipNEON, ops.Where: whereNEON,
		ops.Neg: negNEON, ops.Abs: absNEON, ops.ReLU: reluNEON, ops.ReLU6: relu6NEON,
		ops.Sigmoid: sigmoidNEON, ops.Tanh: tanhNEON, ops.Exp: expNEON, ops.HSwish: hswishNEON,
		ops.LeakyReLU: leakyReLUNEON, ops.HardSigmoid: hardSigmoidNEON, ops.SiLU: siluNEON,
		ops.GELU: geluNEON, ops.GELUTanh: geluTanhNEON,
	})
	clampedLoops.declare(kernel.NEON, 8, routines{ops.Add: addClampedNEON, ops.Mul: mulClampedNEON})
}
