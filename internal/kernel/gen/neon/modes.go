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
	prepare  func(*elemwise) formula // loads the constants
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
}

// The vectors that a formula may overwrite.
const t0, t1, t2, t3 = 4, 5, 6, 7

func monadic(mnemonic string) func(*elemwise) formula {
	return func(e *elemwise) formula { return func(y, a, _, _, _ int) { e.lanewise(mnemonic, y, a) } }
}

func dyadic(mnemonic string) func(*elemwise) formula {
	return func(e *elemwise) formula { return func(y, a, b, _, _ int) { e.lanewise(mnemonic, y, a, b) } }
}

// choose replaces a mask by one vector where it is set, and another elsewhere.
func (a *asm) choose(mask, set, otherwise int) {
	a.op("VBSL V%d.B16, V%d.B16, V%d.B16", otherwise, set, mask)
}

// multiplyAdd sets y to a·b + c, rounded once. y must differ from a and b.
func (a *asm) multiplyAdd(y, left, right, addend int) {
	a.move(y, addend)
	a.lanewise("fmla", y, left, right)
}

func prelu(e *elemwise) formula {
	zero := e.constant(0)
	return func(y, a, b, _, _ int) {
		e.lanewise("fcmgt", y, a, zero)
		e.lanewise("fmul", t0, a, b)
		e.choose(y, a, t0)
	}
}

func fma3(e *elemwise) formula { return func(y, a, b, c, _ int) { e.multiplyAdd(y, a, b, c) } }

func fma4(e *elemwise) formula {
	return func(y, a, b, c, d int) {
		e.lanewise("fmul", y, c, d)
		e.lanewise("fmla", y, a, b)
	}
}

func clip(e *elemwise) formula { return func(y, a, b, c, _ int) { e.clamp(y, a, b, c) } }

func where(e *elemwise) formula {
	zero := e.constant(0)
	return func(y, a, b, c, _ int) {
		e.lanewise("fcmeq", y, a, zero)
		e.choose(y, c, b)
	}
}

func relu(e *elemwise) formula {
	zero := e.constant(0)
	return func(y, a, _, _, _ int) { e.lanewise("fmax", y, a, zero) }
}

func relu6(e *elemwise) formula {
	zero, six := e.constant(0), e.constant(6)
	return func(y, a, _, _, _ int) { e.clamp(y, a, zero, six) }
}

func hswish(e *elemwise) formula {
	zero, three, six, sixth := e.constant(0), e.constant(3), e.constant(6), e.constant(1.0/6)
	return func(y, a, _, _, _ int) {
		e.lanewise("fadd", y, a, three)
		e.clamp(y, y, zero, six)
		e.lanewise("fmul", y, y, sixth)
		e.lanewise("fmul", y, y, a)
	}
}

// A float32 is 2ⁿ if its bits are (n + exponentBias) << fractionBits.
const exponentBias, fractionBits = 127, 23

// The vectors in which exponential leaves its results.
const reduced, quotient, biased = t0, t1, t2

// exponential returns an emitter that limits x to [lo, hi], and splits exp(k·x)
// into 2ⁿ·(1 + reduced·quotient). The low bits of biased are n + bias.
func exponential(e *elemwise, k, lo, hi, bias float64) func(x int) {
	least, most := e.constant(lo), e.constant(hi)
	log2e, shift := e.constant(k*math.Log2E), e.constant(expseries.Integers+bias)
	high, low := e.constant(expseries.Ln2High/k), e.constant((math.Ln2-expseries.Ln2High)/k)
	var c []int
	for _, coefficient := range expseries.Coefficients(k) {
		c = append(c, e.constant(coefficient))
	}
	return func(x int) {
		e.clamp(reduced, x, least, most)
		e.multiplyAdd(biased, reduced, log2e, shift)
		e.lanewise("fsub", t3, biased, shift)
		e.lanewise("fmls", reduced, t3, high)
		e.lanewise("fmls", reduced, t3, low)
		partial := c[len(c)-1]
		for i := len(c) - 2; i >= 0; i-- {
			next := [...]int{quotient, t3}[i%2]
			e.multiplyAdd(next, partial, reduced, c[i])
			partial = next
		}
	}
}

// powerOfTwo turns a biased exponent into the float.
func (a *asm) powerOfTwo(v int) { a.op("VSHL $%d, V%d.S4, V%[2]d.S4", fractionBits, v) }

// exp applies 2ⁿ in two halves, since n runs from −150 to 128.
func exp(e *elemwise) formula {
	split, one := exponential(e, 1, -104, 89, 2*exponentBias), e.constant(1)
	return func(y, a, _, _, _ int) {
		split(a)
		e.multiplyAdd(y, reduced, quotient, one)
		e.op("VUSHR $1, V%d.S4, V%d.S4", biased, t3)
		e.op("VSUB V%d.S4, V%d.S4, V%[2]d.S4", t3, biased)
		for _, half := range []int{t3, biased} {
			e.powerOfTwo(half)
			e.lanewise("fmul", y, y, half)
		}
	}
}

// sigmoid is 1/(1 + exp(−x)). At the lower limit 2ⁿ is infinite, which gives 0.
func sigmoid(e *elemwise) formula {
	split, one := exponential(e, -1, -89, 87, exponentBias), e.constant(1)
	return func(y, a, _, _, _ int) {
		split(a)
		e.powerOfTwo(biased)
		e.multiplyAdd(t3, reduced, quotient, one)
		e.multiplyAdd(y, t3, biased, one)
		e.lanewise("fdiv", y, one, y)
	}
}

// tanh is m/(m + 2) with m = exp(2x) − 1, which is summed so as to lose no digits near 0.
func tanh(e *elemwise) formula {
	split, one, two := exponential(e, 2, -10, 10, exponentBias), e.constant(1), e.constant(2)
	return func(y, a, _, _, _ int) {
		split(a)
		e.powerOfTwo(biased)
		e.lanewise("fmul", reduced, reduced, quotient)
		e.lanewise("fsub", y, biased, one)
		e.lanewise("fmla", y, reduced, biased)
		e.lanewise("fadd", t3, y, two)
		e.lanewise("fdiv", y, y, t3)
	}
}
