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
		ops.SquaredDifference: squaredDifferenceAVX2, ops.LeakyReLU: leakyReLUAVX2, ops.HardSigmoid: hardSigmoidAVX2,
		ops.Sqrt: sqrtAVX2, ops.Rsqrt: rsqrtAVX2, ops.SiLU: siluAVX2, ops.GELU: geluAVX2, ops.GELUTanh: geluTanhAVX2,
		ops.Erf: erfAVX2, ops.ELU: eluAVX2, ops.Mish: mishAVX2, ops.Softplus: softplusAVX2, ops.Log: logAVX2,
	})
	clampedLoops.declare(kernel.AVX2, 8, routines{ops.Add: addClampedAVX2, ops.Mul: mulClampedAVX2})
	floatCodeLoops.declare(kernel.AVX2, 32, routines{ops.Add: addInFloatAVX2, ops.Mul: mulInFloatAVX2})
	fixedCodeLoops.declare(kernel.AVX2, 32, routines{
		ops.Add: addInFixedPointAVX2, ops.Mul: mulInFixedPointAVX2, ops.PReLU: preluInFixedPointAVX2,
	})

	float32Loops.declare(kernel.AVX512, 16, routines{
		ops.Add: addAVX512, ops.Sub: subAVX512, ops.Mul: mulAVX512, ops.Div: divAVX512,
		ops.Min: minAVX512, ops.Max: maxAVX512, ops.PReLU: preluAVX512,
		ops.FMA3: fma3AVX512, ops.FMA4: fma4AVX512, ops.Clip: clipAVX512, ops.Where: whereAVX512,
		ops.Neg: negAVX512, ops.Abs: absAVX512, ops.ReLU: reluAVX512, ops.ReLU6: relu6AVX512,
		ops.Sigmoid: sigmoidAVX512, ops.Tanh: tanhAVX512, ops.Exp: expAVX512, ops.HSwish: hswishAVX512,
		ops.SquaredDifference: squaredDifferenceAVX512, ops.LeakyReLU: leakyReLUAVX512, ops.HardSigmoid: hardSigmoidAVX512,
		ops.Sqrt: sqrtAVX512, ops.Rsqrt: rsqrtAVX512, ops.SiLU: siluAVX512,
		ops.GELU: geluAVX512, ops.GELUTanh: geluTanhAVX512,
		ops.Erf: erfAVX512, ops.ELU: eluAVX512, ops.Mish: mishAVX512, ops.Softplus: softplusAVX512, ops.Log: logAVX512,
	})
	clampedLoops.declare(kernel.AVX512, 16, routines{ops.Add: addClampedAVX512, ops.Mul: mulClampedAVX512})
	floatCodeLoops.declare(kernel.AVX512, 64, routines{ops.Add: addInFloatAVX512, ops.Mul: mulInFloatAVX512})
	fixedCodeLoops.declare(kernel.AVX512, 64, routines{
		ops.Add: addInFixedPointAVX512, ops.Mul: mulInFixedPointAVX512, ops.PReLU: preluInFixedPointAVX512,
	})
}
