package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/expseries"
	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

type vec = x86.Vec

// formula emits a mode's arithmetic on one vector of each operand.
// It leaves the result in the first, and the others as they were.
type formula func(x []vec)

type mode struct {
	name     string
	operands int
	unroll   int            // vectors per turn of the main loop
	prepare  func() formula // loads the constants
}

func modes() []mode {
	light := 2 * x86.CacheLine / w.Bytes
	return []mode{
		{"add", 2, light, binary(w.VADDPS)},
		{"sub", 2, light, binary(w.VSUBPS)},
		{"mul", 2, light, binary(w.VMULPS)},
		{"div", 2, light, binary(w.VDIVPS)},
		{"min", 2, light, plain(func(x []vec) { extreme(w.VMINPS, x[0], x[1]) })},
		{"max", 2, light, plain(func(x []vec) { extreme(w.VMAXPS, x[0], x[1]) })},
		{"prelu", 2, light, prelu},
		{"fma3", 3, light, plain(func(x []vec) { w.VFMADD213PS(x[2], x[1], x[0]) })},
		{"fma4", 4, light, plain(fma4)},
		{"clip", 3, light, plain(func(x []vec) { extreme(w.VMAXPS, x[0], x[1]); extreme(w.VMINPS, x[0], x[2]) })},
		{"where", 3, light, where},
		{"neg", 1, light, withBits(w.VXORPS, 1<<31)},
		{"abs", 1, light, withBits(w.VANDPS, 1<<31-1)},
		{"relu", 1, light, withBits(w.VMAXPS, 0)},
		{"relu6", 1, light, relu6},
		{"hswish", 1, light, hswish},
		{"sigmoid", 1, 2, sigmoid},
		{"tanh", 1, 2, tanh},
		{"exp", 1, 2, exp},
	}
}

// The predicates of VCMPPS.
const (
	equal      = operand.U8(0)
	unordered  = operand.U8(3)
	ordered    = operand.U8(7)
	notGreater = operand.U8(10)
	greater    = operand.U8(14)
)

func plain(emit formula) func() formula { return func() formula { return emit } }

func binary(instruction func(...x86.Op)) func() formula {
	return plain(func(x []vec) { instruction(x[1], x[0], x[0]) })
}

func withBits(instruction func(...x86.Op), bits uint32) func() formula {
	return func() formula {
		constant := w.Splat(bits)
		return func(x []vec) { instruction(x[0], constant, x[0]) }
	}
}

// extreme sets a to the lesser or greater of a and b. Given a NaN, VMINPS and
// VMAXPS return the operand written first. A mask register then keeps a's NaN;
// without one, a vector of ones stands for b's.
func extreme(instruction func(...x86.Op), a, b vec) {
	if w.HasMasks() {
		instruction(b, a, compare(ordered, a, a), a)
		return
	}
	nans := w.Vec()
	instruction(a, b, a)
	w.VCMPPS(unordered, b, b, nans)
	w.VORPS(nans, a, a)
}

// compare returns a mask register with the lanes where a predicate holds of a and b.
func compare(predicate operand.U8, a, b vec) x86.Reg {
	mask := w.K()
	w.VCMPPS(predicate, b, a, mask)
	return mask
}

// clamp returns an emitter that limits a vector to [lo, hi], and keeps a NaN.
func clamp(lo, hi float64) func(from, to vec) {
	low, high := w.SplatFloat(lo), w.SplatFloat(hi)
	return func(from, to vec) { w.Clamp(from, low, high, to) }
}

func fma4(x []vec) {
	product := w.Vec()
	w.VMULPS(x[3], x[2], product)
	w.VFMADD213PS(product, x[1], x[0])
}

