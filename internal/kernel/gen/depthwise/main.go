// Command depthwise writes the x86 routines of package depthwise.
//
// Each routine takes a pointer to a struct of that package, which documents it.
// Registers are allotted by hand. A cell is one vector.
package main

//go:generate go run .

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

var (
	w    *x86.Asm
	args x86.Struct   // of the routine in progress
	y    = x86.AVX2.V // for the routines that are inherently 256-bit
)

// The general registers that the routines have in common.
var (
	weightPointer = reg.RSI
	inputPointer  = reg.RCX
	spare         = reg.R8
	// neighbours addresses the pixels of a strip: its inputs under one tap, or its outputs.
	neighbours = x86.Lines{First: inputPointer, Fifth: spare, Step: reg.R9, Triple: reg.R10}
	// channels is the block that gather or scatter moves.
	channels = x86.Struct{Base: reg.RBX, Type: "block"}
)

func main() {
	for w = range x86.Files("depthwise", x86.AVX2) {
		gather()
		convolve()
		scatter()
		sweep()
		stencil()
		patches()
	}
	for w = range x86.Files("depthwise", x86.AVX512) {
		stencil()
		patches()
	}
}

func routine(name, structure string) {
	w.Routine(name, "func(args *"+structure+")", "does the work of a "+structure+".")
	args = x86.Struct{Base: w.Load(w.Param("args"), reg.RAX), Type: structure}
}

// fromEnd returns the vector register that is i before the last.
func fromEnd(i int) x86.Vec { return w.V[len(w.V)-1-i] }

// cells loads a field that counts cells, as bytes.
func cells(name string, r x86.Reg) {
	w.MOVQ(args.Field(name), r)
	w.SHLQ(x86.Imm(w.Log), r)
}

// locate sets r to base + index·step.
func locate(base, index, step x86.Op, r x86.Reg) {
	w.MOVQ(index, r)
	w.IMULQ(step, r)
	w.ADDQ(base, r)
}

// local allots 64 bits on the stack.
func local() x86.Mem { return w.AllocLocal(8) }

// keep copies a field to a local, through spare.
func keep(field, to x86.Mem) {
	w.MOVQ(field, spare)
	w.MOVQ(spare, to)
}

// spaceNeighbours takes the distance between neighbours from a field or a local.
func spaceNeighbours(step x86.Mem) {
	w.MOVQ(step, neighbours.Step)
	w.Prepare(neighbours)
}

// prefetchCells asks for n cells at base.
func prefetchCells(base x86.Reg, n int) {
	for offset := 0; offset < n*w.Bytes; offset += x86.CacheLine {
		w.PREFETCHT0(x86.At(base, offset))
	}
}

// ifByte emits body, to be run if a one-byte field has the given value.
func ifByte(name string, value int, body func()) {
	w.CMPB(args.Field(name), x86.Imm(value))
	w.Unless(w.JNE, body)
}

// variant emits one form of a routine, which returns when it is done.
func variant(comment string, body func()) {
	w.Comment(comment)
	body()
	w.Exit()
}

// strips emits body for x = 0, width, 2·width, … up to the argument's columns.
func strips(x x86.Op, scratch x86.Reg, width int, body func()) {
	w.StripsIn(x, args.Field("columns"), scratch, width, body)
}

// transposeHalves transposes the 4×4 matrices in both halves of y[0:4] and of y[4:8].
func transposeHalves() {
	scratch := []x86.Vec{y[8], y[10], y[9], y[11]}
	w.TransposeInts(y[0:4], scratch)
	w.TransposeInts(y[4:8], scratch)
}

// transpose leaves in y[0:8] the columns of the 8×8 matrix whose row i is at
// row(i). Loading it by halves saves the shuffles across halves.
func transpose(row func(i int) x86.Mem) {
	for i := range x86.Side {
		m := row(i)
		for half := range 2 {
			v := y[i%4+4*half]
			if i < 4 {
				w.VMOVDQU(m.Offset(16*half), v.AsX())
			} else {
				w.VINSERTI128(x86.Imm(1), m.Offset(16*half), v, v)
			}
		}
	}
	transposeHalves()
}
