package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// pitch addresses eight lines of a matrix.
type pitch struct {
	one, three reg.Register
	element    uint8 // its bytes
}

func pitchOf(name string, element uint8) pitch {
	p := pitch{argument(name), build.GP64(), element}
	build.IMUL3Q(operand.Imm(uint64(element)), p.one, p.one)
	build.LEAQ(operand.Mem{Base: p.one, Index: p.one, Scale: 2}, p.three)
	return p
}

// lines returns the addresses of the 8×8 square at a row and column of a matrix.
func (p pitch) lines(matrix string, row, col reg.Register) []operand.Mem {
	first, fifth := argument(matrix), build.GP64()
	build.MOVQ(row, fifth)
	build.IMULQ(p.one, fifth)
	build.ADDQ(fifth, first)
	build.LEAQ(operand.Mem{Base: first, Index: col, Scale: p.element}, first)
	build.LEAQ(operand.Mem{Base: first, Index: p.one, Scale: 4}, fifth)
	var lines []operand.Mem
	for _, base := range []reg.Register{first, fifth} {
		lines = append(lines, operand.Mem{Base: base}, operand.Mem{Base: base, Index: p.one, Scale: 1},
			operand.Mem{Base: base, Index: p.one, Scale: 2}, operand.Mem{Base: base, Index: p.three, Scale: 1})
	}
	return lines
}

// strips loops over a length in equal steps. The last step is moved back to
// end with the length, and so repeats some of the work.
func strips(length string, step int, body func(at reg.Register)) {
	at, last := build.GP64(), argument(length)
	build.XORQ(at, at)
	build.SUBQ(operand.Imm(uint64(step)), last)
	build.Label(length)
	build.CMPQ(at, last)
	build.CMOVQGT(last, at)
	body(at)
	build.CMPQ(at, last)
	build.LEAQ(operand.Mem{Base: at, Disp: step}, at)
	jump(build.JL, length)
}

func transpose(name, element string, bytes uint8, square func(dst, src []operand.Mem)) {
	build.TEXT(name, build.NOSPLIT, "func(dst *"+element+", dstPitch int, src *"+element+", srcPitch, rows, cols int)")
	build.Doc(name + " transposes a matrix of at least 8 rows and 8 columns.")
	build.Pragma("noescape")
	dst, src := pitchOf("dstPitch", bytes), pitchOf("srcPitch", bytes)
	strips("rows", lanes, func(row reg.Register) {
		strips("cols", lanes, func(col reg.Register) {
			square(dst.lines("dst", col, row), src.lines("src", row, col))
		})
	})
	build.VZEROUPPER()
	build.RET()
}

// prefetchBytes is how far ahead a line is fetched: the processor itself
// follows too few planes at once.
const prefetchBytes = 128

func transposeFloats(dst, src []operand.Mem) {
	for i := range lanes {
		build.PREFETCHT0(src[i].Offset(prefetchBytes))
		build.PREFETCHT0(dst[i].Offset(prefetchBytes))
	}
	for half := range 2 {
		for i, column := range loadColumns(src, 16*half) {
			build.VMOVUPS(column, dst[4*half+i])
		}
	}
}

// loadColumns returns four columns of eight lines. It loads lines i and i+4 into
// the halves of a vector, which leaves a 4×4 transposition within each half.
func loadColumns(lines []operand.Mem, offset int) (rows [4]reg.VecVirtual) {
	for i := range rows {
		rows[i] = build.YMM()
		build.VMOVUPS(lines[i].Offset(offset), rows[i].AsX())
		build.VINSERTF128(operand.Imm(1), lines[i+4].Offset(offset), rows[i], rows[i])
	}
	transposeHalves(rows)
	return rows
}

func transposeHalves(rows [4]reg.VecVirtual) {
	pairs := [4]reg.VecVirtual{build.YMM(), build.YMM(), build.YMM(), build.YMM()}
	for i := range 2 {
		build.VUNPCKLPS(rows[2*i+1], rows[2*i], pairs[i])
		build.VUNPCKHPS(rows[2*i+1], rows[2*i], pairs[i+2])
	}
	for i := range 2 {
		build.VUNPCKLPD(pairs[2*i+1], pairs[2*i], rows[2*i])
		build.VUNPCKHPD(pairs[2*i+1], pairs[2*i], rows[2*i+1])
	}
}

// transposeBytes interleaves the lines by bytes, then words, then double words.
func transposeBytes(dst, src []operand.Mem) {
	var rows, quads [4]reg.VecVirtual
	for i := range rows {
		next := build.XMM()
		rows[i], quads[i] = build.XMM(), build.XMM()
		build.VMOVQ(src[2*i], rows[i])
		build.VMOVQ(src[2*i+1], next)
		build.VPUNPCKLBW(next, rows[i], rows[i])
	}
	for i := range 2 {
		build.VPUNPCKLWD(rows[2*i+1], rows[2*i], quads[i])
		build.VPUNPCKHWD(rows[2*i+1], rows[2*i], quads[i+2])
	}
	for i := range 2 {
		build.VPUNPCKLDQ(quads[2*i+1], quads[2*i], rows[2*i])
		build.VPUNPCKHDQ(quads[2*i+1], quads[2*i], rows[2*i+1])
	}
	for i, columns := range rows {
		build.VMOVQ(columns, dst[2*i])
		build.VMOVHPS(columns, dst[2*i+1])
	}
}
