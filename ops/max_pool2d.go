package ops

// MaxPool2D takes the largest value of each window, channel by channel:
//
//	y[n,c,i,j] = max x[n, c, i·sh − top + p·dh, j·sw − left + q·dw]
//
// over the taps (p, q) that lie inside the input, of which every window must
// have one. A NaN among them gives NaN. The input has any type but bool, and
// the output keeps its type and quantization.
type MaxPool2D struct {
	Window   HW // taps per axis
	Stride   HW // zero means 1, not the window
	Dilation HW // zero means 1
	Padding  Padding
	Layout   Layout
	// CeilMode rounds the output's size up, so that the last window may overhang
	// the padding. It adds no window that starts past the input.
	CeilMode bool
}

// Name returns "max_pool2d".
func (*MaxPool2D) Name() string { return "max_pool2d" }

func (*MaxPool2D) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *MaxPool2D) Output(inputs ...Spec) (Spec, error) { return outputOf(op, inputs) }

// Geometry checks the operator as Output does, and returns its sizes.
func (op *MaxPool2D) Geometry(inputs ...Spec) (Geometry, error) { return geometryOf(op, inputs) }

func (op *MaxPool2D) size(c *checker, inputs []Spec) (Geometry, Spec) {
	if c.inputs(inputs, 1) && inputs[0].DType == Bool {
		c.fail("input", "is bool; it must hold numbers")
	}
	return c.pool(op, inputs)
}
