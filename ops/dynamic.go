package ops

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
