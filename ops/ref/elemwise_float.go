package ref

import (
	"cmp"
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

func applyFloat(op *ops.Elemwise, f format, x []float64) Cell {
	relative := func(y, roundings float64) Cell { return f.rounded(y, math.Abs(y), roundings) }
	var s sum
	switch op.Mode {
	case ops.Add, ops.Mean:
		s.addend(x[0])
		for _, term := range x[1:] {
			s.add(term, 1)
		}
		if op.Mode == ops.Mean {
			return meanCell(f, s.cell(f), float64(len(x)))
		}
		return s.cell(f)
	case ops.FMA3:
		s.add(x[0], x[1])
		s.addend(x[2])
		return s.cell(f)
	case ops.FMA4:
		s.add(x[0], x[1])
		s.add(x[2], x[3])
		return s.cell(f)
	case ops.Sub:
		return sensitive(relative(x[0]-x[1], 2), math.Abs(x[0])+math.Abs(x[1]))
	case ops.Mul:
		return relative(x[0]*x[1], 2)
	case ops.Div:
		return relative(x[0]/x[1], 2)
	case ops.PReLU:
		if x[0] > 0 {
			return relative(x[0], 2)
		}
		return relative(x[0]*x[1], 2)
	case ops.Pow:
		y := math.Pow(x[0], x[1])
		return sensitive(relative(y, 8), math.Abs(y*x[1])*(1+math.Abs(math.Log(math.Abs(x[0])))))
	case ops.Mod:
		remainder := math.Mod(x[0], x[1]) // It is exact.
		if y := withDivisorsSign(remainder, x[1]); y != remainder {
			return sensitive(relative(y, 2), math.Abs(x[0]))
		}
		return Cell{Float: remainder}
	case ops.Rem:
		return Cell{Float: math.Mod(x[0], x[1])}
	case ops.SquaredDifference:
		difference := x[0] - x[1]
		return sensitive(relative(difference*difference, 4), 2*math.Abs(difference)*(math.Abs(x[0])+math.Abs(x[1])))
	}
	if function := functions[op.Mode]; function != nil {
		return function(f, x[0], float64(op.Alpha), float64(op.Beta))
	}
	return Cell{Float: choose(op.Mode, x)}
}

// meanCell divides a sum. The division may be a product with a rounded reciprocal.
func meanCell(f format, total Cell, count float64) Cell {
	cell := f.rounded(total.Float/count, total.Magnitude/count, 2)
	cell.Bound += total.Bound / count
	cell.Terms, cell.Norm = total.Terms, total.Norm/count
	return cell
}

// function is a mode of one operand.
type function func(f format, a, alpha, beta float64) Cell

var functions = map[ops.ElemwiseMode]function{
	ops.Sigmoid: absolute(8, logistic),
	ops.Tanh:    absolute(8, math.Tanh),
	ops.HSwish:  absolute(8, func(a float64) float64 { return a * (min(max(a+3, 0), 6) / 6) }),
	ops.Erf:     absolute(8, math.Erf),

	ops.SiLU:     gated(5, logistic),
	ops.GELU:     gated(6, func(a float64) float64 { return math.Erfc(-a/math.Sqrt2) / 2 }),
	ops.GELUTanh: gated(6, func(a float64) float64 { return logistic(math.Sqrt(8/math.Pi) * (a + 0.044715*a*a*a)) }),
	ops.Mish:     gated(8, func(a float64) float64 { return math.Tanh(softplus(a)) }),

	ops.Exp:      magnifying(8, math.Exp, func(a, y float64) float64 { return a * y }),
	ops.Softplus: absolute(4, softplus),
	ops.Log:      magnifying(4, math.Log, func(_, _ float64) float64 { return 1 }),
	ops.Sqrt:     magnifying(2, math.Sqrt, func(_, y float64) float64 { return y }),
	ops.Rsqrt:    magnifying(4, rsqrt, func(_, y float64) float64 { return y }),
	ops.Sin:      magnifying(4, math.Sin, func(a, _ float64) float64 { return a }),
	ops.Cos:      magnifying(4, math.Cos, func(a, _ float64) float64 { return a }),

	ops.Floor: whole(math.Floor), ops.Ceil: whole(math.Ceil), ops.Round: whole(math.RoundToEven),

	ops.LeakyReLU: func(f format, a, alpha, _ float64) Cell {
		if a > 0 {
			return Cell{Float: a}
		}
		return f.rounded(alpha*a, math.Abs(alpha*a), 2)
	},
	ops.ELU:  func(f format, a, alpha, beta float64) Cell { return exponentialUnit(f, a, 1, alpha, cmp.Or(beta, 1)) },
	ops.CELU: func(f format, a, alpha, _ float64) Cell { return exponentialUnit(f, a, alpha, alpha, 1) },
	ops.HardSigmoid: func(f format, a, alpha, beta float64) Cell {
		line := float64(alpha*a) + beta
		cell := f.rounded(line, math.Abs(alpha*a)+math.Abs(beta), 3)
		if line+cell.Bound < 0 || line-cell.Bound > 1 {
			cell = Cell{}
		}
		cell.Float = min(max(line, 0), 1)
		return cell
	},
}

func logistic(a float64) float64 { return 1 / (1 + math.Exp(-a)) }

func rsqrt(a float64) float64 { return 1 / math.Sqrt(a) }

func softplus(a float64) float64 { return max(a, 0) + math.Log1p(math.Exp(-math.Abs(a))) }

// absolute is for a function that libraries approximate to so many roundings of 1, however small its value.
func absolute(roundings float64, of func(float64) float64) function {
	return func(f format, a, _, _ float64) Cell {
		y := of(a)
		return f.rounded(y, max(1, math.Abs(y)), roundings)
	}
}

// gated is a times a gate from 0 to 1, which is off by so many roundings of 1.
func gated(roundings float64, gate func(float64) float64) function {
	return func(f format, a, _, _ float64) Cell { return f.rounded(a*gate(a), math.Abs(a), roundings) }
}

// magnifying is for a function with a relative error. effect is about a times its slope.
func magnifying(roundings float64, of func(float64) float64, effect func(a, y float64) float64) function {
	return func(f format, a, _, _ float64) Cell {
		y := of(a)
		return sensitive(f.rounded(y, math.Abs(y), roundings), math.Abs(effect(a, y)))
	}
}

func whole(of func(float64) float64) function {
	return func(_ format, a, _, _ float64) Cell { return Cell{Float: of(a)} }
}

// exponentialUnit is β·a, or β·α·(exp(a/width) − 1). Libraries round the exponential before they subtract.
func exponentialUnit(f format, a, width, alpha, beta float64) Cell {
	if a > 0 {
		return f.rounded(beta*a, math.Abs(beta*a), 2)
	}
	power := math.Exp(a / width)
	magnitude := math.Abs(beta*alpha) * max(1, power*(1+a/width))
	if power == 0 {
		magnitude = math.Abs(beta * alpha)
	}
	return f.rounded(beta*alpha*math.Expm1(a/width), magnitude, 4)
}

// sensitive raises the Magnitude of a function that magnifies its inputs' errors.
func sensitive(cell Cell, magnitude float64) Cell {
	if finite(magnitude) {
		cell.Magnitude = max(cell.Magnitude, magnitude)
	}
	return cell
}
