package ops

import "math"

// Requantization makes the operator that embeds it take 8-bit codes and give codes
// of the same type. Each input then needs one scale and one zero point. Leave it zero
// for floats and plain integers.
//
// Under RoundFloat the result is that of dequantizing, computing and quantizing, as
// ONNX defines it. Under RoundDouble it is what TFLite's reference kernels compute.
// RoundDoubleUp and RoundSingle are only for convolutions and matrix products.
type Requantization struct {
	OutputScale     float32 // zero means no requantization
	OutputZeroPoint int32
	Rounding        Rounding
}

// floatsOrCodes checks inputs that are floats or, with an output scale, codes.
// It returns the output's type and quantization.
func (c *checker) floatsOrCodes(r Requantization, inputs ...Spec) Spec {
	c.enum("rounding", uint8(r.Rounding), roundingNames)
	codes, dtype := r.OutputScale != 0, inputs[0].DType
	for i, input := range inputs {
		name := c.op.inputNames()[i]
		switch {
		case codes && !input.DType.is8Bit():
			c.fail("output_scale", "%v is only for 8-bit inputs, and %s is %v", r.OutputScale, name, input.DType)
		case !codes && !input.DType.IsFloat():
			c.fail(name, "is %v; it must be float32 or float64, or else 8-bit codes with an output_scale", input.DType)
		}
		c.quantization(name, input, 1, codes)
	}
	if !codes {
		if r.OutputZeroPoint != 0 {
			c.fail("output_zero_point", "%d needs an output_scale", r.OutputZeroPoint)
		}
		return Spec{DType: dtype}
	}
	c.doubleOrFloat(r.Rounding)
	c.code("output_zero_point", r.OutputZeroPoint, dtype)
	if !(r.OutputScale > 0) || math.IsInf(float64(r.OutputScale), 0) {
		c.fail("output_scale", "%v must be positive and finite", r.OutputScale)
	}
	return Spec{DType: dtype, Quantization: Quantization{[]float32{r.OutputScale}, []int32{r.OutputZeroPoint}}}
}

// doubleOrFloat refuses the rules that only a sum of products has.
func (c *checker) doubleOrFloat(rounding Rounding) {
	if rounding != RoundDouble && rounding != RoundFloat {
		c.fail("rounding", "%v is not defined for this operator; use double (TFLite) or float (ONNX)", rounding)
	}
}

// asProduct gathers the settings that convTypes reads.
func (r Requantization) asProduct(kernel, bias AnyTensor, a Activation, p MultiplierPrecision) *Conv2D {
	return &Conv2D{
		Kernel: kernel, Bias: bias, Activation: a,
		OutputScale: r.OutputScale, OutputZeroPoint: r.OutputZeroPoint, Rounding: r.Rounding, MultiplierPrecision: p,
	}
}
