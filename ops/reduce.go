package ops

import "slices"

// Reduce combines the cells along some axes into one.
type Reduce struct {
	Mode ReduceMode
	// Axes count from 0, or if negative from the end. Empty means all.
	Axes     []int
	KeepDims bool // leave each of Axes in the output, with length 1
	Last     bool // of equal extremes, ReduceArgMax and ReduceArgMin give the last and not the first
	// Requantization is for codes. RoundDouble serves ReduceSum and ReduceMean, and the other modes
	// need RoundFloat. ReduceMax and ReduceMin need none to keep the input's scale and zero point,
	// and ReduceArgMax and ReduceArgMin take none.
	Requantization
}

// ReduceMode is the function of a [Reduce].
type ReduceMode uint8

// The modes. Integer arithmetic wraps. An integer mean is summed in int64, and truncates.
// To ReduceArgMax and ReduceArgMin, a NaN is both the greatest and the least.
const (
	ReduceSum       ReduceMode = iota // Σ x
	ReduceMean                        // Σ x / their number
	ReduceMax                         // the greatest, or NaN if there is one; it keeps the input's quantization
	ReduceMin                         // the least, likewise
	ReduceProd                        // Π x
	ReduceL1                          // Σ |x|
	ReduceSumSquare                   // Σ x²
	ReduceL2                          // √(Σ x²), of floats
	ReduceLogSumExp                   // log(Σ exp(x)), of floats
	ReduceArgMax                      // the int64 position of the greatest, in row-major order over Axes
	ReduceArgMin                      // that of the least
)

var reduceModeNames = []string{
	"sum", "mean", "max", "min", "prod", "l1", "sum_square", "l2", "log_sum_exp", "argmax", "argmin",
}

// String returns the name that case files use.
func (m ReduceMode) String() string { return enumName(reduceModeNames, m) }

// Name returns "reduce".
func (*Reduce) Name() string { return "reduce" }

func (*Reduce) inputNames() []string { return []string{"input"} }

// Output implements [Operator].
func (op *Reduce) Output(inputs ...Spec) (Spec, error) { return unaryOutput(op, inputs, op.size) }

func (op *Reduce) size(c *checker, x Spec) Spec {
	c.enum("mode", uint8(op.Mode), reduceModeNames)
	output := Spec{DType: x.DType}
	switch {
	case op.Mode >= ReduceArgMax:
		output.DType = Int64
		if op.OutputScale != 0 || op.OutputZeroPoint != 0 {
			c.fail("mode", "%v gives positions, so leave out output_scale and output_zero_point", op.Mode)
		}
	case op.OutputScale != 0 || op.OutputZeroPoint != 0 || op.Mode >= ReduceL2:
		output = c.floatsOrCodes(op.Requantization, x)
	case op.Mode == ReduceMax || op.Mode == ReduceMin:
		output.Quantization = x.Quantization
	case x.DType == Bool:
		c.fail("mode", "%v does not take bool; use max for any, or min for all", op.Mode)
	case x.DType.is8Bit() && len(x.Quantization.Scale) > 0:
		c.fail("output_scale", "is missing; the %v of codes needs one", op.Mode)
	}
	axes := c.axes("axes", op.Axes, x.Shape)
	output.Shape = Shape{}
	for axis, length := range x.Shape {
		if len(axes) > 0 && !slices.Contains(axes, axis) {
			output.Shape = append(output.Shape, length)
		} else if op.KeepDims {
			output.Shape = append(output.Shape, 1)
		}
	}
	op.checkRounding(c, x, x.Shape.Len()/output.Shape.Len())
	return output
}

// checkRounding refuses fixed-point arithmetic where TFLite has none.
func (op *Reduce) checkRounding(c *checker, x Spec, cells int) {
	const mostCodes = 1 << 23
	switch {
	case op.OutputScale == 0 || op.Rounding == RoundFloat || op.Mode <= ReduceMean && cells <= mostCodes:
	case op.Mode <= ReduceMean:
		c.fail("rounding", "%v adds in int32, which is safe for %d codes but not for %d; use rounding float",
			op.Rounding, mostCodes, cells)
	case op.Mode <= ReduceMin:
		c.keepsCodes(op.Requantization, x)
	default:
		c.fail("rounding", "%v has no rule for %v of codes; use rounding float", op.Rounding, op.Mode)
	}
}