func prelu() formula {
	zero := w.SplatFloat(0)
	return func(x []vec) {
		if w.HasMasks() {
			w.VMULPS(x[1], x[0], compare(notGreater, x[0], zero), x[0])
			return
		}
		positive, product := w.Vec(), w.Vec()
		w.VCMPPS(greater, zero, x[0], positive)
		w.VMULPS(x[0], x[1], product)
		w.VBLENDVPS(positive, x[0], product, x[0])
	}
}

func where() formula {
	zero := w.SplatFloat(0)
	return func(x []vec) {
		if w.HasMasks() {
			w.VBLENDMPS(x[2], x[1], compare(equal, x[0], zero), x[0])
			return
		}
		w.VCMPPS(equal, zero, x[0], x[0])
		w.VBLENDVPS(x[0], x[2], x[1], x[0])
	}
}

func relu6() formula {
	limit := clamp(0, 6)
	return func(x []vec) { limit(x[0], x[0]) }
}

func hswish() formula {
	limit, three, sixth := clamp(0, 6), w.SplatFloat(3), w.SplatFloat(1.0/6)
	return func(x []vec) {
		gate := w.Vec()
		w.VADDPS(three, x[0], gate)
		limit(gate, gate)
		w.VMULPS(sixth, gate, gate)
		w.VMULPS(gate, x[0], x[0])
	}
}

// exponential returns an emitter that splits exp(k·x) into 2ⁿ·(1 + x·q), overwriting x.
// The low bits of biased are n + bias.
func exponential(series expseries.Series) func(x vec) (q, biased vec) {
	v := expseries.Load(series, w.SplatFloat)
	return func(x vec) (q, biased vec) {
		q, biased = w.Vec(), w.Vec()
		w.Clamp(x, v.Lo, v.Hi, x)
		w.VMOVAPS(v.Shift, biased)
		w.VFMADD231PS(v.Log2E, x, biased)
		w.VSUBPS(v.Shift, biased, q)
		w.VFNMADD231PS(v.High, q, x)
		w.VFNMADD231PS(v.Low, q, x)
		w.VMOVAPS(v.C[len(v.C)-1], q)
		for i := len(v.C) - 2; i >= 0; i-- {
			w.VFMADD213PS(v.C[i], x, q)
		}
		return q, biased
	}
}

// powerOfTwo turns a biased exponent into the float.
func powerOfTwo(v vec) { w.VPSLLD(x86.Imm(expseries.FractionBits), v, v) }

// exp applies 2ⁿ in two halves.
func exp() formula {
	split, one := exponential(expseries.Exp), w.SplatFloat(1)
	return func(x []vec) {
		q, biased := split(x[0])
		w.VFMADD213PS(one, q, x[0])
		half := q
		w.VPSRLD(x86.Imm(1), biased, half)
		w.VPSUBD(half, biased, biased)
		for _, scale := range []vec{half, biased} {
			powerOfTwo(scale)
			w.VMULPS(scale, x[0], x[0])
		}
	}
}

// sigmoid is 1/(1 + exp(−x)).
func sigmoid() formula {
	split, one := exponential(expseries.Sigmoid), w.SplatFloat(1)
	return func(x []vec) {
		q, scale := split(x[0])
		powerOfTwo(scale)
		w.VFMADD213PS(one, q, x[0])
		w.VFMADD213PS(one, scale, x[0])
		w.VDIVPS(x[0], one, x[0])
	}
}

// tanh is m/(m + 2) with m = exp(2x) − 1 = 2ⁿ·x·q + (2ⁿ − 1), which loses no digits near 0.
func tanh() formula {
	split, one := exponential(expseries.Tanh), w.SplatFloat(1)
	return func(x []vec) {
		q, scale := split(x[0])
		powerOfTwo(scale)
		w.VMULPS(q, x[0], x[0])
		m := q
		w.VSUBPS(one, scale, m)
		w.VFMADD231PS(scale, x[0], m)
		w.VADDPS(one, one, x[0])
		w.VADDPS(m, x[0], x[0])
		w.VDIVPS(x[0], m, x[0])
	}
}
