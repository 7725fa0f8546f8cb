package main

import (
	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// chains is how many vectors of a long window are folded side by side.
const chains = 4

func generateReduce(k kind) {
	box := k.routine("reduce", "box", "computes a box of single elements, whose taps lie end to end.")
	taps := field(box, "taps", "taps_count")
	tail, neutral := tailMask(taps), k.neutral()
	before := w.Copy(taps) // the vectors before the last
	w.DECQ(before)
	w.SHRQ(x86.Imm(w.Log-2), before)
	last := w.Copy(before)
	w.SHLQ(x86.Imm(w.Log), last)

	eachRow(box, func(src, dst, pixels x86.Reg) {
		w.Repeat("pixel", pixels, func() {
			acc := k.loadTail(x86.Indexed(src, last, 1), tail, neutral)
			at, left := w.Copy(src), w.Copy(before)
			w.CMPQ(left, x86.Imm(2*chains))
			w.Unless(w.JB, func() { k.foldChains(acc, neutral, at, left) })
			consume("vector", left, 1, func() {
				k.combine(x86.At(at, 0), acc)
				w.ADDQ(x86.Imm(w.Bytes), at)
			})
			w.FoldLanes(acc, func(other x86.Vec) { k.combine(other, acc) })
			if k == sum {
				w.VDIVSS(box.Field("floatDivisor"), acc.AsX(), acc.AsX())
			}
			w.VMOVSS(acc.AsX(), x86.At(dst, 0))
			w.ADDQ(field(box, "pixels", "level_src"), src)
			w.ADDQ(field(box, "pixels", "level_dst"), dst)
		})
	})
	k.exit()
}

// loadTail loads the lanes of a mask, and makes the others neutral.
func (k kind) loadTail(from x86.Mem, mask x86.Reg, neutral x86.Vec) x86.Vec {
	v := w.Vec()
	switch {
	case k == sum:
		w.MoveMasked(from, mask, v)
	case w.HasMasks():
		w.VBLENDMPS(from, neutral, mask, v)
	default:
		w.MoveMasked(from, mask, v)
		w.VBLENDVPS(mask, v, neutral, v)
	}
	return v
}

// foldChains folds vectors into acc, while at least chains of them are left.
func (k kind) foldChains(acc, neutral x86.Vec, at, left x86.Reg) {
	all := []x86.Vec{acc}
	for range chains - 1 {
		all = append(all, w.LoadVec(neutral))
	}
	consume("chains", left, chains, func() {
		for i, v := range all {
			k.combine(x86.At(at, i*w.Bytes), v)
		}
		w.ADDQ(x86.Imm(chains*w.Bytes), at)
	})
	for _, v := range all[1:] {
		k.combine(v, acc)
	}
}
