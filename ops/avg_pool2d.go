package ops

// AvgPool2D averages each window of a float image, channel by channel:
//
//	y[n,c,i,j] = Σ x[n, c, i·sh − top + p·dh, j·sw − left + q·dw] / divisor
//
// over the taps (p, q) that lie inside the input, of which every window must
// have one. The divisor is their number.
type AvgPool2D struct {
	Window   HW // taps per axis
	Stride   HW // zero means 1, not the window
	Dilation HW // zero means 1
	Padding  Padding
	Layout   Layout
	// CeilMode rounds the output's size up, so that the last window may overhang
	// the padding. It adds no window that starts past the input.
	CeilMode bool
	// CountIncludePad adds the taps on padding to the divisor, as PyTorch does
	// by default. Those that overhang the padding never count.
	CountIncludePad bool
}

// Name returns "avg_pool2d".
func (*AvgPool2D) Name() string { return "avg_pool2d" }

func (*AvgPool2D) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *AvgPool2D) Output(inputs ...Spec) (Spec, error) { return outputOf(op, inputs) }

// Geometry checks the operator as Output does, and returns its sizes.
func (op *AvgPool2D) Geometry(inputs ...Spec) (Geometry, error) { return geometryOf(op, inputs) }

func (op *AvgPool2D) size(c *checker, inputs []Spec) (Geometry, Spec) {
	if c.inputs(inputs, 1) && !inputs[0].DType.IsFloat() {
		c.fail("input", "is %v; it must be float32 or float64", inputs[0].DType)
	}
	return c.pool(&MaxPool2D{op.Window, op.Stride, op.Dilation, op.Padding, op.Layout, op.CeilMode}, inputs)
}
