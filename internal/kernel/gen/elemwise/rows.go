package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// Each way to compute a row starts with its length in left, and ends with left elements between dst and the next row.

// alignedRow computes a row a cache line of dst at a time, because a store that
// splits a line costs two. Operands that are laid out like dst become aligned too.
//
//	| ·  ·  ·  y0 | y1 y2 y3 y4 | y5 y6 ·  ·  |
//	 └─ skew ┘
func (r *routine) alignedRow() {
	skew := w.Copy(r.dst)
	w.ANDQ(x86.Imm(w.Bytes-1), skew)
	w.SUBQ(skew, r.dst)
	for _, s := range r.streams {
		back := w.Copy(s.step)
		w.CMPQ(back, skew)
		w.CMOVQHI(skew, back) // A scalar stays.
		w.SUBQ(back, s.at)
	}
	w.SHRQ(x86.Imm(2), skew)
	w.ADDQ(skew, r.left)

	lanes := w.GP64()
	w.MOVQ(operand.I32(-1), lanes)
	w.SHLXQ(skew, lanes, lanes)
	w.CMPQ(r.left, x86.Imm(w.Lanes))
	w.Unless(w.JBE, func() {
		r.partial(maskOf(lanes))
		r.advance(1)
		w.SUBQ(x86.Imm(w.Lanes+1), r.left) // The loops then leave 1 to 16 elements.
		r.loops()
		w.INCQ(r.left)
		w.MOVQ(operand.I32(-1), lanes)
	})
	w.BZHIQ(r.left, lanes, lanes)
	r.partial(maskOf(lanes))
}

func maskOf(bits x86.Reg) x86.Reg {
	mask := w.K()
	w.KMOVQ(bits, mask)
	return mask
}

// longRow computes a row of at least one vector, without masks.
func (r *routine) longRow() {
	w.Comment("A ragged row ends with a vector that overlaps the one before.",
		"It is computed first, because dst may be an operand.")
	last := w.Zero(w.Vec())
	w.TESTQ(operand.U32(w.Lanes-1), r.left)
	w.Unless(w.JZ, func() {
		w.VMOVAPS(r.apply(func(s stream, to x86.Vec) {
			offset := w.GP64()
			w.LEAQ(x86.At(r.left, -w.Lanes), offset)
			w.IMULQ(s.step, offset)
			w.SHRQ(x86.Imm(w.Log-2), offset) // divides by the lanes
			w.VMOVUPS(x86.Indexed(s.at, offset, 1), to)
		}), last)
	})
	r.loops()
	w.TESTQ(r.left, r.left)
	w.Unless(w.JZ, func() { w.VMOVUPS(last, x86.Indexed(r.dst, r.left, 4).Offset(-w.Bytes)) })
}

// shortRow computes a row of less than one vector.
func (r *routine) shortRow() {
	tailMask, back := w.TailMasks(), w.Copy(r.left)
	w.NEGQ(back)
	r.partial(tailMask(0, back))
}
