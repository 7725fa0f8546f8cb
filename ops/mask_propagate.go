package ops

// MaskPropagate carries a mask of shape [H, W] through a convolution's
// window. An output is 1 if any tap inside the mask is nonzero, and otherwise
// 0, in the mask's type. Padding and the gaps of a dilation never count.
type MaskPropagate struct {
	Window   HW // taps per axis
	Stride   HW // zero means 1
	Dilation HW // zero means 1
	Padding  Padding
}

// Name returns "mask_propagate".
func (*MaskPropagate) Name() string { return "mask_propagate" }

func (*MaskPropagate) inputNames() []string { return []string{"mask"} }

// Output implements [Operator].
func (op *MaskPropagate) Output(inputs ...Spec) (Spec, error) { return outputOf(op, inputs) }

// Geometry checks the operator as Output does, and returns its sizes.
func (op *MaskPropagate) Geometry(inputs ...Spec) (Geometry, error) { return geometryOf(op, inputs) }

func (op *MaskPropagate) size(c *checker, inputs []Spec) (g Geometry, output Spec) {
	if !c.inputs(inputs, 1) {
		return g, output
	}
	mask := inputs[0]
	if len(mask.Shape) != 2 {
		c.fail("mask", "has shape %v; it needs 2 axes, rows and columns", mask.Shape)
		return g, output
	}
	g = Geometry{Batch: 1, Channels: 1, Filters: 1, Groups: 1, In: HW(mask.Shape), Window: op.Window}
	g = c.slide(g, op.Stride, op.Dilation, op.Padding)
	return g, Spec{DType: mask.DType, Shape: Shape{g.Out[0], g.Out[1]}}
}
