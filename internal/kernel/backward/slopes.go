package backward

import (
	"cmp"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

const mostOperands = 6

// slope is that of an elementwise mode along one operand, given all of them.
type slope func(x []float64) float64

// when returns one of two numbers.
func when(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}

func sigmoid(a float64) float64 { return 1 / (1 + math.Exp(-a)) }

// unarySlopes are those without settings.
var unarySlopes = map[ops.ElemwiseMode]func(a float64) float64{
	ops.Log:    func(a float64) float64 { return 1 / a },
	ops.Sqrt:   func(a float64) float64 { return 0.5 / math.Sqrt(a) },
	ops.Rsqrt:  func(a float64) float64 { return -0.5 / math.Sqrt(a) / a },
	ops.Sin:    math.Cos,
	ops.Cos:    func(a float64) float64 { return -math.Sin(a) },
	ops.Erf:    func(a float64) float64 { return 2 / math.SqrtPi * math.Exp(-a*a) },
	ops.HSwish: func(a float64) float64 { return when(a <= -3, 0, when(a >= 3, 1, (2*a+3)/6)) },
	ops.SiLU: func(a float64) float64 {
		s := sigmoid(a)
		return s * (1 + a*(1-s))
	},
	ops.GELU: func(a float64) float64 {
		return (1+math.Erf(a/math.Sqrt2))/2 + a*math.Exp(-a*a/2)/(math.Sqrt2*math.SqrtPi)
	},
	ops.GELUTanh: func(a float64) float64 {
		const scale, cubic = 2 * math.Sqrt2 / math.SqrtPi, 0.044715
		s := sigmoid(scale * a * (1 + cubic*a*a))
		return s + s*(1-s)*a*scale*(1+3*cubic*a*a)
	},
	ops.Mish: func(a float64) float64 {
		t := math.Tanh(math.Log1p(math.Exp(a)))
		return t + a*(1-t*t)*sigmoid(a)
	},
}

// slopeOf is for operand i of a mode that no chain of forward operators serves.
func slopeOf(op *ops.Elemwise, i int) slope {
	if f := unarySlopes[op.Mode]; f != nil {
		return func(x []float64) float64 { return f(x[0]) }
	}
	alpha, beta := float64(op.Alpha), float64(op.Beta)
	switch op.Mode {
	case ops.LeakyReLU:
		return func(x []float64) float64 { return when(x[0] > 0, 1, alpha) }
	case ops.ELU:
		return func(x []float64) float64 { return cmp.Or(beta, 1) * when(x[0] > 0, 1, alpha*math.Exp(x[0])) }
	case ops.CELU:
		return func(x []float64) float64 { return when(x[0] > 0, 1, math.Exp(x[0]/alpha)) }
	case ops.HardSigmoid:
		return func(x []float64) float64 { return when(0 < alpha*x[0]+beta && alpha*x[0]+beta < 1, alpha, 0) }
	case ops.PReLU:
		return func(x []float64) float64 { return when(x[0] > 0, float64(1-i), x[1-i]) }
	case ops.SquaredDifference:
		return func(x []float64) float64 { return 2 * (x[i] - x[1-i]) }
	case ops.Div:
		return func(x []float64) float64 { return -x[0] / x[1] / x[1] }
	case ops.Mod:
		return func(x []float64) float64 { return -math.Floor(x[0] / x[1]) }
	case ops.Rem:
		return func(x []float64) float64 { return -math.Trunc(x[0] / x[1]) }
	case ops.Min:
		return func(x []float64) float64 { return share(x, i, slices.Min(x)) }
	case ops.Max:
		return func(x []float64) float64 { return share(x, i, slices.Max(x)) }
	case ops.Pow:
		return powerSlopes[i]
	case ops.Clip:
		return clipSlopes[i]
	}
	return func([]float64) float64 { return 0 } // Sign and the roundings are steps.
}

// share divides 1 among the operands that equal the result.
func share(x []float64, i int, result float64) float64 {
	equal := 0.0
	for _, v := range x {
		equal += when(v == result, 1, 0)
	}
	return when(x[i] == result, 1/equal, 0)
}

var powerSlopes = [...]slope{
	func(x []float64) float64 { return when(x[1] == 0, 0, x[1]*math.Pow(x[0], x[1]-1)) },
	func(x []float64) float64 { return when(x[0] == 0 && x[1] >= 0, 0, math.Pow(x[0], x[1])*math.Log(x[0])) },
}

var clipSlopes = [...]slope{
	func(x []float64) float64 { return when(x[1] <= x[0] && x[0] <= x[2], 1, 0) },
	func(x []float64) float64 { return when(x[0] < x[1] && x[1] < x[2], 1, 0) },
	func(x []float64) float64 { return when(x[2] < x[0] || x[2] < x[1], 1, 0) },
}
