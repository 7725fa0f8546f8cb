// Command depthwise writes the AVX2 routines of package depthwise.
//
// Each routine takes a pointer to a struct of that package, which documents
// it, and reaches the fields by the names in go_asm.h.
package main

//go:generate go run . -out ../../depthwise/avx2_amd64.s

import (
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes    = 8
	cellSize = 32
	cellLog  = operand.U8(5)
)

// asm emits one routine at a time.
type asm struct {
	*build.Context
	argument string // the name of the struct to which args points
	labels   int
}

var args = reg.RAX

var y = [16]reg.VecPhysical{
	reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7,
	reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15,
}

func main() {
	set := flag.NewFlagSet("depthwise", flag.ExitOnError)
	flags := build.NewFlags(set)
	_ = set.Parse(os.Args[1:]) // It exits on an error.
	a := &asm{Context: build.NewContext()}
	a.ConstraintExpr("!purego")
	a.gather()
	a.convolve()
	a.scatter()
	a.sweep()
	a.stencil()
	file, err := a.Result()
	if err != nil {
		log.Fatal(err)
	}
	file.Includes = append(file.Includes, "go_asm.h")
	os.Exit(build.Main(flags.Config(), a.Context))
}

func (a *asm) routine(name, argument string) {
	a.argument = argument
	a.Function(name)
	a.Attributes(attr.NOSPLIT)
	a.SignatureExpr("func(args *byte)")
	a.Load(a.Param("args"), args)
}

// member addresses a field, such as "block_source", of the struct at base.
func member(base reg.Register, name string) operand.Mem {
	return operand.Mem{Symbol: operand.Symbol{Name: name}, Base: base}
}

// field addresses a field of the argument.
func (a *asm) field(name string) operand.Mem { return member(args, a.argument+"_"+name) }

// length addresses the length of a slice in the argument.
func (a *asm) length(name string) operand.Mem { return a.field(name).Offset(8) }

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, scale uint8) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: scale}
}

// cells loads a field that counts cells, as bytes.
func (a *asm) cells(name string, r reg.Register) {
	a.MOVQ(a.field(name), r)
	a.SHLQ(cellLog, r)
}

func (a *asm) newLabel(name string) operand.LabelRef {
	a.labels++
	return operand.LabelRef(fmt.Sprint(name, a.labels))
}

// repeat emits body, to be run as often as counter says: once at least.
func (a *asm) repeat(name string, counter operand.Op, body func()) {
	again := a.newLabel(name)
	a.Label(string(again))
	body()
	a.DECQ(counter)
	a.JNE(again)
}

// ifEqual emits body, to be run if the last comparison found equality.
func (a *asm) ifEqual(body func()) {
	skip := a.newLabel("skip")
	a.JNE(skip)
	body()
	a.Label(string(skip))
}

// either emits both bodies, of which the first runs if jump is taken.
func (a *asm) either(jump func(operand.Op), taken, otherwise func()) {
	other, done := a.newLabel("other"), a.newLabel("done")
	jump(other)
	otherwise()
	a.JMP(done)
	a.Label(string(other))
	taken()
	a.Label(string(done))
}

// prefetchCells asks for the cells at base.
func (a *asm) prefetchCells(base reg.Register, cells int) {
	const cacheLine = 64
	for offset := 0; offset < cells*cellSize; offset += cacheLine {
		a.PREFETCHT0(at(base, offset))
	}
}

// ifByte emits body, to be run if a one-byte field has the given value.
func (a *asm) ifByte(name string, value int, body func()) {
	a.CMPB(a.field(name), operand.U8(value))
	a.ifEqual(body)
}

// variant emits one form of a routine, which returns when it is done.
func (a *asm) variant(comment string, body func()) {
	a.Comment(comment)
	body()
	a.VZEROUPPER()
	a.RET()
}

// strips emits body for x = 0, width, 2·width, … up to the argument's columns.
// The last strip moves back to end with the row, unless it is the first.
func (a *asm) strips(x operand.Op, scratch reg.Register, width int, body func()) {
	a.stripsOf("columns", x, scratch, width, body)
}

// stripsOf is strips for the named count.
func (a *asm) stripsOf(count string, x operand.Op, scratch reg.Register, width int, body func()) {
	again, done := a.newLabel("strip"), a.newLabel("done")
	a.MOVQ(operand.U32(0), x)
	a.Label(string(again))
	body()
	a.MOVQ(a.field(count), scratch)
	a.SUBQ(operand.U8(width), scratch)
	a.CMPQ(x, scratch)
	a.JGE(done)
	a.ADDQ(operand.U8(width), x)
	a.CMPQ(x, scratch)
	a.JLE(again)
	a.MOVQ(scratch, x)
	a.JMP(again)
	a.Label(string(done))
}

// stepper addresses eight things that are step bytes apart.
type stepper struct{ first, fifth, step, triple reg.Register }

// prepare is needed whenever step has changed.
func (s stepper) prepare(a *asm) { a.LEAQ(indexed(s.step, s.step, 2), s.triple) }

// at addresses thing i. Ask for them in order.
func (s stepper) at(a *asm, i int) operand.Mem {
	base := s.first
	if i == 4 {
		a.LEAQ(indexed(s.first, s.step, 4), s.fifth)
	}
	if i >= 4 {
		base = s.fifth
	}
	return [...]operand.Mem{at(base, 0), indexed(base, s.step, 1), indexed(base, s.step, 2), indexed(base, s.triple, 1)}[i%4]
}

// transposeHalves transposes the 4×4 matrices in both halves of four vectors.
func (a *asm) transposeHalves(v, scratch []reg.VecPhysical) {
	for i := 0; i < 4; i += 2 {
		a.VPUNPCKLDQ(v[i+1], v[i], scratch[i])
		a.VPUNPCKHDQ(v[i+1], v[i], scratch[i+1])
	}
	for i := range 2 {
		a.VPUNPCKLQDQ(scratch[i+2], scratch[i], v[2*i])
		a.VPUNPCKHQDQ(scratch[i+2], scratch[i], v[2*i+1])
	}
}

// transpose leaves in y[0:8] the columns of the 8×8 matrix whose row i is at
// row(i). Loading it by halves saves the shuffles across halves.
func (a *asm) transpose(row func(i int) operand.Mem) {
	for i := range lanes {
		m := row(i)
		for half := range 2 {
			v := y[i%4+4*half]
			if i < 4 {
				a.VMOVDQU(m.Offset(16*half), v.AsX())
			} else {
				a.VINSERTI128(operand.U8(1), m.Offset(16*half), v, v)
			}
		}
	}
	a.transposeHalves(y[0:4], y[8:12])
	a.transposeHalves(y[4:8], y[8:12])
}

// table declares 32 bytes of constants.
func (a *asm) table(name string, value func(i int) int) operand.Mem {
	m := a.StaticGlobal(name)
	a.DataAttributes(attr.RODATA | attr.NOPTR)
	for i := 0; i < cellSize; i += 8 {
		var word uint64
		for j := range 8 {
			word |= uint64(value(i+j)) << (8 * j)
		}
		a.AddDatum(i, operand.U64(word))
	}
	return m
}

// next moves a pointer to the next struct of the given type.
func (a *asm) next(pointer reg.Register, structure string) {
	a.LEAQ(member(pointer, structure+"__size"), pointer)
}
