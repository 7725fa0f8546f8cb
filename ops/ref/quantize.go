package ref

import "github.com/opexplorer/opexplorer/ops"

func init() { register(quantize) }

func quantize(op *ops.Quantize, inputs []ops.AnyTensor) *Definition {
	input := inputs[0].Spec()
	scale, zero := input.Quantization.ScaleOf(0), int64(input.Quantization.ZeroPointOf(0))
	output := ops.Spec{DType: op.To, Quantization: op.Quantization}
	return broadcasting(inputs, output, func(operands operandCells, at []int, t *Trace) (Cell, error) {
		x, channel := operands[0], channelOf(op.Quantization, op.Axis, at)
		q := quantizerOf(ops.Requantization{
			OutputScale:     op.Quantization.ScaleOf(channel),
			OutputZeroPoint: op.Quantization.ZeroPointOf(channel),
			Rounding:        op.Rounding,
		}, op.To)
		switch {
		case input.DType == ops.Float32:
			return q.exact(float32(x.Float), t), nil
		case op.Rounding == ops.RoundFloat:
			y := realOf(x.Int, zero, scale)
			t.step("dequantize", y, "%v · (%d %s)", scale, x.Int, minus(zero))
			return q.exact(float32(y), t), nil
		}
		m := float64(scale) / float64(q.scale)
		t.step("in steps", float64(x.Int-zero), "%d %s", x.Int, minus(zero))
		t.step("multiplier", m, "%v / %v", scale, q.scale)
		return q.code(rescale(x.Int-zero, m, t), t), nil
	})
}

// channelOf returns which of the scales and zero points an index has.
func channelOf(q ops.Quantization, axis int, at []int) int {
	if len(q.Scale) <= 1 && len(q.ZeroPoint) <= 1 {
		return 0
	}
	return at[mod(axis, len(at))]
}
