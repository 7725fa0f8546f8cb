package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/vecmath"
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
		{"sigmoid", 1, 2, holding(11, sigmoid)},
		{"tanh", 1, 2, holding(12, tanh)},
		{"exp", 1, 2, holding(12, exp)},
		{"addClamped", 2, light, clamped(w.VADDPS)},
		{"mulClamped", 2, light, clamped(w.VMULPS)},
		{"squaredDifference", 2, light, plain(func(x []vec) { w.VSUBPS(x[1], x[0], x[0]); w.VMULPS(x[0], x[0], x[0]) })},
		{"leakyReLU", 1, light, leakyReLU},
		{"hardSigmoid", 1, light, hardSigmoid},
		{"sqrt", 1, 2, plain(func(x []vec) { w.VSQRTPS(x[0], x[0]) })},
		{"rsqrt", 1, 2, rsqrt},
		{"silu", 1, 2, holding(11, silu)},
		{"gelu", 1, 2, holding(6, gelu)},
		{"geluTanh", 1, 2, holding(10, geluTanh)},
		{"erf", 1, 2, holding(7, erf)},
		{"elu", 1, 2, holding(7, elu)},
		{"mish", 1, 2, holding(10, mish)},
		{"softplus", 1, 2, holding(9, softplus)},
		{"log", 1, 1, holding(7, log)},
	}
}

// holding lets a formula keep so many of its constants in AVX2's registers.
func holding(registers int, prepare func() formula) func() formula {
	return func() formula {
		w.Spare = registers
		defer func() { w.Spare = 0 }()
		return prepare()
	}
}

func plain(emit formula) func() formula { return func() formula { return emit } }

func binary(instruction func(...x86.Op)) func() formula {
	return plain(func(x []vec) { instruction(x[1], x[0], x[0]) })
}

// clamped takes its limits from the tile.
func clamped(instruction func(...x86.Op)) func() formula {
	return func() formula {
		lo, hi := setting("alpha"), setting("beta")
		return func(x []vec) {
			instruction(x[1], x[0], x[0])
			w.Clamp(x[0], lo, hi, x[0])
		}
	}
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
		instruction(b, a, compare(vecmath.Ordered, a, a), a)
		return
	}
	nans := w.Vec()
	instruction(a, b, a)
	w.VCMPPS(vecmath.Unordered, b, b, nans)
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
			w.VMULPS(x[1], x[0], compare(vecmath.NotGreater, x[0], zero), x[0])
			return
		}
		positive, product := w.Vec(), w.Vec()
		w.VCMPPS(vecmath.Greater, zero, x[0], positive)
		w.VMULPS(x[0], x[1], product)
		w.VBLENDVPS(positive, x[0], product, x[0])
	}
}

func where() formula {
	zero := w.SplatFloat(0)
	return func(x []vec) {
		if w.HasMasks() {
			w.VBLENDMPS(x[2], x[1], compare(vecmath.Equal, x[0], zero), x[0])
			return
		}
		w.VCMPPS(vecmath.Equal, zero, x[0], x[0])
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
