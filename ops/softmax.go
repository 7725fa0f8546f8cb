package ops

import (
	"cmp"
	"math"
)

// Softmax turns each line of floats along one axis into shares that add up to 1:
//
//	y[i] = exp(x[i] − m) / Σ exp(x[j] − m)
//
// where j runs along the axis, and m is the largest x[j]. An input of −∞ gets
// the share 0. A line that holds NaN or +∞, or only −∞, gives NaN throughout.
//
// On codes, RoundDouble fixes the output's quantization as TFLite does: the scale is 1/256
// and the least code stands for 0, or with Log, it is 1/16 and the greatest code does.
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
		if op.OutputScale != 0 && op.Rounding == RoundDouble && c.ok() {
			op.checkFixedPoint(c, x)
		}
		output.Shape = x.Shape
		return output
	})
}

func (op *Softmax) checkFixedPoint(c *checker, x Spec) {
	lo, hi := x.DType.Range()
	scale, zero := 1.0/256, lo
	if op.Log {
		scale, zero = 1.0/16, hi
	}
	if math.Abs(float64(op.OutputScale)/scale-1) > 1e-3 { // Converters round it.
		c.fail("output_scale", "%v must be %v under the rounding double; float takes any", op.OutputScale, scale)
	}
	if int64(op.OutputZeroPoint) != zero {
		c.fail("output_zero_point", "%d must be %d under the rounding double; float takes any", op.OutputZeroPoint, zero)
	}
	if step := float64(cmp.Or(op.Beta, 1)) * float64(x.Quantization.ScaleOf(0)); step <= 0x1p-26 {
		c.fail("input", "scale times beta, %.3g, must be above 2^-26 under the rounding double", step)
	}
}
