package ops

// MaxPool is [MaxPool2D] over one to three spatial axes, with lists as in [Conv].
type MaxPool struct {
	Window     []int    // taps per axis
	Stride     []int    // empty means 1, not the window
	Dilation   []int    // empty means 1
	Padding    [][2]int // {before, after}; set this or AutoPad
	AutoPad    AutoPad
	Layout     Layout
	CeilMode   bool
	Activation Activation // on codes, of the real values; integers without a scale have the scale 1
}

// Name returns "max_pool".
func (*MaxPool) Name() string { return "max_pool" }

func (*MaxPool) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *MaxPool) Output(inputs ...Spec) (Spec, error) {
	return unaryOutput(op, inputs, func(c *checker, x Spec) Spec {
		if x.DType == Bool {
			c.fail("input", "is bool; it must hold numbers")
		}
		if op.Activation != ActivationNone {
			c.quantization("input", x, 1, false)
		}
		x.Shape = op.shape(c, x)
		return x
	})
}

// shape sizes either kind of pooling, from the settings that both have.
func (op *MaxPool) shape(c *checker, x Spec) Shape {
	c.enum("activation", uint8(op.Activation), activationNames)
	m := c.images(x, op.Layout)
	w := c.window(m, op.Window, op.Stride, op.Dilation, op.Padding, op.AutoPad)
	c.report(w.Pool(op.CeilMode))
	return m.output(w, m.channels)
}
