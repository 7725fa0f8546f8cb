package main

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/expseries"
)

// formula emits a mode's arithmetic on one vector of each operand, which it
// must leave as they are.
type formula func(y, a, b, c, d int)

type mode struct {
	name     string
	operands int
	prepare  func() formula // loads the constants
}

var modes = []mode{
	{"add", 2, dyadic("fadd")},
	{"sub", 2, dyadic("fsub")},
	{"mul", 2, dyadic("fmul")},
	{"div", 2, dyadic("fdiv")},
	{"min", 2, dyadic("fmin")},
	{"max", 2, dyadic("fmax")},
	{"prelu", 2, prelu},
	{"fma3", 3, fma3},
	{"fma4", 4, fma4},
	{"clip", 3, clip},
	{"where", 3, where},
	{"neg", 1, monadic("fneg")},
	{"abs", 1, monadic("fabs")},
	{"relu", 1, relu},
	{"relu6", 1, relu6},
	{"hswish", 1, hswish},
	{"sigmoid", 1, sigmoid},
	{"tanh", 1, tanh},
	{"exp", 1, exp},
	{"addClamped", 2, clamped("fadd")},
	{"mulClamped", 2, clamped("fmul")},
	{"leakyReLU", 1, leakyReLU},
	{"hardSigmoid", 1, hardSigmoid},
	{"silu", 1, silu},
	{"gelu", 1, gelu},
	{"geluTanh", 1, geluTanh},
}

// The vectors that a formula may overwrite.
const t0, t1, t2, t3 = 4, 5, 6, 7

func monadic(mnemonic string) func() formula {
	return func() formula { return func(y, a, _, _, _ int) { lanewise(mnemonic, y, a) } }
}

func dyadic(mnemonic string) func() formula {
	return func() formula { return func(y, a, b, _, _ int) { lanewise(mnemonic, y, a, b) } }
}

// clamped takes its limits from the tile.
func clamped(mnemonic string) func() formula {
	return func() formula {
		lo, hi := setting("alpha"), setting("beta")
		return func(y, a, b, _, _ int) {
			lanewise(mnemonic, y, a, b)
			clamp(y, y, lo, hi)
		}
	}
}

// choose replaces a mask by one vector where it is set, and another elsewhere.
func choose(mask, set, otherwise int) {
	op("VBSL V%d.B16, V%d.B16, V%d.B16", otherwise, set, mask)
}

// multiplyAdd sets y to a·b + c, rounded once. y must differ from a and b.
func multiplyAdd(y, left, right, addend int) {
	move(y, addend)
	lanewise("fmla", y, left, right)
}

func prelu() formula {
	zero := constant(0)
	return func(y, a, b, _, _ int) {
		lanewise("fcmgt", y, a, zero)
		lanewise("fmul", t0, a, b)
		choose(y, a, t0)
	}
}

func leakyReLU() formula {
	leak, alpha := prelu(), setting("alpha")
	return func(y, a, _, _, _ int) { leak(y, a, alpha, 0, 0) }
}

func hardSigmoid() formula {
	zero, one, alpha, beta := constant(0), constant(1), setting("alpha"), setting("beta")
	return func(y, a, _, _, _ int) {
		multiplyAdd(y, a, alpha, beta)
		clamp(y, y, zero, one)
	}
}

func fma3() formula { return func(y, a, b, c, _ int) { multiplyAdd(y, a, b, c) } }

func fma4() formula {
	return func(y, a, b, c, d int) {
		lanewise("fmul", y, c, d)
		lanewise("fmla", y, a, b)
	}
}

func clip() formula { return func(y, a, b, c, _ int) { clamp(y, a, b, c) } }

func where() formula {
	zero := constant(0)
	return func(y, a, b, c, _ int) {
		lanewise("fcmeq", y, a, zero)
		choose(y, c, b)
	}
}

func relu() formula {
	zero := constant(0)
	return func(y, a, _, _, _ int) { lanewise("fmax", y, a, zero) }
}

func relu6() formula {
	zero, six := constant(0), constant(6)
	return func(y, a, _, _, _ int) { clamp(y, a, zero, six) }
}

func hswish() formula {
	zero, three, six, sixth := constant(0), constant(3), constant(6), constant(1.0/6)
	return func(y, a, _, _, _ int) {
		lanewise("fadd", y, a, three)
		clamp(y, y, zero, six)
		lanewise("fmul", y, y, sixth)
		lanewise("fmul", y, y, a)
	}
}

