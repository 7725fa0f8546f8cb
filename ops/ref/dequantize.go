package ref

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(dequantize) }

func dequantize(op *ops.Dequantize, inputs []ops.AnyTensor) *Definition {
	q := inputs[0].Spec().Quantization
	output := ops.Spec{DType: ops.Float32}
	return broadcasting(inputs, output, func(operands operandCells, at []int, t *Trace) (Cell, error) {
		channel := channelOf(q, op.Axis, at)
		code, scale, zero := operands[0].Int, q.ScaleOf(channel), int64(q.ZeroPointOf(channel))
		y := float64(scale) * float64(code-zero)
		t.step("dequantize", y, "%v · (%d %s)", scale, code, minus(zero))
		// The product is rounded, and before it a difference beyond 2²⁴.
		return formatOf(ops.Float32).rounded(y, math.Abs(y), 2), nil
	})
}
