package x86

import "github.com/mmcloughlin/avo/operand"

// HasMasks reports whether the width has mask registers, and the other ways of AVX-512.
func (w Width) HasMasks() bool { return w.Bytes == AVX512.Bytes }

// TailMasks prepares for a partial vector. The function that it returns makes
// the mask of the first n − fewer lanes. Without mask registers, that is a window on a table:
//
//	1 1 1 1 1 1 1 1 0 0 0 0 0 0 0 0
//	          └─────────────┘ the first 3 lanes
func (w *Asm) TailMasks() func(n int, fewer Reg) Reg {
	if w.HasMasks() {
		return func(n int, fewer Reg) Reg {
			bits, mask := w.GP64(), w.K()
			w.MOVQ(operand.U32(1<<n-1), bits)
			w.SHRXQ(fewer, bits, bits)
			w.KMOVW(bits.As32(), mask)
			return mask
		}
	}
	table := w.GP64()
	w.LEAQ(w.Table("tailMasks", 2, func(i int) int { return i/w.Bytes - 1 }), table)
	return func(n int, fewer Reg) Reg { return w.LoadVec(Indexed(table, fewer, 4).Offset(4 * (w.Lanes - n))) }
}

// MoveMasked loads or stores the lanes of a mask, and touches no other memory. A load zeroes the other lanes.
func (w *Asm) MoveMasked(from Op, mask Reg, to Op) {
	switch {
	case !w.HasMasks():
		w.VMASKMOVPS(from, mask, to)
	case operand.IsMem(to):
		w.VMOVUPS(from, mask, to)
	default:
		w.VMOVUPS_Z(from, mask, to)
	}
}

// AVX-512 names the size of the lanes in instructions where AVX2 does not. These
// methods replace avo's, so that a generator spells them one way.

// VMOVDQU moves a vector of integers.
func (w *Asm) VMOVDQU(from, to Op) {
	if w.HasMasks() {
		w.VMOVDQU32(from, to)
	} else {
		w.Context.VMOVDQU(from, to)
	}
}

// VPAND sets to = a & b.
func (w *Asm) VPAND(a, b, to Op) { w.bitwise(w.Context.VPAND, w.VPANDD, a, b, to) }

// VPOR sets to = a | b.
func (w *Asm) VPOR(a, b, to Op) { w.bitwise(w.Context.VPOR, w.VPORD, a, b, to) }

// VPXOR sets to = a ^ b.
func (w *Asm) VPXOR(a, b, to Op) { w.bitwise(w.Context.VPXOR, w.VPXORD, a, b, to) }

func (w *Asm) bitwise(avx2 func(a, b, to Op), avx512 func(...Op), a, b, to Op) {
	if w.HasMasks() {
		avx512(a, b, to)
	} else {
		avx2(a, b, to)
	}
}
