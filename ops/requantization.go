package ops

import "math"

// Requantization lets an operator on floats work on 8-bit codes. Every input then
// has one scale and zero point, and the output is codes of the inputs' type.
// The zero value is for plain numbers.
//
// Under RoundFloat the result is that of dequantizing, computing and quantizing, as
// ONNX defines it. Under RoundDouble it is what TFLite's reference kernels compute.
// The other two rules are for convolutions and matrix products alone.
type Requantization struct {
	OutputScale     float32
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

// Dynamic says how a float input becomes int8 codes on each run, so that it can
// meet an int8 kernel, as in TFLite's dynamic-range models. Each image of a
// convolution, and each row of a matrix, gets its own scale. The bias and the output are float32.
// With the scale Sx and the zero point Zx that the rule gives,
//
//	code = clamp(Zx + round(x/Sx))     ties away from zero
//	y    = Sx·Sw · Σ (code − Zx)(w − Zw) + bias
//
// An x/Sx within a rounding error of a tie may get either code, as it does in TFLite's
// several builds. The outputs of an image or a row that is not finite are unspecified.
//
// TFLite's reference kernels choose the rule so:
//
//	CONV_2D            asymmetric if the kernel's scales are not all equal, or if it
//	                   has groups; otherwise symmetric
//	DEPTHWISE_CONV_2D  asymmetric
//	TRANSPOSE_CONV     asymmetric
//	FULLY_CONNECTED,   asymmetric if the option asymmetric_quantize_inputs is set;
//	BATCH_MATMUL       otherwise symmetric
type Dynamic uint8

// The ways to choose the scale.
const (
	DynamicNone       Dynamic = iota
	DynamicSymmetric          // the largest magnitude becomes 127, and the zero point is 0
	DynamicAsymmetric         // the range, widened to hold 0, is spread over −128 to 127
)

var dynamicNames = []string{"none", "symmetric", "asymmetric"}

// String returns the name that case files use.
func (d Dynamic) String() string { return enumName(dynamicNames, d) }

// productTypes is convTypes for the operators whose input may be quantized on each run.
func (c *checker) productTypes(op *Conv2D, dynamic Dynamic, input Spec, filters int) Spec {
	c.enum("activation", uint8(op.Activation), activationNames)
	c.enum("rounding", uint8(op.Rounding), roundingNames)
	c.enum("multiplier_precision", uint8(op.MultiplierPrecision), precisionNames)
	c.enum("dynamic", uint8(dynamic), dynamicNames)
	if dynamic == DynamicNone {
		return c.convTypes(op, input, filters)
	}
	kernel := op.Kernel.Spec()
	switch {
	case input.DType != Float32 || kernel.DType != Int8 || len(kernel.Quantization.Scale) == 0:
		c.fail("dynamic", "%v needs a float32 input and an int8 kernel with a scale; they are %v and %v",
			dynamic, input.DType, kernel.DType)
	case op.OutputScale != 0 || op.OutputZeroPoint != 0:
		c.fail("dynamic", "%v gives floats, so leave out output_scale and output_zero_point", dynamic)
	}
	c.quantization("input", input, 1, false)
	c.quantization("kernel", kernel, filters, false)
	c.bias(op.Bias, Float32, filters)
	return Spec{DType: Float32}
}

// asProduct gathers the settings that convTypes reads.
func (r Requantization) asProduct(kernel, bias AnyTensor, a Activation, p MultiplierPrecision) *Conv2D {
	return &Conv2D{
		Kernel: kernel, Bias: bias, Activation: a,
		OutputScale: r.OutputScale, OutputZeroPoint: r.OutputZeroPoint, Rounding: r.Rounding, MultiplierPrecision: p,
	}
}