// The vectors in which exponential leaves its results.
const reduced, quotient, biased = t0, t1, t2

// exponential returns an emitter that splits exp(k·x) into 2ⁿ·(1 + reduced·quotient).
// The low bits of biased are n + bias.
func exponential(series expseries.Series) func(x int) {
	v := expseries.Load(series, constant)
	return func(x int) {
		clamp(reduced, x, v.Lo, v.Hi)
		multiplyAdd(biased, reduced, v.Log2E, v.Shift)
		lanewise("fsub", t3, biased, v.Shift)
		lanewise("fmls", reduced, t3, v.High)
		lanewise("fmls", reduced, t3, v.Low)
		partial := v.C[len(v.C)-1]
		for i := len(v.C) - 2; i >= 0; i-- {
			next := [...]int{quotient, t3}[i%2]
			multiplyAdd(next, partial, reduced, v.C[i])
			partial = next
		}
	}
}

// powerOfTwo turns a biased exponent into the float.
func powerOfTwo(v int) { op("VSHL $%d, V%d.S4, V%[2]d.S4", expseries.FractionBits, v) }

// exp applies 2ⁿ in two halves.
func exp() formula {
	split, one := exponential(expseries.Exp), constant(1)
	return func(y, a, _, _, _ int) {
		split(a)
		multiplyAdd(y, reduced, quotient, one)
		op("VUSHR $1, V%d.S4, V%d.S4", biased, t3)
		update("VSUB", "S4", t3, biased)
		for _, half := range []int{t3, biased} {
			powerOfTwo(half)
			lanewise("fmul", y, y, half)
		}
	}
}

// logistic returns an emitter that sets y to above/(1 + exp(−x)). x may be y.
func logistic() func(y, x, above int) {
	split, one := exponential(expseries.Sigmoid), constant(1)
	return func(y, x, above int) {
		split(x)
		powerOfTwo(biased)
		multiplyAdd(t3, reduced, quotient, one)
		multiplyAdd(y, t3, biased, one)
		lanewise("fdiv", y, above, y)
	}
}

func sigmoid() formula {
	divide, one := logistic(), constant(1)
	return func(y, a, _, _, _ int) { divide(y, a, one) }
}

func silu() formula {
	divide := logistic()
	return func(y, a, _, _, _ int) { divide(y, a, a) }
}

func geluTanh() formula {
	divide, slope, curve := logistic(), constant(expseries.GELUSlope), constant(expseries.GELUCurve)
	return func(y, a, _, _, _ int) {
		lanewise("fmul", t0, a, a)
		multiplyAdd(y, t0, curve, slope)
		lanewise("fmul", y, y, a)
		divide(y, y, a)
	}
}

// polynomial takes the coefficients from the constant one up. Its emitter overwrites t3.
func polynomial(coefficients []float64) func(y, x int) {
	var c []int
	for _, value := range coefficients {
		c = append(c, constant(value))
	}
	return func(y, x int) {
		partial := c[len(c)-1]
		for i := len(c) - 2; i >= 0; i-- {
			next := [...]int{y, t3}[i%2]
			multiplyAdd(next, partial, x, c[i])
			partial = next
		}
	}
}

func gelu() formula {
	numerator, denominator, limit := expseries.Erf(0.5, math.Sqrt2)
	above, below := polynomial(numerator), polynomial(denominator)
	lo, hi, zero, half, one := constant(-limit), constant(limit), constant(0), constant(0.5), constant(1)
	return func(y, a, _, _, _ int) {
		clamp(t0, a, lo, hi)
		lanewise("fmul", t1, t0, t0)
		above(y, t1)
		below(t2, t1)
		lanewise("fmul", y, y, t0)
		lanewise("fdiv", y, y, t2)
		lanewise("fadd", y, y, half)
		clamp(y, y, zero, one)
		lanewise("fmul", y, y, a)
	}
}

// tanh is m/(m + 2) with m = exp(2x) − 1, which is summed so as to lose no digits near 0.
func tanh() formula {
	split, one, two := exponential(expseries.Tanh), constant(1), constant(2)
	return func(y, a, _, _, _ int) {
		split(a)
		powerOfTwo(biased)
		lanewise("fmul", reduced, reduced, quotient)
		lanewise("fsub", y, biased, one)
		lanewise("fmla", y, reduced, biased)
		lanewise("fadd", t3, y, two)
		lanewise("fdiv", y, y, t3)
	}
}
