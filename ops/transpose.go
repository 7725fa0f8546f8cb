package ops

import "slices"

// Transpose reorders its input's axes: axis i of the output is axis Order[i] of the input.
type Transpose struct {
	Order []int // empty reverses the axes
}

// Name returns "transpose".
func (*Transpose) Name() string { return "transpose" }

func (*Transpose) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Transpose) Output(inputs ...Spec) (Spec, error) {
	return unaryOutput(op, inputs, func(c *checker, x Spec) Spec {
		c.entries("order", len(op.Order), len(x.Shape))
		order, shape := c.axes("order", op.Order, x.Shape), slices.Clone(x.Shape)
		slices.Reverse(shape)
		if c.ok() {
			for i, axis := range order {
				shape[i] = x.Shape[axis]
			}
		}
		x.Shape = shape
		return x
	})
}
