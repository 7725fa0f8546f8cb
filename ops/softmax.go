package ops

// Softmax turns each line of floats along one axis into shares that add up to 1:
//
//	y[i] = exp(x[i] − m) / Σ exp(x[j] − m)
//
// where j runs along the axis, and m is the largest x[j]. An input of −∞ gets
// the share 0. A line that holds NaN or +∞, or only −∞, gives NaN throughout.
type Softmax struct {
	// Axis counts from 0, or if negative from the end: −1 is the last.
	Axis int
}

// Name returns "softmax".
func (*Softmax) Name() string { return "softmax" }

func (*Softmax) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Softmax) Output(inputs ...Spec) (Spec, error) {
	if op == nil {
		return Spec{}, errNilOperator()
	}
	c := checker{op: op}
	if !c.inputs(inputs, 1) {
		return Spec{}, c.err
	}
	x := inputs[0]
	switch rank := len(x.Shape); {
	case !x.DType.IsFloat():
		c.fail("input", "is %v; it must be float32 or float64", x.DType)
	case rank == 0:
		c.fail("input", "is a scalar; it needs an axis")
	case op.Axis < -rank || op.Axis >= rank:
		c.fail("axis", "%d must be from %d to %d, for an input of shape %v", op.Axis, -rank, rank-1, x.Shape)
	}
	return c.result(Spec{DType: x.DType, Shape: x.Shape})
}
