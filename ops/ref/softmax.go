package ref

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(softmax) }

// softmaxLine is what the cells of a line have in common.
type softmaxLine struct {
	largest, total float64 // m, and Σ exp(x − m)
	distances      float64 // Σ exp(x − m)·(m − x): rounding a distance d moves exp(−d) by d roundings
}

func sumLine(values []float64, beta float64) softmaxLine {
	line := softmaxLine{largest: slices.Max(values)}
	for _, x := range values {
		distance := beta * (line.largest - x)
		power := math.Exp(-distance)
		line.total += power
		if power > 0 {
			line.distances += power * distance
		}
	}
	return line
}

func softmaxLines(op *ops.Softmax, shape ops.Shape) lines {
	return linesAlong(shape, mod(op.Axis, len(shape)))
}

func softmax(op *ops.Softmax, inputs []ops.AnyTensor) *Definition {
	define := func(floats []ops.AnyTensor) *Definition { return softmaxOnFloats(op, floats[0]) }
	switch {
	case op.OutputScale == 0:
		return define(inputs)
	case op.Rounding == ops.RoundDouble:
		return softmaxInFixedPoint(op, inputs[0])
	}
	return throughFloats(op.Requantization, inputs, define)
}

func softmaxOnFloats(op *ops.Softmax, x ops.AnyTensor) *Definition {
	spec, l, beta := x.Spec(), softmaxLines(op, x.Spec().Shape), float64(cmp.Or(op.Beta, 1))
	lineFrom := perLine(l, x, func(values []float64) softmaxLine { return sumLine(values, beta) })
	cell := func(at []int, t *Trace) (Cell, error) {
		offset := spec.Shape.Offset(at...)
		first := l.first(offset)
		line, own, f := lineFrom(first), x.Float(offset), formatOf(spec.DType)
		largest, total := line.largest, line.total
		distance := beta * (largest - own)
		power := math.Exp(-distance)
		if t != nil {
			l.list(t, x, first, func(x float64) float64 { return math.Exp(beta * (x - largest)) })
			exponent := exponentFormula(beta, largest)
			t.XFormula = "exp(" + exponent(4, "%s") + ")"
			t.step("max", largest, "of the %d inputs in its line", l.length())
			t.gather(CombineSum, "sum", total, "Σ exp(%s) over %d inputs", exponent(7, "x"), l.length())
			if text := exponent(7, fmt.Sprintf("%.7g", own)); op.Log {
				t.step("log", math.Log(total), "log(%v)", total)
				t.step("sub", -distance-math.Log(total), "%s − %v", text, math.Log(total))
			} else {
				t.step("exp", power, "exp(%s)", text)
				t.step("div", power/total, "%v / %v", power, total)
			}
		}

		// A distance may be rounded three times, on its way to a power of two, and once more
		// if it is scaled. Each exponential adds 8 roundings, and the sum one for each term.
		perDistance, scaled := 3.0, beta != 1 || op.OutputScale != 0
		if scaled {
			perDistance++
		}
		roundings := perDistance*line.distances/total + 8 + float64(l.length())
		if scaled {
			roundings += 2 * beta * math.Abs(largest) // The inputs may be scaled before the largest is taken off.
		}
		if op.Log {
			// The sum's relative error is its logarithm's absolute one. That has 4 roundings of its own.
			y := -distance - math.Log(total)
			return sensitive(f.rounded(y, 1, roundings+5*math.Abs(y)), math.Abs(y)+beta*(math.Abs(own)+math.Abs(largest))), nil
		}
		if power > 0 {
			roundings += perDistance * distance
		}
		return f.rounded(power/total, power/total, roundings+8+2), nil // its own exponential, and the quotient
	}
	return &Definition{output: ops.Spec{DType: spec.DType, Shape: spec.Shape}, terms: float64(l.length()), cell: cell}
}

// exponentFormula returns a function that writes β·(x − m), with so many digits.
func exponentFormula(beta, largest float64) func(digits int, x string) string {
	sign := "−"
	if largest < 0 && finite(largest) {
		sign, largest = "+", -largest
	}
	return func(digits int, x string) string {
		text := fmt.Sprintf("%s %s %.*g", x, sign, digits, largest)
		if beta == 1 {
			return text
		}
		return fmt.Sprintf("%.*g·(%s)", digits, beta, text)
	}
}
