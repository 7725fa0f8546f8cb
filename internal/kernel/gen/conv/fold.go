package main

import (
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A folded kernel fills its two vectors with few filters by giving each filter
// several lanes, which take consecutive k and are added up at the end.

// tailMasks returns a vector of ones before a vector of zeros. The mask of the
// first n lanes begins n lanes before the zeros.
func tailMasks() operand.Mem {
	masks := build.GLOBL("tailMasks", attr.RODATA|attr.NOPTR)
	for i := range 2 * lanes {
		build.DATA(4*i, operand.U32(math.MaxUint32*uint32(1-i/lanes)))
	}
	return masks
}

// spread repeats the inputs of one step, from memory or a register, across x.
func (t *tile) spread(from operand.Op, x reg.VecVirtual) {
	switch inMemory := operand.IsMem(from); {
	case t.fold == 2:
		build.VBROADCASTSD(from, x)
	case t.fold == 4 && inMemory:
		build.VBROADCASTF128(from, x)
	case t.fold == 4:
		build.VINSERTF128(operand.Imm(1), from, x, x)
	case inMemory:
		build.VMOVUPS(from, x)
	}
}

// tail adds a last step that lacks −left inputs. They are not read: even a zero
// weight would let a NaN through.
func (t *tile) tail(left reg.Register) {
	masks, mask := build.GP64(), build.YMM()
	build.NEGQ(left)
	build.LEAQ(t.masks, masks)
	build.VMOVUPS(operand.Mem{Base: masks, Index: left, Scale: 4, Disp: 4 * (lanes - t.fold)}, mask)
	weights := t.loadWeights(0)
	for i, sums := range t.sums {
		x := build.YMM()
		build.VMASKMOVPS(operand.Mem{Base: t.windows[i], Index: t.k[0], Scale: 4}, mask, x)
		t.spread(x.AsX(), x)
		for v, sum := range sums {
			build.VFMADD231PS(weights[v], x, sum)
		}
	}
	build.ADDQ(operand.U32(t.vectors*vectorBytes), t.weights)
}

// addPairs does the work of VHADDPS, which is slower.
func addPairs(a, b reg.VecVirtual) reg.VecVirtual {
	even, odd := build.YMM(), build.YMM()
	build.VSHUFPS(operand.Imm(0b10_00_10_00), b, a, even)
	build.VSHUFPS(operand.Imm(0b11_01_11_01), b, a, odd)
	build.VADDPS(odd, even, even)
	return even
}

// unfold leaves each position one vector that begins with its finished sums.
func (t *tile) unfold() {
	bias := build.YMM()
	t.move(operand.Mem{Base: argument("bias")}, t.used(bias))
	for i, sums := range t.sums {
		sum := sums[0]
		switch {
		case t.square != 0:
			build.VPERMILPS(exchange(t.square/2), sums[1], sums[1])
			build.VADDPS(sums[1], sum, sum)
			build.VADDPS(bias, sum, sum)
		case t.fold == 2:
			sum = addPairs(sum, sums[1])
			build.VPERMPD(operand.Imm(0b11_01_10_00), sum, sum)
			build.VADDPS(bias, sum, sum)
		default:
			sum = addPairs(sum, sums[1])
			sum = addPairs(sum, sum)
			high := build.XMM()
			build.VEXTRACTF128(operand.Imm(1), sum, high)
			if t.fold == 4 {
				build.VUNPCKLPS(high, sum.AsX(), sum.AsX())
			} else {
				build.VADDPS(high, sum.AsX(), sum.AsX())
			}
			build.VADDPS(bias.AsX(), sum.AsX(), sum.AsX())
		}
		t.sums[i] = []reg.VecVirtual{sum}
	}
}

// used returns the part of a vector that holds finished sums.
func (g gemm) used(v reg.VecVirtual) reg.Register {
	if g.fold > 2 {
		return v.AsX()
	}
	return v
}

// move loads or stores the used part of a vector.
func (g gemm) move(from, to operand.Op) {
	if g.fold == lanes {
		build.VMOVQ(from, to)
	} else {
		build.VMOVUPS(from, to)
	}
}
