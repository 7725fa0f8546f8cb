package ops

// AvgPool is [AvgPool2D] over one to three spatial axes, with lists as in [Conv].
//
// It also takes 8-bit codes. RoundDouble averages the codes themselves,
// with ties away from the code 0, as TFLite does. If the output has another scale or
// zero point, that average is then converted, with ties away from the real 0.
type AvgPool struct {
	Window          []int    // taps per axis
	Stride          []int    // empty means 1, not the window
	Dilation        []int    // empty means 1
	Padding         [][2]int // {before, after}; set this or AutoPad
	AutoPad         AutoPad
	Layout          Layout
	CeilMode        bool
	CountIncludePad bool
	Activation      Activation
	Requantization
}

// Name returns "avg_pool".
func (*AvgPool) Name() string { return "avg_pool" }

func (*AvgPool) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *AvgPool) Output(inputs ...Spec) (Spec, error) {
	return unaryOutput(op, inputs, func(c *checker, x Spec) Spec {
		output := c.floatsOrCodes(op.Requantization, x)
		same := MaxPool{op.Window, op.Stride, op.Dilation, op.Padding, op.AutoPad, op.Layout, op.CeilMode, op.Activation}
		output.Shape = same.shape(c, x)
		return output
	})
}
