package ops

// Conv is [Conv2D] over one, two or three spatial axes, as many as its input has
// besides the batch and the channels. In a Layout and a KernelLayout, HW stands for
// all of them: NCHW is also [N, C, W] and [N, C, D, H, W]. Each list has an entry for every
// spatial axis, outermost first, or is empty. A depthwise convolution has a group for each channel.
type Conv struct {
	Kernel       AnyTensor
	Bias         AnyTensor // one per filter; nil means none
	Layout       Layout
	KernelLayout KernelLayout
	Stride       []int    // empty means 1
	Dilation     []int    // empty means 1
	Padding      [][2]int // {before, after}; set this or AutoPad
	AutoPad      AutoPad
	PadMode      PadMode
	Groups       int // zero means 1
	Activation   Activation

	Requantization      // without it, codes give their int32 sums
	MultiplierPrecision MultiplierPrecision
	Dynamic             Dynamic // for a float32 input with an int8 kernel
}

// Name returns "conv".
func (*Conv) Name() string { return "conv" }

func (*Conv) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Conv) Output(inputs ...Spec) (Spec, error) { return unaryOutput(op, inputs, op.size) }

func (op *Conv) size(c *checker, x Spec) Spec {
	c.enum("kernel_layout", uint8(op.KernelLayout), kernelLayoutNames)
	c.enum("pad_mode", uint8(op.PadMode), padModeNames)
	m := c.images(x, op.Layout)
	if !c.tensor("kernel", op.Kernel) {
		return Spec{}
	}
	kernel := op.Kernel.Spec().Shape
	if len(kernel) != len(x.Shape) {
		c.fail("kernel", "has shape %v; it needs %d axes, as the input %v has", kernel, len(x.Shape), x.Shape)
		return Spec{}
	}
	filters, depth, taps := op.KernelLayout.Under(op.Layout).split(kernel)
	switch groups := max(op.Groups, 1); {
	case op.Groups < 0 || m.channels%groups != 0 || filters%groups != 0:
		c.fail("groups", "%d must be a positive divisor of the %d input channels and the %d filters",
			op.Groups, m.channels, filters)
	case op.KernelLayout == IHWO && groups != m.channels:
		c.fail("kernel_layout", "ihwo is only for a depthwise convolution, but groups is %d and the input has %d channels",
			groups, m.channels)
	case depth*groups != m.channels:
		c.fail("kernel", "reads %d channels, but a filter has %d to read (input %v as %v, kernel %v as %v)",
			depth, m.channels/groups, x.Shape, op.Layout, kernel, op.KernelLayout.Under(op.Layout))
	}
	w := c.window(m, taps, op.Stride, op.Dilation, op.Padding, op.AutoPad)
	c.report(w.Slide())
	product := op.asProduct(op.Kernel, op.Bias, op.Activation, op.MultiplierPrecision)
	output := c.productTypes(product, op.Dynamic, x, filters)
	output.Shape = m.output(w, filters)
	return output
}

// split returns a kernel's lengths along O, along I and along its spatial axes.
func (k KernelLayout) split(s Shape) (o, i int, taps []int) {
	last := len(s) - 1
	switch k {
	case HWIO:
		return s[last], s[last-1], s[:last-1]
	case OHWI:
		return s[0], s[last], s[1:last]
	case IHWO:
		return s[last], s[0], s[1:last]
	}
	return s[0], s[1], s[2:]
}
