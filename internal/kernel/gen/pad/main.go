// Command pad generates the AVX2 loop that makes the moves of a padded strip.
package main

//go:generate go run . -out ../../pad/avx2_amd64.s -stubs ../../pad/avx2_amd64.go -pkg pad

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive,staticcheck // reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// Sizes in bytes.
const (
	vector   = 32
	moveSize = 32
	ahead    = 2048 // how early a long move fetches its lines
)

// mover holds the registers of one move on its way through the blocks.
type mover struct {
	dst, src, size         reg.Register
	blockSize, pitch, left reg.Register
}

func main() {
	Package("../../pad/strip.go")
	ConstraintExpr("amd64,!purego")
	Function("stripAVX2")
	Attributes(NOSPLIT)
	SignatureExpr("func(s *strip, moves *move)")
	Pragma("noescape")
	s := Dereference(Param("s"))
	next, moves := Load(Param("moves"), GP64()), Load(s.Field("moves").Len(), GP64())
	move := Param("moves").Dereference(next)
	m := mover{blockSize: Load(s.Field("size"), GP64())}

	Label("move")
	m.left, m.size = Load(s.Field("count"), GP64()), Load(move.Field("size"), GP64())
	m.dst, m.src, m.pitch = Load(s.Field("dst").Base(), GP64()), Load(s.Field("src").Base(), GP64()), Load(s.Field("pitch"), GP64())
	ADDQ(Load(move.Field("dst"), GP64()), m.dst)
	ADDQ(Load(s.Field("first"), GP64()), m.src)
	constant := Load(move.Field("constant"), GP8())
	TESTB(constant, constant)
	JZ(LabelRef("chosen"))
	Load(s.Field("constant").Base(), m.src)
	XORQ(m.pitch, m.pitch)
	Label("chosen")
	ADDQ(Load(move.Field("src"), GP64()), m.src)
	m.bySize()

	Label("moved")
	ADDQ(U8(moveSize), next)
	DECQ(moves)
	JNZ(LabelRef("move"))
	VZEROUPPER()
	RET()
	Generate()
}

// bySize copies a short move as one piece, or as two that overlap.
func (m *mover) bySize() {
	CMPQ(m.size, U8(2*vector))
	JA(LabelRef("long"))
	for width := 1; width <= vector; width *= 2 {
		wider := fmt.Sprint("above", width)
		CMPQ(m.size, U8(width))
		JA(LabelRef(wider))
		if width > 2 {
			JB(LabelRef(fmt.Sprint("pair", width/2)))
		}
		m.eachBlock(fmt.Sprint("single", width), func() { piece(width, Mem{Base: m.src}, Mem{Base: m.dst}) })
		Label(wider)
	}
	for width := vector; width > 1; width /= 2 {
		m.eachBlock(fmt.Sprint("pair", width), func() {
			piece(width, Mem{Base: m.src}, Mem{Base: m.dst})
			m.lastPiece(width)
		})
	}
	m.eachBlock("long", m.long)
}

func (m *mover) eachBlock(label string, body func()) {
	Label(label)
	body()
	ADDQ(m.blockSize, m.dst)
	ADDQ(m.pitch, m.src)
	DECQ(m.left)
	JNZ(LabelRef(label))
	JMP(LabelRef("moved"))
}

func (m *mover) lastPiece(width int) {
	piece(width, Mem{Base: m.src, Index: m.size, Scale: 1, Disp: -width}, Mem{Base: m.dst, Index: m.size, Scale: 1, Disp: -width})
}

// long copies more than two vectors. Between the first and the last, its stores are aligned.
func (m *mover) long() {
	piece(vector, Mem{Base: m.src}, Mem{Base: m.dst})
	at, end := GP64(), GP64()
	LEAQ(Mem{Base: m.dst, Disp: vector}, at)
	ANDQ(I8(-vector), at)
	SUBQ(m.dst, at)
	for _, count := range []int{4, 1} {
		loop := fmt.Sprint("vectors", count)
		LEAQ(Mem{Base: m.size, Disp: -count * vector}, end)
		JMP(LabelRef(loop + "_test"))
		Label(loop)
		for u := range count {
			if u%2 == 0 {
				PREFETCHT0(Mem{Base: m.dst, Index: at, Scale: 1, Disp: ahead + u*vector})
				PREFETCHT0(Mem{Base: m.src, Index: at, Scale: 1, Disp: ahead + u*vector})
			}
			piece(vector, Mem{Base: m.src, Index: at, Scale: 1, Disp: u * vector}, Mem{Base: m.dst, Index: at, Scale: 1, Disp: u * vector})
		}
		ADDQ(U32(count*vector), at)
		Label(loop + "_test")
		CMPQ(at, end)
		JL(LabelRef(loop))
	}
	m.lastPiece(vector)
}

// piece copies width bytes through one register.
func piece(width int, from, to Mem) {
	switch v := GP64(); width {
	case 1:
		MOVBLZX(from, v.As32())
		MOVB(v.As8(), to)
	case 2:
		MOVWLZX(from, v.As32())
		MOVW(v.As16(), to)
	case 4:
		MOVL(from, v.As32())
		MOVL(v.As32(), to)
	case 8:
		MOVQ(from, v)
		MOVQ(v, to)
	default:
		wide := map[int]func() reg.VecVirtual{16: XMM, vector: YMM}[width]()
		VMOVDQU(from, wide)
		VMOVDQU(wide, to)
	}
}
