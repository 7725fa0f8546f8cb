package ops

import "slices"

// Quantize turns float32 values into codes, which it clamps to their type's range:
//
//	code = ZeroPoint + round(x / Scale)
//
// The division is in float32. Ties go to even under RoundFloat, as in ONNX, and away from zero
// under RoundDouble, as in TFLite. The code of a NaN is unspecified.
//
// The input may also be codes, of another type or with another scale. RoundFloat then
// dequantizes them first, and RoundDouble multiplies them in fixed point.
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
		c.doubleOrFloat(op.Rounding)
		if x.DType == Float64 || x.DType > Int32 {
			c.fail("input", "is %v; it must be float32, or codes of int8, uint8, int16 or int32", x.DType)
		}
		c.quantization("input", x, 1, false)
		if x.DType != Float32 {
			c.codes("input", x, 0)
		}
		output := Spec{op.To, x.Shape, op.Quantization.clone()}
		c.codes("output", output, op.Axis)
		if slices.Contains(op.Quantization.Scale, 0) {
			c.fail("output_scale", "0 must be positive, since the input is divided by it")
		}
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
		axis = c.axis("axis", axis, spec.Shape)
		if c.ok() {
			channels = spec.Shape[axis]
		}
	}
	c.quantization(field, spec, channels, false)
}
