package ops

// MaskConv is a float [Conv2D] with a second input, a mask of shape [OH, OW]
// and any type that all images and filters share. An output is the
// convolution where the mask is nonzero, and +0 elsewhere, even over a NaN.
type MaskConv Conv2D

// Name returns "mask_conv".
func (*MaskConv) Name() string { return "mask_conv" }

func (*MaskConv) inputNames() []string { return []string{"input", "mask"} }

// Output implements [Operator].
func (op *MaskConv) Output(inputs ...Spec) (Spec, error) { return outputOf(op, inputs) }

// Geometry checks the operator as Output does, and returns its sizes.
func (op *MaskConv) Geometry(inputs ...Spec) (Geometry, error) { return geometryOf(op, inputs) }

func (op *MaskConv) size(c *checker, inputs []Spec) (Geometry, Spec) {
	if len(inputs) > 0 && !inputs[0].DType.IsFloat() {
		c.fail("input", "is %v; it must be float32 or float64", inputs[0].DType)
	}
	g, output := c.conv((*Conv2D)(op), inputs, false)
	if c.ok() {
		if mask := inputs[1].Shape; len(mask) != 2 || HW(mask) != g.Out {
			c.fail("mask", "has shape %v; it needs the output's rows and columns, %v", mask, g.Out)
		}
	}
	return g, output
}
