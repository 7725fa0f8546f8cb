package ops

import (
	"fmt"
	"math"
)

// Conv2D is a two-dimensional cross-correlation of one input. With C input
// channels, F filters and G groups, filter f belongs to group g = f/(F/G) and
//
//	y[n,f,i,j] = Bias[f] + Σ x[n, g·C/G+c, i·sh−top+p·dh, j·sw−left+q·dw] · Kernel[f,c,p,q]
//
// where (sh, sw) is Stride and (dh, dw) is Dilation.
//
// The input, Kernel and Bias are all float32 or all float64. Or the input and
// Kernel are 8-bit codes, from which their zero points are subtracted, and
// Bias is int32. The output is then the int32 sums or, with OutputScale,
// codes of the input's type. A sum that overflows int32 is an error.
type Conv2D struct {
	Kernel       AnyTensor
	Bias         AnyTensor // one per filter; nil means none
	Layout       Layout    // of the input and the output
	KernelLayout KernelLayout
	Stride       HW // zero means 1
	Dilation     HW // zero means 1
	Padding      Padding
	PadMode      PadMode // PadConstant pads with real zero: for codes, the zero point
	Groups       int     // zero means 1
	Flip         bool    // turn Kernel by 180°, for a true convolution
	Activation   Activation

	OutputScale         float32 // zero means that the sums are not requantized
	OutputZeroPoint     int32
	Rounding            Rounding
	MultiplierPrecision MultiplierPrecision
}

// KernelLayout is the order of a kernel's axes: O filter, I input channel
// within the group, H row, W column.
type KernelLayout uint8

// The kernel layouts.
const (
	KernelDefault KernelLayout = iota // OIHW under NCHW, HWIO under NHWC
	OIHW                              // PyTorch, ONNX
	HWIO                              // TensorFlow
	OHWI                              // TFLite; not for DepthwiseConv2D
	IHWO                              // TFLite; only for DepthwiseConv2D, and a Conv with a group for each channel
)

var kernelLayoutNames = []string{"default", "oihw", "hwio", "ohwi", "ihwo"}

// String returns the name that case files use.
func (k KernelLayout) String() string { return enumName(kernelLayoutNames, k) }

// Under returns k, or what KernelDefault means under an image layout.
func (k KernelLayout) Under(image Layout) KernelLayout {
	switch {
	case k != KernelDefault:
		return k
	case image == NHWC:
		return HWIO
	}
	return OIHW
}

// Activation is a function applied to each output. It keeps a NaN.
type Activation uint8

// The activations.
const (
	ActivationNone      Activation = iota
	ActivationReLU                 // max(y, 0)
	ActivationReLU6                // min(max(y, 0), 6)
	ActivationReLUN1To1            // min(max(y, −1), 1)
)

var activationNames = []string{"none", "relu", "relu6", "relu_n1_to_1"}

// activationTops has the upper limits.
var activationTops = map[Activation]int{ActivationReLU6: 6, ActivationReLUN1To1: 1}

// String returns the name that case files use.
func (a Activation) String() string { return enumName(activationNames, a) }

// Name returns "conv2d".
func (*Conv2D) Name() string { return "conv2d" }

func (*Conv2D) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Conv2D) Output(inputs ...Spec) (Spec, error) { return outputOf(op, inputs) }

// Geometry checks the operator as Output does, and returns its sizes.
func (op *Conv2D) Geometry(inputs ...Spec) (Geometry, error) { return geometryOf(op, inputs) }

func (op *Conv2D) size(c *checker, inputs []Spec) (Geometry, Spec) {
	return c.conv(op, inputs, false)
}

// conv checks what all convolutions share.
func (c *checker) conv(op *Conv2D, inputs []Spec, depthwise bool) (g Geometry, output Spec) {
	c.enum("kernel_layout", uint8(op.KernelLayout), kernelLayoutNames)
	c.enum("pad_mode", uint8(op.PadMode), padModeNames)
	c.enum("activation", uint8(op.Activation), activationNames)
	c.enum("rounding", uint8(op.Rounding), roundingNames)
	c.enum("multiplier_precision", uint8(op.MultiplierPrecision), precisionNames)
	if !c.inputs(inputs, len(c.op.inputNames())) || !c.tensor("kernel", op.Kernel) ||
		op.Bias != nil && !c.tensor("bias", op.Bias) {
		return g, output
	}
	input, kernel := inputs[0], op.Kernel.Spec()
	g = c.image(input, op.Layout)
	if len(kernel.Shape) != 4 {
		c.fail("kernel", "has shape %v; kernel_layout %v needs 4 axes", kernel.Shape, op.KernelLayout.Under(op.Layout))
	}
	if !c.ok() {
		return g, output
	}
	if problem := op.fitWeights(&g, depthwise); problem != nil {
		c.fail(problem.Field, "%s (input %v as %v, kernel %v as %v)%s", problem.Reason, input.Shape, op.Layout,
			kernel.Shape, op.KernelLayout.Under(op.Layout), op.suggestLayout(input, depthwise))
		return g, output
	}
	g = c.slide(g, op.Stride, op.Dilation, op.Padding)
	output = c.convTypes(op, input, g.Filters)
	output.Shape = g.outputShape(op.Layout)
	return g, output
}

// kernelAxes returns the kernel's lengths in the order O, I, H, W.
func kernelAxes(s Shape, layout KernelLayout) (o, i int, window HW) {
	switch layout {
	case HWIO:
		return s[3], s[2], HW{s[0], s[1]}
	case OHWI:
		return s[0], s[3], HW{s[1], s[2]}
	case IHWO:
		return s[3], s[0], HW{s[1], s[2]}
	}
	return s[0], s[1], HW{s[2], s[3]}
}

