package ops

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
func (op *ConvTranspose2D) Output(inputs ...Spec) (Spec, error) {
	if op == nil {
		return Spec{}, errNilOperator()
	}
	c := checker{op: op}
	_, output := c.convTranspose(op, inputs)
	return c.result(output)
}

// Geometry checks the operator as Output does, and returns its sizes. Input
// and output change roles: tap t of input i adds to output i·Stride − Before +
// t·Dilation. A same rule may make Before and After negative.
func (op *ConvTranspose2D) Geometry(inputs ...Spec) (Geometry, error) {
	if op == nil {
		return Geometry{}, errNilOperator()
	}
	c := checker{op: op}
	return c.geometry(c.convTranspose(op, inputs))
}

func (c *checker) convTranspose(op *ConvTranspose2D, inputs []Spec) (g Geometry, output Spec) {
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
	case op.Padding.Auto == Full:
		c.fail("padding", "full has no meaning here, where padding crops the output; valid keeps all of it")
	}
	if !c.ok() {
		return g, output
	}
	g.Filters, g.Window = kernel.Shape[1]*g.Groups, HW(kernel.Shape[2:])
	c.quantization("input", input, 1, false)
	c.quantization("kernel", kernel, 1, false)
	c.bias(op.Bias, input.DType, g.Filters)
	if c.steps(&g, op.Stride, op.Dilation, op.Padding) {
		for axis, extra := range op.OutputPadding {
			c.spread(&g, axis, op.Padding.Auto, extra)
		}
	}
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

// spread sets the output's length along one axis.
func (c *checker) spread(g *Geometry, axis int, rule AutoPad, extra int) {
	stride, dilation := g.Stride[axis], g.Dilation[axis]
	c.between("input", g.In[axis], 1)
	if extra < 0 || extra >= max(stride, dilation) {
		c.fail("output_padding", "%d must be at least 0, and less than the stride %d or the dilation %d", extra, stride, dilation)
	}
	g.splitPad(axis, rule, g.extent(axis)+extra-stride)
	whole, cut := (g.In[axis]-1)*stride+g.extent(axis)+extra, g.Before[axis]+g.After[axis]
	if g.Out[axis] = whole - cut; g.Out[axis] < 1 {
		c.fail("padding", "crops %d cells from an output %s of %d; at least one must be left", cut, axisNames[axis], whole)
	}
}
