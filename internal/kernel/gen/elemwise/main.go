// Command elemwise generates the AVX2 loops of the float32 elementwise modes.
package main

//go:generate go run . -out ../../elemwise/avx2_amd64.s -stubs ../../elemwise/avx2_amd64.go -pkg elemwise

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build" //nolint:revive,staticcheck // reads as assembly
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand" //nolint:revive,staticcheck // reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes  = 8
	vector = 4 * lanes // bytes
	// ahead is how many bytes early an output line is fetched. The processor's
	// own prefetcher stops at each page.
	ahead = 2048
)

func main() {
	Package("../../elemwise/tile.go")
	ConstraintExpr("amd64,!purego")
	// Eight lanes of ones and then eight of zeros: a window on them masks a short row.
	masks := GLOBL("laneMasks", RODATA|NOPTR)
	for i := range lanes {
		DATA(8*i, U64(-uint64(1-i/4)))
	}
	for _, m := range modes {
		generate(m, masks)
	}
	Generate()
}

// stream walks one operand along a row. A scalar is first spread over a slot
// on the stack, where it stands still, so one loop serves vectors and scalars.
type stream struct {
	fields   gotypes.Component
	at, step reg.GPVirtual // step is the bytes per vector: 32 or 0
}

// routine is the state of the loop being generated.
type routine struct {
	mode
	compute   formula
	streams   []stream
	dst, left reg.GPVirtual
}

func generate(m mode, masks Mem) {
	Function(m.name + "AVX2")
	Attributes(NOSPLIT)
	SignatureExpr("func(t *tile)")
	Pragma("noescape")
	t := Dereference(Param("t"))
	r := routine{mode: m, compute: m.prepare(), dst: GP64(), left: GP64()}
	slots := AllocLocal((m.operands*m.unroll + 1) * vector)
	Load(t.Field("dst").Base(), r.dst)
	for i := range m.operands {
		s := stream{t.Field("src").Index(i), GP64(), GP64()}
		Load(s.fields.Field("step"), s.step)
		SHLQ(U8(5), s.step)
		r.streams = append(r.streams, s)
	}
	row := GP64()
	XORQ(row, row)

	Label("row")
	for i, s := range r.streams {
		r.start(i, s, row, slots.Offset(i*m.unroll*vector))
	}
	Load(t.Field("n"), r.left)
	CMPQ(r.left, U8(lanes))
	JB(LabelRef("short"))
	r.longRow()

	Label("next")
	LEAQ(Mem{Base: r.dst, Index: r.left, Scale: 4}, r.dst)
	INCQ(row)
	CMPQ(row, Load(t.Field("rows"), GP64()))
	JB(LabelRef("row"))
	VZEROUPPER()
	RET()

	Label("short")
	r.shortRow(masks)
	JMP(LabelRef("next"))
}

// start points a stream at its part of a row.
func (r *routine) start(i int, s stream, row reg.Register, slot Mem) {
	ready := fmt.Sprint("ready", i)
	Load(s.fields.Field("pitch"), s.at)
	IMULQ(row, s.at)
	LEAQ(Mem{Base: Load(s.fields.Field("data").Base(), GP64()), Index: s.at, Scale: 4}, s.at)
	TESTQ(s.step, s.step)
	JNZ(LabelRef(ready))
	value := YMM()
	VBROADCASTSS(Mem{Base: s.at}, value)
	LEAQ(slot.Offset(vector-1), s.at)
	ANDQ(I8(-vector), s.at)
	for u := range r.unroll {
		VMOVAPS(value, Mem{Base: s.at, Disp: u * vector})
	}
	Label(ready)
}

// apply loads one vector of each operand, and returns the mode's result.
func (r *routine) apply(load func(s stream, to reg.VecVirtual)) reg.VecVirtual {
	var x []reg.VecVirtual
	for _, s := range r.streams {
		x = append(x, YMM())
		load(s, x[len(x)-1])
	}
	return r.compute(x)
}

// longRow computes a row of at least one vector.
func (r *routine) longRow() {
	Comment("A ragged row ends with a vector that overlaps the one before.", "It is computed first, because dst may be an operand.")
	last := YMM()
	VXORPS(last, last, last)
	TESTQ(U32(lanes-1), r.left)
	JZ(LabelRef("whole"))
	VMOVAPS(r.apply(func(s stream, to reg.VecVirtual) {
		offset := GP64()
		LEAQ(Mem{Base: r.left, Disp: -lanes}, offset)
		IMULQ(s.step, offset)
		SHRQ(U8(3), offset)
		VMOVUPS(Mem{Base: s.at, Index: offset, Scale: 1}, to)
	}), last)
	Label("whole")
	r.loop("unrolled", r.unroll)
	r.loop("single", 1)
	TESTQ(r.left, r.left)
	JZ(LabelRef("next"))
	VMOVUPS(last, Mem{Base: r.dst, Index: r.left, Scale: 4, Disp: -vector})
}

// loop computes count vectors at a time, while that many are left.
func (r *routine) loop(label string, count int) {
	SUBQ(U8(count*lanes), r.left)
	JB(LabelRef(label + "_end"))
	Label(label)
	for u := range count {
		if u%2 == 1 {
			PREFETCHT0(Mem{Base: r.dst, Disp: ahead + u*vector})
		}
		y := r.apply(func(s stream, to reg.VecVirtual) { VMOVUPS(Mem{Base: s.at, Disp: u * vector}, to) })
		VMOVUPS(y, Mem{Base: r.dst, Disp: u * vector})
	}
	for _, s := range r.streams {
		LEAQ(Mem{Base: s.at, Index: s.step, Scale: uint8(count)}, s.at)
	}
	ADDQ(U32(count*vector), r.dst)
	SUBQ(U8(count*lanes), r.left)
	JAE(LabelRef(label))
	Label(label + "_end")
	ADDQ(U8(count*lanes), r.left)
}

// shortRow computes a row of less than one vector, touching nothing past it.
func (r *routine) shortRow(masks Mem) {
	window, back, mask := GP64(), GP64(), YMM()
	LEAQ(masks, window)
	MOVQ(r.left, back)
	NEGQ(back)
	VMOVUPS(Mem{Base: window, Index: back, Scale: 4, Disp: vector}, mask)
	y := r.apply(func(s stream, to reg.VecVirtual) { VMASKMOVPS(Mem{Base: s.at}, mask, to) })
	VMASKMOVPS(y, mask, Mem{Base: r.dst})
}