func mismatch(field, format string, args ...any) *ParamError {
	return &ParamError{Field: field, Reason: fmt.Sprintf(format, args...)}
}

// fitWeights also counts the bias, which may be all that shows a kernel to be in another layout.
func (op *Conv2D) fitWeights(g *Geometry, depthwise bool) *ParamError {
	if problem := op.fitKernel(g, depthwise); problem != nil || op.Bias == nil {
		return problem
	}
	if shape := op.Bias.Spec().Shape; len(shape) == 1 && shape[0] != g.Filters {
		return mismatch("bias", "has shape %v; it needs a value for each of the %d filters", shape, g.Filters)
	}
	return nil
}

// fitKernel sets g's Filters, Groups and Window, or says why the kernel does
// not fit g's Channels.
func (op *Conv2D) fitKernel(g *Geometry, depthwise bool) *ParamError {
	layout := op.KernelLayout.Under(op.Layout)
	var depth int
	g.Filters, depth, g.Window = kernelAxes(op.Kernel.Spec().Shape, layout)
	if depthwise {
		return op.fitDepthwise(g, layout, depth)
	}
	g.Groups = max(op.Groups, 1)
	switch {
	case layout == IHWO:
		return mismatch("kernel_layout", "ihwo is only for depthwise_conv2d")
	case op.Groups < 0 || g.Channels%g.Groups != 0:
		return mismatch("groups", "%d must be a positive divisor of the %d input channels", op.Groups, g.Channels)
	case depth*g.Groups != g.Channels && g.Groups == 1:
		return mismatch("kernel", "reads %d channels, but the input has %d", depth, g.Channels)
	case depth*g.Groups != g.Channels:
		return mismatch("kernel", "reads %d channels, but each of the %d groups has %d", depth, g.Groups, g.Channels/g.Groups)
	case g.Filters%g.Groups != 0:
		return mismatch("groups", "%d must divide the %d filters", g.Groups, g.Filters)
	}
	return nil
}

// suggestLayout names the settings under which the shapes would fit, if any.
func (op *Conv2D) suggestLayout(input Spec, depthwise bool) string {
	var best string
	bestSide := math.MaxInt
	for _, layout := range []Layout{op.Layout, NHWC - op.Layout} {
		for kernelLayout := OIHW; kernelLayout <= IHWO; kernelLayout++ {
			other, c := *op, checker{op: op}
			other.Layout, other.KernelLayout = layout, kernelLayout
			g := c.image(input, layout)
			if other.fitWeights(&g, depthwise) != nil {
				continue
			}
			// Of several readings, the likeliest has a small, square window.
			if side := max(g.Window[0], g.Window[1]); side < bestSide {
				best, bestSide = fmt.Sprintf("; layout %v with kernel_layout %v would fit", layout, kernelLayout), side
			}
		}
	}
	return best
}

// convTypes checks the mix of types and returns the output's, with its quantization.
func (c *checker) convTypes(op *Conv2D, input Spec, filters int) Spec {
	kernel, requantized := op.Kernel.Spec(), op.OutputScale != 0
	sum := input.DType
	switch {
	case input.DType.is8Bit() && kernel.DType.is8Bit():
		sum = Int32
	case !input.DType.IsFloat() || kernel.DType != input.DType:
		c.fail("input", "is %v and kernel is %v; both must be float32, both float64, or each int8 or uint8",
			input.DType, kernel.DType)
	case requantized:
		c.fail("output_scale", "%v is only for 8-bit inputs, and the input is %v", op.OutputScale, input.DType)
	}
	c.quantization("input", input, 1, requantized)
	c.quantization("kernel", kernel, filters, requantized)
	c.bias(op.Bias, sum, filters)
	if !requantized {
		if op.OutputZeroPoint != 0 {
			c.fail("output_zero_point", "%d needs an output_scale", op.OutputZeroPoint)
		}
		if top, has := activationTops[op.Activation]; has && sum == Int32 {
			c.fail("activation", "%v needs an output_scale, which says what code stands for %d", op.Activation, top)
		}
		return Spec{DType: sum}
	}
	c.code("output_zero_point", op.OutputZeroPoint, input.DType)
	if !(op.OutputScale > 0) || math.IsInf(float64(op.OutputScale), 0) {
		c.fail("output_scale", "%v must be positive and finite", op.OutputScale)
	}
	for _, scale := range kernel.Quantization.Scale {
		if product := input.Quantization.ScaleOf(0) * scale; math.IsInf(float64(product/op.OutputScale), 0) {
			c.fail("output_scale", "%v makes the multiplier %v / %v overflow float32", op.OutputScale, product, op.OutputScale)
		}
	}
	return Spec{DType: input.DType, Quantization: Quantization{[]float32{op.OutputScale}, []int32{op.OutputZeroPoint}}}
}

func (c *checker) bias(bias AnyTensor, want DType, filters int) {
	if bias == nil || !c.tensor("bias", bias) {
		return
	}
	spec := bias.Spec()
	if len(spec.Shape) != 1 || spec.Shape[0] != filters {
		c.fail("bias", "has shape %v; it needs one axis with a value for each of the %d filters", spec.Shape, filters)
	}
	if spec.DType != want {
		c.fail("bias", "is %v; with this input it must be %v", spec.DType, want)
	}
	for _, zero := range spec.Quantization.ZeroPoint {
		if zero != 0 {
			c.fail("bias", "zero_point %d must be 0", zero)
		}
	}
}
