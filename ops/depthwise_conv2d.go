package ops

// DepthwiseConv2D is a [Conv2D] in which each of the C input channels has M
// filters of its own: output channel c·M+m reads only input channel c. The
// multiplier M follows from the kernel's shape, which is
//
//	OIHW  [C·M, 1, KH, KW]
//	HWIO  [KH, KW, C, M]
//	IHWO  [1, KH, KW, C·M]
//
// Leave Groups zero.
type DepthwiseConv2D Conv2D

// Name returns "depthwise_conv2d".
func (*DepthwiseConv2D) Name() string { return "depthwise_conv2d" }

func (*DepthwiseConv2D) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *DepthwiseConv2D) Output(inputs ...Spec) (Spec, error) { return outputOf(op, inputs) }

// Geometry checks the operator as Output does, and returns its sizes.
func (op *DepthwiseConv2D) Geometry(inputs ...Spec) (Geometry, error) { return geometryOf(op, inputs) }

func (op *DepthwiseConv2D) size(c *checker, inputs []Spec) (Geometry, Spec) {
	return c.conv((*Conv2D)(op), inputs, true)
}

// fitDepthwise is fitKernel for a kernel whose I axis has length depth.
func (op *Conv2D) fitDepthwise(g *Geometry, layout KernelLayout, depth int) *ParamError {
	switch {
	case op.Groups != 0:
		return mismatch("groups", "%d must be left out: every channel is its own group", op.Groups)
	case layout == OHWI:
		return mismatch("kernel_layout", "ohwi is not for depthwise_conv2d")
	case layout == HWIO && depth != g.Channels:
		return mismatch("kernel", "is for %d channels, but the input has %d", depth, g.Channels)
	case layout == HWIO:
		g.Filters *= depth
	case depth != 1:
		return mismatch("kernel", "reads %d channels per filter, but a depthwise filter reads 1", depth)
	case g.Filters%g.Channels != 0:
		return mismatch("kernel", "has %d filters, which is no multiple of the %d input channels", g.Filters, g.Channels)
	}
	return nil
}
