package ref

import (
	"cmp"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// elemwiseAdjoint is that of operand i. An axis along which it repeats is summed.
func elemwiseAdjoint(op *ops.Elemwise, inputs []ops.AnyTensor, i int, output ops.Spec) adjoint {
	shape, f := inputs[i].Spec().Shape, formatOf(output.DType)
	repeats := repeatsOf(shape, output.Shape)
	a, partner := adjoint{shape: shape}, partnerOf(op.Mode, i)
	if partner != nowhere {
		a.factors = inputs[partner]
	}
	a.uses = func(at []int, visit func(use)) {
		x := make([]float64, len(inputs))
		for offset := range repeats(at) {
			index := output.Shape.Index(offset)
			if partner != nowhere {
				visit(times(offset, a.factors, repeatedOffset(a.factors.Spec().Shape, index), 0))
				continue
			}
			for j, input := range inputs {
				x[j] = input.Float(repeatedOffset(input.Spec().Shape, index))
			}
			u := slopeOf(op, f, x, i)
			u.output, u.factor = offset, nowhere
			visit(u)
		}
	}
	return a
}

// partnerOf returns the operand that multiplies operand i, and so is its slope.
func partnerOf(mode ops.ElemwiseMode, i int) int {
	if mode == ops.Mul || mode == ops.FMA4 || mode == ops.FMA3 && i < 2 {
		return i ^ 1
	}
	return nowhere
}

// slopeOf returns the slope of a mode along operand i, with its slack.
func slopeOf(op *ops.Elemwise, f format, x []float64, i int) use {
	switch op.Mode {
	case ops.Add, ops.FMA3:
		return use{slope: 1}
	case ops.Sub:
		return use{slope: float64(1 - 2*i)}
	case ops.Neg:
		return use{slope: -1}
	case ops.Mean:
		return f.slope(1/float64(len(x)), 1/float64(len(x)), 1)
	case ops.Where:
		return use{slope: oneIf((x[0] != 0) == (i == 1))}
	case ops.Sign, ops.Floor, ops.Ceil, ops.Round:
		return use{}
	}
	u, smooth := smoothSlope(op, f, x, i)
	if !smooth {
		u = kinkedSlope(op, f, x, i)
	}
	// Libraries differ in the branch that a NaN takes, and in where they meet ∞·0.
	if slices.ContainsFunc(x, func(v float64) bool { return math.IsNaN(v) || smooth && !finite(v) }) {
		u.slack = math.Inf(1)
	}
	return u
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// slope is a use whose slope may be off by some roundings of a magnitude. It is unspecified past the type's range.
func (f format) slope(value, magnitude, roundings float64) use {
	if magnitude = math.Abs(magnitude); finite(value) && magnitude > f.largest {
		return use{slope: value, slack: math.Inf(1)}
	}
	return use{slope: value, slack: f.rounded(value, magnitude, roundings).Bound}
}

// kinkedSlope is for the modes that are made of pieces. On a kink it takes PyTorch's side.
func kinkedSlope(op *ops.Elemwise, f format, x []float64, i int) use {
	a, alpha, beta := x[0], float64(op.Alpha), float64(op.Beta)
	switch op.Mode {
	case ops.Min, ops.Max: // Equal operands get equal shares.
		winners, y := 0.0, choose(op.Mode, x)
		for _, v := range x {
			winners += oneIf(v == y)
		}
		if x[i] != y || winners == 1 {
			return use{slope: oneIf(x[i] == y)}
		}
		return f.slope(1/winners, 1/winners, 1)
	case ops.Clip:
		lo, hi := x[1], x[2]
		return use{slope: oneIf([...]bool{lo <= a && a <= hi, a < lo && lo < hi, a > hi || hi < lo}[i])}
	case ops.PReLU:
		if a > 0 {
			return use{slope: oneIf(i == 0)}
		}
		return use{slope: x[1-i]}
	case ops.Abs:
		return use{slope: oneIf(a > 0) - oneIf(a < 0)}
	case ops.ReLU:
		return use{slope: oneIf(a > 0)}
	case ops.ReLU6:
		return use{slope: oneIf(0 < a && a < 6)}
	case ops.LeakyReLU:
		if a > 0 {
			return use{slope: 1}
		}
		return use{slope: alpha}
	case ops.HSwish:
		if a <= -3 || a >= 3 {
			return use{slope: oneIf(a > 0)}
		}
		return f.slope(a/3+0.5, 1.5, 4)
	case ops.ELU:
		return exponentialSlope(f, a, 1, alpha, cmp.Or(beta, 1))
	case ops.CELU:
		return exponentialSlope(f, a, alpha, 1, 1)
	}
	// HardSigmoid's kinks are where a rounded line crosses 0 and 1.
	line := float64(alpha*a) + beta
	doubt := f.rounded(line, math.Abs(alpha*a)+math.Abs(beta), 3).Bound
	return use{
		slope: alpha * oneIf(0 < line && line < 1),
		slack: math.Abs(alpha) * oneIf(min(math.Abs(line), math.Abs(line-1)) <= doubt),
	}
}

// exponentialSlope is β, or β·α·exp(a/width). Libraries may compute it from the output,
// in which a small exponential has been rounded away.
func exponentialSlope(f format, a, width, alpha, beta float64) use {
	if a > 0 {
		return use{slope: beta}
	}
	slope := beta * alpha * math.Exp(a/width)
	if slope == 0 {
		return f.slope(0, beta*alpha, 10)
	}
	return f.slope(slope, max(math.Abs(beta*alpha), math.Abs(slope)*(1+a/width)), 10)
}

// smoothSlope is for the other modes. Where libraries take the slope from the output, it inherits that error.
func smoothSlope(op *ops.Elemwise, f format, x []float64, i int) (u use, smooth bool) {
	relative := func(slope, roundings float64) (use, bool) { return f.slope(slope, slope, roundings), true }
	a, b := x[0], x[len(x)-1]
	// gated is the slope of a times a gate. Far from 0 the gate is saturated, and has no error to magnify.
	gated := func(gate, slope, roundings float64) (use, bool) {
		return f.slope(gate+a*slope, 1+min(math.Abs(a), 100), roundings), true
	}
	switch op.Mode {
	case ops.Div:
		return relative([...]float64{1 / b, -a / b / b}[i], 4)
	case ops.Pow:
		return powerSlope(f, a, b, i), true
	case ops.Mod, ops.Rem:
		return remainderSlope(op.Mode, f, a, b, i), true
	case ops.SquaredDifference:
		return relative(2*(a-b)*float64(1-2*i), 2)
	case ops.Exp:
		return relative(math.Exp(a), 8)
	case ops.Log:
		return relative(1/a, 2)
	case ops.Sqrt:
		return relative(rsqrt(a)/2, 4)
	case ops.Rsqrt:
		return relative(-rsqrt(a)/a/2, 16)
	case ops.Sin:
		return relative(math.Cos(a), 4)
	case ops.Cos:
		return relative(-math.Sin(a), 4)
	case ops.Sigmoid:
		return f.slope(logistic(a)*logistic(-a), 1, 10), true
	case ops.Tanh:
		return f.slope(4*logistic(2*a)*logistic(-2*a), 1, 18), true
	case ops.Softplus:
		return f.slope(logistic(a), 1, 8), true
	case ops.Erf:
		return f.slope(2/math.SqrtPi*math.Exp(-a*a), 1, 12), true
	case ops.SiLU:
		return gated(logistic(a), logistic(a)*logistic(-a), 10)
	case ops.GELU:
		return gated(math.Erfc(-a/math.Sqrt2)/2, math.Exp(-a*a/2)/math.Sqrt(2*math.Pi), 10)
	case ops.GELUTanh:
		scale := math.Sqrt(8 / math.Pi)
		z := scale * (a + 0.044715*a*a*a)
		if math.Abs(a*a*a) > f.largest {
			return use{slope: logistic(z), slack: math.Inf(1)}, true
		}
		return gated(logistic(z), logistic(z)*logistic(-z)*scale*(1+3*0.044715*a*a), 32)
	case ops.Mish:
		gate := math.Tanh(softplus(a))
		return gated(gate, (1-gate*gate)*logistic(a), 18)
	}
	return u, false
}

// powerSlope is b·a^(b−1) or a^b·log a. As in PyTorch it is 0 where the power is constant: for b = 0, or a = 0.
func powerSlope(f format, a, b float64, i int) use {
	if i == 0 && b == 0 || i == 1 && a == 0 && b >= 0 {
		return use{}
	}
	power, factor, roundings := math.Pow(a, b), math.Log(a), 14.0
	if i == 0 {
		power, factor = math.Pow(a, b-1), b
	}
	if i == 0 && a != 0 {
		roundings += math.Abs((b - 1) * math.Log(math.Abs(a))) // The exponent b − 1 is rounded.
	}
	u := f.slope(power*factor, power*factor, roundings)
	if finite(u.slope) { // The power alone may leave the type's range.
		u.slack += f.slope(power, power, 0).slack * max(math.Abs(factor), 1)
	}
	return u
}

// remainderSlope is 1, or minus the whole quotient, which rounding may take to the next whole number.
func remainderSlope(mode ops.ElemwiseMode, f format, a, b float64, i int) use {
	if i == 0 {
		return use{slope: 1}
	}
	quotient, whole := a/b, math.Floor
	if mode == ops.Rem {
		whole = math.Trunc
	}
	u := f.slope(-whole(quotient), quotient, 2)
	if math.Mod(a, b) != 0 && whole(quotient-u.slack) != whole(quotient+u.slack) {
		u.slack++
	}
	return u
}
