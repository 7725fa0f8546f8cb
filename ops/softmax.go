package ops

import "math"

// Softmax turns each line of floats along one axis into shares that add up to 1:
//
//	y[i] = exp(x[i] − m) / Σ exp(x[j] − m)
//
// where j runs along the axis, and m is the largest x[j]. An input of −∞ gets
// the share 0. A line that holds NaN or +∞, or only −∞, gives NaN throughout.
type Softmax struct {
	// Axis counts from 0, or if negative from the end: −1 is the last.
	Axis int
	Log  bool // give the logarithm of each share
	// Beta multiplies the input first, as TFLite's does. Zero means 1.
	Beta float32
	Requantization
}

// Name returns "softmax".
func (*Softmax) Name() string { return "softmax" }

func (*Softmax) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Softmax) Output(inputs ...Spec) (Spec, error) {
	return unaryOutput(op, inputs, func(c *checker, x Spec) Spec {
		c.axis("axis", op.Axis, x.Shape)
		if !(op.Beta >= 0) || math.IsInf(float64(op.Beta), 0) {
			c.fail("beta", "%v must be positive and finite", op.Beta)
		}
		output := c.floatsOrCodes(op.Requantization, x)
		output.Shape = x.Shape
		return output
	})
}
