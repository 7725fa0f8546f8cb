package ops

import "slices"

// Reshape gives its input's elements, in row-major order, another shape. Like the other
// operators that only move elements, it takes any type and keeps the quantization.
type Reshape struct {
	Shape Shape // one length may be −1, for what the others leave; case files call it "to"
}

// Name returns "reshape".
func (*Reshape) Name() string { return "reshape" }

func (*Reshape) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Reshape) Output(inputs ...Spec) (Spec, error) {
	return unaryOutput(op, inputs, func(c *checker, x Spec) Spec {
		shape := append(Shape{}, op.Shape...)
		open := slices.Index(shape, -1)
		if open >= 0 {
			shape[open] = 1
		}
		if len(shape) > 0 && slices.Min(shape) < 1 {
			c.fail("to", "%v must have lengths of at least 1, and only one may be -1", op.Shape)
			return x
		}
		if open >= 0 {
			shape[open] = x.Shape.Len() / shape.Len()
		}
		if shape.Len() != x.Shape.Len() {
			c.fail("to", "%v cannot hold the %d elements of the input %v", op.Shape, x.Shape.Len(), x.Shape)
		}
		x.Shape = shape
		return x
	})
}
