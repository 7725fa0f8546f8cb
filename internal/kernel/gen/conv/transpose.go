package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// pitch addresses eight lines of a matrix.
type pitch struct {
	x86.Lines
	element int // its bytes
}

func pitchOf(name string, element int) pitch {
	p := pitch{x86.Lines{Step: w.Arg(name), Triple: w.GP64()}, element}
	w.IMUL3Q(x86.Imm(element), p.Step, p.Step)
	w.Prepare(p.Lines)
	return p
}

// lines returns the addresses of the 8×8 square at a row and column of a matrix.
func (p pitch) lines(matrix string, row, col x86.Reg) []x86.Mem {
	p.First, p.Fifth = w.Arg(matrix), w.Copy(row)
	w.IMULQ(p.Step, p.Fifth)
	w.ADDQ(p.Fifth, p.First)
	w.LEAQ(x86.Indexed(p.First, col, p.element), p.First)
	lines := make([]x86.Mem, x86.Side)
	for i := range lines {
		lines[i] = w.Line(p.Lines, i)
	}
	return lines
}

func transpose(name, element string, bytes int, square func(dst, src []x86.Mem)) {
	w.Routine(name, "func(dst *"+element+", dstPitch int, src *"+element+", srcPitch, rows, cols int)",
		"transposes a matrix of at least 8 rows and 8 columns.")
	dst, src := pitchOf("dstPitch", bytes), pitchOf("srcPitch", bytes)
	w.Strips("rows", x86.Side, func(row x86.Reg) {
		w.Strips("cols", x86.Side, func(col x86.Reg) {
			square(dst.lines("dst", col, row), src.lines("src", row, col))
		})
	})
	w.Exit()
}

// prefetchBytes is how far ahead a line is fetched: the processor itself
// follows too few planes at once.
const prefetchBytes = 128

func transposeFloats(dst, src []x86.Mem) {
	for i := range x86.Side {
		w.PREFETCHT0(src[i].Offset(prefetchBytes))
		w.PREFETCHT0(dst[i].Offset(prefetchBytes))
	}
	for half := range 2 {
		for i, column := range loadColumns(src, 16*half) {
			w.VMOVUPS(column, dst[4*half+i])
		}
	}
}

func four(next func() reg.VecVirtual) []x86.Vec { return []x86.Vec{next(), next(), next(), next()} }

// loadColumns returns four columns of eight lines. It loads lines i and i+4 into
// the halves of a vector, which leaves a 4×4 transposition within each half.
func loadColumns(lines []x86.Mem, offset int) []x86.Vec {
	rows := four(w.YMM)
	for i := range rows {
		w.VMOVUPS(lines[i].Offset(offset), rows[i].AsX())
		w.VINSERTF128(x86.Imm(1), lines[i+4].Offset(offset), rows[i], rows[i])
	}
	w.TransposeFloats(rows, four(w.YMM))
	return rows
}

// transposeBytes interleaves the lines by bytes, then words, then double words.
func transposeBytes(dst, src []x86.Mem) {
	rows, quads := make([]x86.Vec, 4), make([]x86.Vec, 4)
	for i := range rows {
		next := w.XMM()
		rows[i], quads[i] = w.XMM(), w.XMM()
		w.VMOVQ(src[2*i], rows[i])
		w.VMOVQ(src[2*i+1], next)
		w.VPUNPCKLBW(next, rows[i], rows[i])
	}
	w.TransposeWords(rows, quads)
	for i, columns := range rows {
		w.VMOVQ(columns, dst[2*i])
		w.VMOVHPS(columns, dst[2*i+1])
	}
}
