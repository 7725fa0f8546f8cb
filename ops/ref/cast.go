package ref

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(cast) }

func cast(op *ops.Cast, inputs []ops.AnyTensor) *Definition {
	from := inputs[0].Spec().DType
	return broadcasting(inputs, ops.Spec{DType: op.To}, func(operands operandCells, _ []int, t *Trace) (Cell, error) {
		y, how := castCell(op, from, operands[0])
		if from.IsFloat() {
			t.step("cast", y.Float, "%v %s", preciseNumber(operands[0].Float), how)
		} else {
			t.step("cast", y.Float, "%d %s", operands[0].Int, how)
		}
		return y, nil
	})
}

func castCell(op *ops.Cast, from ops.DType, x Cell) (y Cell, how string) {
	switch {
	case op.Half:
		return Cell{Float: nearestHalf(x.Float)}, "to the nearest float16"
	case op.To == ops.Float32 && !from.IsFloat():
		return Cell{Float: float64(float32(x.Int))}, "to the nearest float32"
	case op.To == ops.Float32:
		return Cell{Float: float64(float32(x.Float))}, "to the nearest float32"
	case op.To == ops.Float64:
		return Cell{Float: x.Float}, "to the nearest float64"
	case op.To == ops.Bool && x.Float != 0:
		return intCell(1), "is not 0, so true"
	case op.To == ops.Bool:
		return intCell(0), "is false"
	case !from.IsFloat() && wrap(x.Int, op.To) == x.Int:
		return x, "fits " + op.To.String()
	case !from.IsFloat():
		return intCell(wrap(x.Int, op.To)), "cut to the bits of " + op.To.String()
	case !op.To.Holds(math.Trunc(x.Float)):
		return Cell{Bound: math.Inf(1)}, "is outside " + op.To.String() + ", so the result is unspecified"
	}
	return intCell(int64(x.Float)), "without its fraction"
}

// nearestHalf rounds to 11 significant bits, or to a multiple of 2⁻²⁴ if that is coarser.
func nearestHalf(x float64) float64 {
	const largest = 65504
	_, exponent := math.Frexp(x)
	step := math.Ldexp(1, max(exponent-11, -24))
	y := math.RoundToEven(x/step) * step
	if math.Abs(y) > largest {
		return math.Copysign(math.Inf(1), x)
	}
	return y
}
