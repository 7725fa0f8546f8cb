package ops

import "slices"

// Concat joins one to six inputs, which errors call a to f, along an axis. They share
// their type, their quantization and their other lengths.
type Concat struct {
	Axis int // if negative, counted from the end
}

// Name returns "concat".
func (*Concat) Name() string { return "concat" }

func (*Concat) inputNames() []string { return operandNames }

// Output implements [Operator].
func (op *Concat) Output(inputs ...Spec) (Spec, error) {
	return checkedOutput(op, inputs, 1, func(c *checker) Spec {
		first := inputs[0]
		axis, output := c.axis("axis", op.Axis, first.Shape), first
		output.Shape = slices.Clone(first.Shape)
		for i := 1; i < len(inputs) && c.ok(); i++ {
			x, q := inputs[i], inputs[i].Quantization
			switch {
			case x.DType != first.DType || len(x.Shape) != len(first.Shape) ||
				!slices.Equal(x.Shape[:axis], first.Shape[:axis]) || !slices.Equal(x.Shape[axis+1:], first.Shape[axis+1:]):
				c.fail(operandNames[i], "is %v and a is %v; they may differ only in the length of axis %d", x, first, axis)
			case q.ScaleOf(0) != first.Quantization.ScaleOf(0) || q.ZeroPointOf(0) != first.Quantization.ZeroPointOf(0):
				c.fail(operandNames[i], "has another scale or zero_point than a; quantize it to a's first")
			default:
				output.Shape[axis] += x.Shape[axis]
			}
		}
		return output
	})
}
