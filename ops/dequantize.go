package ops

// Dequantize turns int8, uint8, int16 or int32 codes into float32, by their own quantization:
//
//	y = Scale · (code − ZeroPoint)
type Dequantize struct {
	// Axis is the one along which there are several scales, if there are.
	Axis int
}

// Name returns "dequantize".
func (*Dequantize) Name() string { return "dequantize" }

func (*Dequantize) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Dequantize) Output(inputs ...Spec) (Spec, error) {
	return unaryOutput(op, inputs, func(c *checker, x Spec) Spec {
		c.codes("input", x, op.Axis)
		return Spec{DType: Float32, Shape: x.Shape}
	})
}
