package ops

import "github.com/opexplorer/opexplorer/internal/base/window"

// ConvTranspose2D is the adjoint of [Conv2D]: each input cell stamps the kernel
// onto the output. With C input channels, F filters and G groups, channel c
// belongs to group g = c/(C/G), every output starts from its Bias, and
//
//	y[n, g·F/G+f, i·sh−top+p·dh, j·sw−left+q·dw] += x[n,c,i,j] · Kernel[c,f,p,q]
//
// wherever that output exists. (sh, sw) is Stride and (dh, dw) is Dilation.
// The input, Kernel and Bias are all float32 or all float64.
type ConvTranspose2D struct {
	Kernel   AnyTensor // [C, F/G, KH, KW] under either Layout
	Bias     AnyTensor // one per filter; nil means none
	Layout   Layout    // of the input and the output
	Stride   HW        // zero means 1
	Dilation HW        // zero means 1
	// Padding is cut off the output. SameUpper and SameLower give input·Stride
	// outputs, and Full is an error.
	Padding Padding
	// OutputPadding lengthens the far end. It is less than Stride or Dilation.
	OutputPadding HW
	Groups        int // zero means 1
}

// Name returns "conv_transpose2d".
func (*ConvTranspose2D) Name() string { return "conv_transpose2d" }

func (*ConvTranspose2D) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *ConvTranspose2D) Output(inputs ...Spec) (Spec, error) { return outputOf(op, inputs) }

// Geometry checks the operator as Output does, and returns its sizes. Input
// and output change roles: tap t of input i adds to output i·Stride − Before +
// t·Dilation. A same rule may make Before and After negative.
func (op *ConvTranspose2D) Geometry(inputs ...Spec) (Geometry, error) { return geometryOf(op, inputs) }

func (op *ConvTranspose2D) size(c *checker, inputs []Spec) (g Geometry, output Spec) {
	if !c.inputs(inputs, 1) || !c.tensor("kernel", op.Kernel) {
		return g, output
	}
	input, kernel := inputs[0], op.Kernel.Spec()
	g = c.image(input, op.Layout)
	g.Groups = max(op.Groups, 1)
	switch {
	case !input.DType.IsFloat() || kernel.DType != input.DType:
		c.fail("input", "is %v and kernel is %v; both must be float32 or both float64", input.DType, kernel.DType)
	case len(kernel.Shape) != 4:
		c.fail("kernel", "has shape %v; it needs 4 axes: input channels, filters of a group, rows, columns", kernel.Shape)
	case kernel.Shape[0] != g.Channels:
		c.fail("kernel", "has %d input channels on its first axis, but the input has %d (input %v as %v, kernel %v)%s",
			kernel.Shape[0], g.Channels, input.Shape, op.Layout, kernel.Shape, op.suggestFit(input, g.Channels))
	case op.Groups < 0 || g.Channels%g.Groups != 0:
		c.fail("groups", "%d must be a positive divisor of the %d input channels", op.Groups, g.Channels)
	}
	if !c.ok() {
		return g, output
	}
	g.Filters = kernel.Shape[1] * g.Groups
	c.quantization("input", input, 1, false)
	c.quantization("kernel", kernel, 1, false)
	c.bias(op.Bias, input.DType, g.Filters)
	w := window.Plane(g.In, HW(kernel.Shape[2:]), op.Stride, op.Dilation, op.Padding)
	c.report(w.Spread(op.OutputPadding[:]))
	g = window.With(g, w.Axes...)
	return g, Spec{DType: input.DType, Shape: g.outputShape(op.Layout)}
}

// suggestFit says how a kernel with the wrong first axis would fit, if it could.
func (op *ConvTranspose2D) suggestFit(input Spec, channels int) string {
	kernel, other := op.Kernel.Spec().Shape, checker{op: op}
	switch layout := NHWC - op.Layout; {
	case other.image(input, layout).Channels == kernel[0]:
		return "; layout " + layout.String() + " would fit"
	case kernel[1] == channels:
		return "; the kernel would fit with its first two axes exchanged"
	}
	return ""
}
