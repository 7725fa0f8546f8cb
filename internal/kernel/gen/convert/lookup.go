package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// lookup takes whole vectors, and with mask registers also a last partial one.
func lookup() {
	w.Routine("lookup", "func(y, x *byte, n int, table *byte)",
		"sets each of n codes of y to the table's entry for that of x.")
	y, x, left := w.Arg("y"), w.Arg("x"), w.Arg("n")
	prepare := byShuffles
	if w.HasMasks() {
		prepare = byWords
	}
	look := prepare(w.Arg("table"))
	w.SUBQ(x86.Imm(w.Bytes), left)
	w.Unless(w.JB, func() {
		w.Loop("vector", w.JAE, func() {
			w.VMOVUPS(look(w.LoadVec(x86.At(x, 0))), x86.At(y, 0))
			w.ADDQ(x86.Imm(w.Bytes), x)
			w.ADDQ(x86.Imm(w.Bytes), y)
			w.SUBQ(x86.Imm(w.Bytes), left)
		})
	})
	if w.HasMasks() {
		w.ADDQ(x86.Imm(w.Bytes), left)
		w.Unless(w.JZ, func() {
			mask, codes := w.ByteMask(left), w.Vec()
			w.VMOVDQU8_Z(x86.At(x, 0), mask, codes)
			w.VMOVDQU8(look(codes), mask, x86.At(y, 0))
		})
	}
	w.Exit()
}

// byShuffles reads 16 entries at a time. A shuffle gives 0 for a negative index, and an index that loses
// 16 for each row turns negative after its own. So the XOR of the rows' differences ends at that row.
func byShuffles(table x86.Reg) func(codes x86.Vec) x86.Vec {
	sixteen, signBit := w.Splat(0x10101010), w.Splat(0x80808080)
	return func(codes x86.Vec) x86.Vec {
		indexes, sums := [2]x86.Vec{codes, w.Vec()}, [2]x86.Vec{}
		w.VPXOR(signBit, codes, indexes[1])
		for row := range 8 {
			for half, index := range indexes {
				entries := w.Vec()
				w.VBROADCASTI128(x86.At(table, 128*half+16*row), entries)
				if row == 0 {
					w.VPSHUFB(index, entries, entries)
					sums[half] = entries
					continue
				}
				w.VPSUBSB(sixteen, index, index)
				w.VPSHUFB(index, entries, entries)
				w.VPXOR(entries, sums[half], sums[half])
			}
		}
		w.VPOR(sums[1], sums[0], sums[0])
		return sums[0]
	}
}

// byWords permutes 16-bit words, of which word k has the entries k and k + 128. Six bits of
// a code choose within two vectors, the seventh which two, and the eighth the byte.
func byWords(table x86.Reg) func(codes x86.Vec) x86.Vec {
	var words [4]x86.Vec
	for i := range words {
		words[i] = w.LoadVec(x86.At(table, i*w.Bytes))
	}
	seventh, bits, oddBytes := w.Splat(0x00400040), w.GP64(), w.K()
	w.MOVQ(operand.U64(0xaaaaaaaaaaaaaaaa), bits)
	w.KMOVQ(bits, oddBytes)
	wordsOf := func(index x86.Vec) x86.Vec {
		isUpper, upper := w.K(), w.LoadVec(index)
		w.VPTESTMW(seventh, index, isUpper)
		w.VPERMI2W(words[1], words[0], index)
		w.VPERMI2W(words[3], words[2], upper)
		w.VPBLENDMW(upper, index, isUpper, index)
		return index
	}
	return func(codes x86.Vec) x86.Vec {
		isHigh, odd, low, high := w.K(), w.Vec(), w.Vec(), w.Vec()
		w.VPMOVB2M(codes, isHigh)
		w.VPSRLW(x86.Imm(8), codes, odd)
		even, odd := wordsOf(codes), wordsOf(odd)
		w.VPSLLW(x86.Imm(8), odd, low)
		w.VPBLENDMB(low, even, oddBytes, low)
		w.VPSRLW(x86.Imm(8), even, high)
		w.VPBLENDMB(odd, high, oddBytes, high)
		w.VPBLENDMB(high, low, isHigh, low)
		return low
	}
}
