package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // reads as assembly
	"github.com/mmcloughlin/avo/reg"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/expseries"
)

type ymm = reg.VecVirtual

// formula emits a mode's arithmetic on one vector of each operand, which it may
// overwrite, and returns the result.
type formula func(x []ymm) ymm

type mode struct {
	name     string
	operands int
	unroll   int            // vectors per turn of the main loop
	prepare  func() formula // loads the constants
}

var modes = []mode{
	{"add", 2, 4, binary(VADDPS)},
	{"sub", 2, 4, binary(VSUBPS)},
	{"mul", 2, 4, binary(VMULPS)},
	{"div", 2, 4, binary(VDIVPS)},
	{"min", 2, 4, plain(func(x []ymm) { extreme(VMINPS, x[0], x[1]) })},
	{"max", 2, 4, plain(func(x []ymm) { extreme(VMAXPS, x[0], x[1]) })},
	{"prelu", 2, 4, prelu},
	{"fma3", 3, 4, plain(func(x []ymm) { VFMADD213PS(x[2], x[1], x[0]) })},
	{"fma4", 4, 4, plain(func(x []ymm) { VMULPS(x[3], x[2], x[2]); VFMADD213PS(x[2], x[1], x[0]) })},
	{"clip", 3, 4, plain(func(x []ymm) { extreme(VMAXPS, x[0], x[1]); extreme(VMINPS, x[0], x[2]) })},
	{"where", 3, 4, where},
	{"neg", 1, 4, withBits(VXORPS, 1<<31)},
	{"abs", 1, 4, withBits(VANDPS, 1<<31-1)},
	{"relu", 1, 4, withBits(VMAXPS, 0)},
	{"relu6", 1, 4, relu6},
	{"hswish", 1, 4, hswish},
	{"sigmoid", 1, 2, sigmoid},
	{"tanh", 1, 2, tanh},
	{"exp", 1, 2, exp},
}

// The predicates of VCMPPS.
const (
	equal     = U8(0)
	unordered = U8(3)
	greater   = U8(14)
)

func splatBits(bits uint32) ymm {
	scalar, v := GP32(), YMM()
	MOVL(U32(bits), scalar)
	VMOVD(scalar, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

func splat(value float64) ymm { return splatBits(math.Float32bits(float32(value))) }

// inFirst is the formula that leaves its result in the first operand.
func inFirst(emit func(x []ymm)) formula {
	return func(x []ymm) ymm {
		emit(x)
		return x[0]
	}
}

func plain(emit func(x []ymm)) func() formula { return func() formula { return inFirst(emit) } }

func binary(instruction func(...Op)) func() formula {
	return plain(func(x []ymm) { instruction(x[1], x[0], x[0]) })
}

func withBits(instruction func(...Op), bits uint32) func() formula {
	return func() formula {
		constant := splatBits(bits)
		return inFirst(func(x []ymm) { instruction(x[0], constant, x[0]) })
	}
}

// extreme sets a to the lesser or greater of a and b. Given a NaN, VMINPS and
// VMAXPS return the operand written first; a mask of ones stands for b's NaN.
func extreme(instruction func(...Op), a, b ymm) {
	instruction(a, b, a)
	VCMPPS(unordered, b, b, b)
	VORPS(b, a, a)
}

// clamp returns an emitter that limits a vector to [lo, hi], and keeps a NaN.
func clamp(lo, hi float64) func(from, to ymm) {
	low, high := splat(lo), splat(hi)
	return func(from, to ymm) {
		VMAXPS(from, low, to)
		VMINPS(to, high, to)
	}
}

func prelu() formula {
	zero := splat(0)
	return inFirst(func(x []ymm) {
		positive := YMM()
		VCMPPS(greater, zero, x[0], positive)
		VMULPS(x[0], x[1], x[1])
		VBLENDVPS(positive, x[0], x[1], x[0])
	})
}

func where() formula {
	zero := splat(0)
	return inFirst(func(x []ymm) {
		VCMPPS(equal, zero, x[0], x[0])
		VBLENDVPS(x[0], x[2], x[1], x[0])
	})
}

func relu6() formula {
	limit := clamp(0, 6)
	return inFirst(func(x []ymm) { limit(x[0], x[0]) })
}

func hswish() formula {
	limit, three, sixth := clamp(0, 6), splat(3), splat(1.0/6)
	return inFirst(func(x []ymm) {
		gate := YMM()
		VADDPS(three, x[0], gate)
		limit(gate, gate)
		VMULPS(sixth, gate, gate)
		VMULPS(gate, x[0], x[0])
	})
}

// exponential returns an emitter that limits x to [lo, hi], and splits exp(k·x)
// into 2ⁿ·(1 + x·q), overwriting x. The low bits of biased are n + bias.
func exponential(k, lo, hi, bias float64) func(x ymm) (q, biased ymm) {
	limit, log2e, shift := clamp(lo, hi), splat(k*math.Log2E), splat(expseries.Integers+bias)
	high, low := splat(expseries.Ln2High/k), splat((math.Ln2-expseries.Ln2High)/k)
	var c []ymm
	for _, coefficient := range expseries.Coefficients(k) {
		c = append(c, splat(coefficient))
	}
	return func(x ymm) (q, biased ymm) {
		q, biased = YMM(), YMM()
		limit(x, x)
		VMOVAPS(shift, biased)
		VFMADD231PS(log2e, x, biased)
		VSUBPS(shift, biased, q)
		VFNMADD231PS(high, q, x)
		VFNMADD231PS(low, q, x)
		VMOVAPS(c[len(c)-1], q)
		for i := len(c) - 2; i >= 0; i-- {
			VFMADD213PS(c[i], x, q)
		}
		return q, biased
	}
}

// A float32 is 2ⁿ if its bits are (n + exponentBias) << fractionBits.
const (
	exponentBias = 127
	fractionBits = U8(23)
)

// exp applies 2ⁿ in two halves, since n runs from −150 to 128.
func exp() formula {
	split, one := exponential(1, -104, 89, 2*exponentBias), splat(1)
	return inFirst(func(x []ymm) {
		q, biased := split(x[0])
		VFMADD213PS(one, q, x[0])
		half := q
		VPSRLD(U8(1), biased, half)
		VPSUBD(half, biased, biased)
		for _, scale := range []ymm{half, biased} {
			VPSLLD(fractionBits, scale, scale)
			VMULPS(scale, x[0], x[0])
		}
	})
}

// sigmoid is 1/(1 + exp(−x)). At the lower limit 2ⁿ is infinite, which gives 0.
func sigmoid() formula {
	split, one := exponential(-1, -89, 87, exponentBias), splat(1)
	return inFirst(func(x []ymm) {
		q, scale := split(x[0])
		VPSLLD(fractionBits, scale, scale)
		VFMADD213PS(one, q, x[0])
		VFMADD213PS(one, scale, x[0])
		VDIVPS(x[0], one, x[0])
	})
}

// tanh is m/(m + 2) with m = exp(2x) − 1 = 2ⁿ·x·q + (2ⁿ − 1), which loses no digits near 0.
func tanh() formula {
	split, one := exponential(2, -10, 10, exponentBias), splat(1)
	return inFirst(func(x []ymm) {
		q, scale := split(x[0])
		VPSLLD(fractionBits, scale, scale)
		VMULPS(q, x[0], x[0])
		m := q
		VSUBPS(one, scale, m)
		VFMADD231PS(scale, x[0], m)
		VADDPS(one, one, x[0])
		VADDPS(m, x[0], x[0])
		VDIVPS(x[0], m, x[0])
	})
}
