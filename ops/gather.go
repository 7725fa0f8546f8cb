package ops

import "slices"

// Gather picks positions along an axis of its first input, by the int32 or int64 values of its second:
//
//	y[i…, j…, k…] = input[i…, indices[j…], k…]
//
// A negative index counts from the end, and one outside the axis is an error.
type Gather struct {
	Axis int // if negative, counted from the end
}

// Name returns "gather".
func (*Gather) Name() string { return "gather" }

func (*Gather) inputNames() []string { return []string{"input", "indices"} }

// Output implements [Operator].
func (op *Gather) Output(inputs ...Spec) (Spec, error) {
	return checkedOutput(op, inputs, 2, func(c *checker) Spec {
		x, indices := inputs[0], inputs[1]
		if indices.DType != Int32 && indices.DType != Int64 {
			c.fail("indices", "is %v; it must be int32 or int64", indices.DType)
		}
		axis := c.axis("axis", op.Axis, x.Shape)
		if c.ok() {
			x.Shape = slices.Concat(x.Shape[:axis], indices.Shape, x.Shape[axis+1:])
		}
		return x
	})
}
