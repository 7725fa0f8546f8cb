package ops

// Quantize turns float32 values into codes, which it clamps to their type's range:
//
//	code = ZeroPoint + round(x / Scale)
//
// Ties go to even under RoundFloat, as in ONNX, and otherwise away from zero, as in TFLite.
// The input may also be codes, of another type or with another scale.
type Quantize struct {
	To DType // int8, uint8, int16 or int32
	// Quantization is the output's. It has one scale and zero point, or one for each index along Axis.
	Quantization Quantization
	Axis         int
	Rounding     Rounding
}

// Name returns "quantize".
func (*Quantize) Name() string { return "quantize" }

func (*Quantize) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Quantize) Output(inputs ...Spec) (Spec, error) {
	return unaryOutput(op, inputs, func(c *checker, x Spec) Spec {
		c.enum("rounding", uint8(op.Rounding), roundingNames)
		if x.DType != Float32 {
			c.codes("input", x, 0)
		}
		c.quantization("input", x, 1, false)
		output := Spec{op.To, x.Shape, op.Quantization}
		c.codes("output", output, op.Axis)
		return output
	})
}

// codes checks a tensor of codes that has one scale, or one for each index along an axis.
func (c *checker) codes(field string, spec Spec, axis int) {
	q, channels := spec.Quantization, 1
	if spec.DType < Int8 || spec.DType > Int32 {
		c.fail(field, "is %v; codes are int8, uint8, int16 or int32", spec.DType)
	} else if len(q.Scale) == 0 {
		c.fail(field, "has no scale, which says what its codes stand for")
	}
	if max(len(q.Scale), len(q.ZeroPoint)) > 1 {
		if axis = c.axis("axis", axis, spec.Shape); c.ok() {
			channels = spec.Shape[axis]
		}
	}
	c.quantization(field, spec, channels, false)
}
