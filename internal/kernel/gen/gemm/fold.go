package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// A folded kernel fills its two vectors with few columns by giving each column
// several lanes, which take consecutive k and are added up at the end.

// spread repeats the inputs of one step, from memory or a register, across x.
func (t *tile) spread(from x86.Op, x x86.Vec) {
	switch inMemory := operand.IsMem(from); {
	case t.fold == 2:
		w.VBROADCASTSD(from, x)
	case t.fold == 4 && inMemory:
		w.VBROADCASTF128(from, x)
	case t.fold == 4:
		w.VINSERTF128(x86.Imm(1), from, x, x)
	case inMemory:
		w.VMOVUPS(from, x)
	}
}

// tail adds a last step that lacks −left inputs. They are not read: even a zero
// weight would let a NaN through.
func (t *tile) tail(left x86.Reg) {
	w.NEGQ(left)
	mask := w.TailMasks()(t.fold, left)
	weights := t.loadWeights(0)
	for i, sums := range t.sums {
		x := w.Vec()
		w.MoveMasked(x86.Indexed(t.windows[i], t.k[0], 4), mask, x)
		t.spread(x.AsX(), x)
		for v, sum := range sums {
			w.VFMADD231PS(weights[v], x, sum)
		}
	}
	w.ADDQ(x86.Imm(t.vectors*w.Bytes), t.weights)
}

// addPairs does the work of VHADDPS, which is slower.
func addPairs(a, b x86.Vec) x86.Vec {
	even, odd := w.Vec(), w.Vec()
	w.VSHUFPS(x86.Imm(0b10_00_10_00), b, a, even)
	w.VSHUFPS(x86.Imm(0b11_01_11_01), b, a, odd)
	w.VADDPS(odd, even, even)
	return even
}

// unfold leaves each row one vector that begins with its finished sums.
func (t *tile) unfold() {
	bias := w.Vec()
	t.move(x86.At(w.Arg("bias"), 0), t.used(bias))
	for i, sums := range t.sums {
		sum := sums[0]
		switch {
		case t.square != 0:
			w.VPERMILPS(exchange(t.square/2), sums[1], sums[1])
			w.VADDPS(sums[1], sum, sum)
			w.VADDPS(bias, sum, sum)
		case t.fold == 2:
			sum = addPairs(sum, sums[1])
			w.VPERMPD(x86.Imm(0b11_01_10_00), sum, sum)
			w.VADDPS(bias, sum, sum)
		default:
			sum = addPairs(sum, sums[1])
			sum = addPairs(sum, sum)
			high := w.XMM()
			w.VEXTRACTF128(x86.Imm(1), sum, high)
			if t.fold == 4 {
				w.VUNPCKLPS(high, sum.AsX(), sum.AsX())
			} else {
				w.VADDPS(high, sum.AsX(), sum.AsX())
			}
			w.VADDPS(bias.AsX(), sum.AsX(), sum.AsX())
		}
		t.sums[i] = []x86.Vec{sum}
	}
}

// used returns the part of a vector that holds finished sums.
func (g gemm) used(v x86.Vec) x86.Reg {
	if g.fold > 2 {
		return v.AsX()
	}
	return v
}

// move loads or stores the used part of a vector.
func (g gemm) move(from, to x86.Op) {
	if g.fold == w.Lanes {
		w.VMOVQ(from, to)
	} else {
		w.VMOVUPS(from, to)
	}
}
