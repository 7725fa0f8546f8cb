package elemwise

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

// floatLoop returns the Go loop of a mode. size is that of an output element.
func floatLoop[T float](op *ops.Elemwise, size int) loop {
	switch op.Mode {
	case ops.Div:
		return byRows(div[T])
	case ops.HSwish:
		return byRows(hswish[T])
	case ops.Pow:
		return ofTwo[T](math.Pow)
	case ops.Rem:
		return ofTwo[T](math.Mod)
	case ops.Mod:
		return ofTwo[T](func(a, b float64) float64 { return floored(math.Mod(a, b), b) })
	}
	function := functionOf(op)
	if function == nil {
		return numberLoop[T](op.Mode, size)
	}
	return byRows(func(y []T, a, _, _, _ row[T]) {
		for i := range y {
			y[i] = T(function(float64(a.at(i))))
		}
	})
}

func ofTwo[T float](function func(a, b float64) float64) loop {
	return byRows(func(y []T, a, b, _, _ row[T]) {
		for i := range y {
			y[i] = T(function(float64(a.at(i)), float64(b.at(i))))
		}
	})
}

func hswish[T float](y []T, a, _, _, _ row[T]) {
	for i := range y {
		x := a.at(i)
		y[i] = x * (min(max(x+3, 0), 6) / 6)
	}
}

// functionOf returns a mode of one operand that is computed in float64, or nil for any other.
func functionOf(op *ops.Elemwise) func(x float64) float64 {
	alpha32, beta32 := coefficients(op)
	alpha, beta := float64(alpha32), float64(beta32)
	switch op.Mode {
	case ops.LeakyReLU:
		return rectified(1, func(x float64) float64 { return alpha * x })
	case ops.ELU:
		return rectified(beta, func(x float64) float64 { return beta * alpha * math.Expm1(x) })
	case ops.CELU:
		return rectified(1, func(x float64) float64 { return alpha * math.Expm1(x/alpha) })
	case ops.HardSigmoid:
		return func(x float64) float64 { return min(max(alpha*x+beta, 0), 1) }
	}
	return functions[op.Mode]
}

// rectified is a line above 0, and another function up to there.
func rectified(slope float64, below func(float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		if x > 0 {
			return slope * x
		}
		return below(x)
	}
}

var functions = map[ops.ElemwiseMode]func(x float64) float64{
	ops.Tanh: math.Tanh, ops.Exp: math.Exp, ops.Erf: math.Erf, ops.Log: math.Log, ops.Sqrt: math.Sqrt,
	ops.Sin: math.Sin, ops.Cos: math.Cos, ops.Floor: math.Floor, ops.Ceil: math.Ceil, ops.Round: math.RoundToEven,

	ops.Rsqrt:    func(x float64) float64 { return 1 / math.Sqrt(x) },
	ops.Sigmoid:  func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	ops.SiLU:     func(x float64) float64 { return x / (1 + math.Exp(-x)) },
	ops.GELU:     func(x float64) float64 { return x / 2 * math.Erfc(x/-math.Sqrt2) },
	ops.GELUTanh: func(x float64) float64 { return x / (1 + math.Exp(-2*math.Sqrt2/math.SqrtPi*x*(1+0.044715*x*x))) },
	ops.Softplus: softplus,
	ops.Mish:     func(x float64) float64 { return x * math.Tanh(softplus(x)) },
}

func softplus(x float64) float64 {
	if x > 0 {
		return x + math.Log1p(math.Exp(-x))
	}
	return math.Log1p(math.Exp(x))
}
