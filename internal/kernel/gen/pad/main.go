// Command pad writes the x86 loop that makes the moves of a padded strip.
package main

//go:generate go run .

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

var w *x86.Asm

// Sizes in bytes.
const (
	moveSize = 32
	ahead    = 2048 // how early a long move fetches its lines
)

// mover holds the registers of one move on its way through the blocks.
type mover struct {
	dst, src, size         x86.Reg
	blockSize, pitch, left x86.Reg
	moved                  x86.Label // where a finished move goes on
}

func main() {
	for w = range x86.Files("pad", x86.AVX2) {
		w.Routine("strip", "func(s *strip, moves *move)", "makes each move in every block of a strip.")
		strip, move := x86.Struct{Base: w.Arg("s"), Type: "strip"}, x86.Struct{Base: w.Arg("moves"), Type: "move"}
		moves := w.Copy(strip.Len("moves"))
		m := mover{blockSize: w.Copy(strip.Field("size")), moved: w.NewLabel("moved")}
		w.Repeat("move", moves, func() {
			m.start(strip, move)
			m.bySize()
			w.Mark(m.moved)
			w.ADDQ(x86.Imm(moveSize), move.Base)
		})
		w.Exit()
	}
}

// start points a move at the first block.
func (m *mover) start(strip, move x86.Struct) {
	m.left, m.size = w.Copy(strip.Field("count")), w.Copy(move.Field("size"))
	m.dst, m.src, m.pitch = w.Copy(strip.Field("dst")), w.Copy(strip.Field("src")), w.Copy(strip.Field("pitch"))
	w.ADDQ(w.Copy(move.Field("dst")), m.dst)
	w.ADDQ(w.Copy(strip.Field("first")), m.src)
	constant := w.GP8()
	w.MOVB(move.Field("constant"), constant)
	w.TESTB(constant, constant)
	w.Unless(w.JZ, func() {
		w.MOVQ(strip.Field("constant"), m.src)
		w.XORQ(m.pitch, m.pitch)
	})
	w.ADDQ(w.Copy(move.Field("src")), m.src)
}

// bySize copies a short move as one piece, or as two that overlap.
func (m *mover) bySize() {
	w.CMPQ(m.size, x86.Imm(2*w.Bytes))
	w.Unless(w.JA, func() {
		pairs := map[int]x86.Label{}
		for width := 1; width <= w.Bytes; width *= 2 {
			pairs[width] = w.NewLabel("pair")
			w.CMPQ(m.size, x86.Imm(width))
			w.Unless(w.JA, func() {
				if width > 2 {
					w.JB(pairs[width/2])
				}
				m.eachBlock(func() { m.firstPiece(width) })
			})
		}
		for width := w.Bytes; width > 1; width /= 2 {
			w.Mark(pairs[width])
			m.eachBlock(func() {
				m.firstPiece(width)
				m.lastPiece(width)
			})
		}
	})
	m.eachBlock(m.long)
}

func (m *mover) eachBlock(body func()) {
	w.Repeat("block", m.left, func() {
		body()
		w.ADDQ(m.blockSize, m.dst)
		w.ADDQ(m.pitch, m.src)
	})
	w.JMP(m.moved)
}

func (m *mover) firstPiece(width int) { piece(width, x86.At(m.src, 0), x86.At(m.dst, 0)) }

func (m *mover) lastPiece(width int) {
	piece(width, x86.Indexed(m.src, m.size, 1).Offset(-width), x86.Indexed(m.dst, m.size, 1).Offset(-width))
}

// long copies more than two vectors. Between the first and the last, its stores are aligned.
func (m *mover) long() {
	m.firstPiece(w.Bytes)
	at, end := w.GP64(), w.GP64()
	w.LEAQ(x86.At(m.dst, w.Bytes), at)
	w.AlignDown(at)
	w.SUBQ(m.dst, at)
	for _, count := range []int{4, 1} {
		w.LEAQ(x86.At(m.size, -count*w.Bytes), end)
		test := w.NewLabel("test")
		w.JMP(test)
		w.Loop("vectors", w.JL, func() {
			for u := range count {
				src, dst := x86.Indexed(m.src, at, 1).Offset(u*w.Bytes), x86.Indexed(m.dst, at, 1).Offset(u*w.Bytes)
				if u%2 == 0 {
					w.PREFETCHT0(dst.Offset(ahead))
					w.PREFETCHT0(src.Offset(ahead))
				}
				piece(w.Bytes, src, dst)
			}
			w.ADDQ(x86.Imm(count*w.Bytes), at)
			w.Mark(test)
			w.CMPQ(at, end)
		})
	}
	m.lastPiece(w.Bytes)
}

// piece copies width bytes through one register.
func piece(width int, from, to x86.Mem) {
	switch v := w.GP64(); width {
	case 1:
		w.MOVBLZX(from, v.As32())
		w.MOVB(v.As8(), to)
	case 2:
		w.MOVWLZX(from, v.As32())
		w.MOVW(v.As16(), to)
	case 4:
		w.MOVL(from, v.As32())
		w.MOVL(v.As32(), to)
	case 8:
		w.MOVQ(from, v)
		w.MOVQ(v, to)
	default:
		wide := w.VecOf(width)
		w.VMOVDQU(from, wide)
		w.VMOVDQU(wide, to)
	}
}
