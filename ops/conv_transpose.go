package ops

// ConvTranspose is [ConvTranspose2D] over one to three spatial axes, with lists as
// in [Conv]. It also takes 8-bit codes, as Conv does.
type ConvTranspose struct {
	Kernel        AnyTensor // [C, F/G, taps…] under either Layout
	Bias          AnyTensor // one per filter; nil means none
	Layout        Layout
	Stride        []int    // empty means 1
	Dilation      []int    // empty means 1
	Padding       [][2]int // {before, after}, cut off the output; set this or AutoPad
	AutoPad       AutoPad
	OutputPadding []int // lengthens the far end; less than Stride or Dilation
	Groups        int   // zero means 1
	Activation    Activation

	Requantization      // without it, codes give their int32 sums
	MultiplierPrecision MultiplierPrecision
	Dynamic             Dynamic // for a float32 input with an int8 kernel
}

// Name returns "conv_transpose".
func (*ConvTranspose) Name() string { return "conv_transpose" }

func (*ConvTranspose) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *ConvTranspose) Output(inputs ...Spec) (Spec, error) {
	return unaryOutput(op, inputs, op.size)
}

func (op *ConvTranspose) size(c *checker, x Spec) Spec {
	m := c.images(x, op.Layout)
	if !c.tensor("kernel", op.Kernel) {
		return Spec{}
	}
	kernel, groups := op.Kernel.Spec().Shape, max(op.Groups, 1)
	switch {
	case len(kernel) != len(x.Shape) || kernel[0] != m.channels:
		c.fail("kernel", "has shape %v; it needs the %d input channels, the filters of a group, and %d spatial axes",
			kernel, m.channels, len(m.size))
	case op.Groups < 0 || m.channels%groups != 0:
		c.fail("groups", "%d must be a positive divisor of the %d input channels", op.Groups, m.channels)
	}
	c.entries("output_padding", len(op.OutputPadding), len(m.size))
	if !c.ok() {
		return Spec{}
	}
	extra, filters := make([]int, len(m.size)), kernel[1]*groups
	copy(extra, op.OutputPadding)
	w := c.window(m, kernel[2:], op.Stride, op.Dilation, op.Padding, op.AutoPad)
	c.report(w.Spread(extra))
	product := op.asProduct(op.Kernel, op.Bias, op.Activation, op.MultiplierPrecision)
	output := c.productTypes(product, op.Dynamic, x, filters)
	output.Shape = m.output(w, filters)
	return output
}
