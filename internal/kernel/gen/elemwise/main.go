// Command elemwise writes the x86 loops of the elementwise modes, on float32 and on codes.
package main

//go:generate go run .

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/vecmath"
	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

var (
	w    vecmath.Math
	tile x86.Struct // the argument of the loop being generated
)

// ahead is how many bytes early an output line is fetched. The processor's
// own prefetcher stops at each page.
const ahead = 2048

func main() {
	for w.Asm = range x86.Files("elemwise", x86.AVX2, x86.AVX512) {
		for _, m := range modes() {
			generate(m)
		}
		generateCodes()
	}
}

// stream walks one operand along a row. A scalar is first spread over a slot
// on the stack, where it stands still, so one loop serves vectors and scalars.
type stream struct {
	at, step x86.Reg // step is the bytes per vector, or 0
}

// routine is the state of the loop being generated.
type routine struct {
	mode
	compute   formula
	slots     x86.Mem
	streams   []stream  // the first operands
	scalars   []x86.Vec // the rest
	dst, left x86.Reg
}

func generate(m mode) {
	w.Routine(m.name, "func(t *tile)", "computes a tile.")
	tile = x86.Struct{Base: w.Arg("t"), Type: "tile"}
	r := routine{mode: m, compute: m.prepare(), dst: w.Copy(tile.Field("dst")), left: w.GP64()}
	r.slots = w.AllocLocal((m.operands*m.unroll + 1) * w.Bytes)
	if m.operands > 1 {
		w.Comment("Most often, a broadcast makes scalars of all operands but the first. They then stay in registers.")
		steps := w.Copy(operandField(1, "step"))
		for i := 2; i < m.operands; i++ {
			w.ORQ(w.Copy(operandField(i, "step")), steps)
		}
		w.TESTQ(steps, steps)
		w.Unless(w.JNZ, func() { r.rows(1) })
	}
	r.rows(m.operands)
}

// rows computes the tile and returns. Only the first few operands may be vectors.
func (r *routine) rows(streamed int) {
	r.streams = nil
	for i := range streamed {
		s := stream{w.GP64(), w.Copy(operandField(i, "step"))}
		w.SHLQ(x86.Imm(w.Log), s.step)
		r.streams = append(r.streams, s)
	}
	row := w.GP64()
	w.XORQ(row, row)
	w.Loop("row", w.JB, func() {
		for i, s := range r.streams {
			r.start(i, s, row)
		}
		r.scalars = nil
		for i := streamed; i < r.operands; i++ {
			r.scalars = append(r.scalars, w.Broadcast(r.rowOf(i, row)))
		}
		w.MOVQ(tile.Field("n"), r.left)
		if w.HasMasks() {
			r.alignedRow()
		} else {
			w.CMPQ(r.left, x86.Imm(w.Lanes))
			w.Either(w.JB, r.shortRow, r.longRow)
		}
		w.LEAQ(x86.Indexed(r.dst, r.left, 4), r.dst)
		w.INCQ(row)
		w.CMPQ(row, w.Copy(tile.Field("rows")))
	})
	w.CMPB(tile.Field("uncached"), x86.Imm(0))
	w.Unless(w.JE, w.SFENCE)
	w.Exit()
}

// setting returns a vector of one of the tile's settings.
func setting(name string) x86.Vec { return w.Broadcast(tile.Field("settings+settings_" + name)) }

// operandField addresses a field of the tile's src[i].
func operandField(i int, field string) x86.Mem {
	return tile.Field(fmt.Sprintf("src+%d*operand__size+operand_%s", i, field))
}

// rowOf addresses operand i's part of a row.
func (r *routine) rowOf(i int, row x86.Reg) x86.Mem {
	offset := w.Copy(operandField(i, "pitch"))
	w.IMULQ(row, offset)
	return x86.Indexed(w.Copy(operandField(i, "data")), offset, 4)
}

// start points a stream at its part of a row.
func (r *routine) start(i int, s stream, row x86.Reg) {
	w.LEAQ(r.rowOf(i, row), s.at)
	w.TESTQ(s.step, s.step)
	w.Unless(w.JNZ, func() {
		value := w.Broadcast(x86.At(s.at, 0))
		w.LEAQ(r.slots.Offset((i*r.unroll+1)*w.Bytes-1), s.at)
		w.AlignDown(s.at)
		for u := range r.unroll {
			w.VMOVAPS(value, x86.At(s.at, u*w.Bytes))
		}
	})
}

// apply loads one vector of each stream, and returns the mode's result.
func (r *routine) apply(load func(s stream, to x86.Vec)) x86.Vec {
	var x []x86.Vec
	for i, s := range r.streams {
		x = append(x, w.Vec())
		load(s, x[i])
	}
	r.compute(append(x, r.scalars...))
	return x[0]
}

// loops computes whole vectors while any are left.
func (r *routine) loops() {
	r.ifLeft(r.unroll, func() {
		w.CMPB(tile.Field("uncached"), x86.Imm(0))
		w.Either(w.JE,
			func() { r.loop("unrolled", r.unroll, store) },
			func() { r.loop("uncached", r.unroll, storeUncached) })
	})
	r.ifLeft(1, func() { r.loop("single", 1, store) })
}

// ifLeft emits body, to be run if count vectors are left. Within it, left does not count them.
func (r *routine) ifLeft(count int, body func()) {
	w.SUBQ(x86.Imm(count*w.Lanes), r.left)
	w.Unless(w.JB, body)
	w.ADDQ(x86.Imm(count*w.Lanes), r.left)
}

// loop computes count vectors at a time, until left is negative.
func (r *routine) loop(name string, count int, write func(y x86.Vec, to x86.Mem)) {
	w.Loop(name, w.JAE, func() {
		for u := range count {
			y := r.apply(func(s stream, to x86.Vec) { w.VMOVUPS(x86.At(s.at, u*w.Bytes), to) })
			write(y, x86.At(r.dst, u*w.Bytes))
		}
		r.advance(count)
		w.SUBQ(x86.Imm(count*w.Lanes), r.left)
	})
}

// store writes a vector, and for each cache line fetches one further on.
func store(y x86.Vec, to x86.Mem) {
	if (to.Disp+w.Bytes)%x86.CacheLine == 0 {
		w.PREFETCHT0(to.Offset(ahead))
	}
	w.VMOVUPS(y, to)
}

func storeUncached(y x86.Vec, to x86.Mem) { w.VMOVNTPS(y, to) }

// advance moves on by count vectors.
func (r *routine) advance(count int) {
	for _, s := range r.streams {
		w.LEAQ(x86.Indexed(s.at, s.step, count), s.at)
	}
	w.ADDQ(x86.Imm(count*w.Bytes), r.dst)
}

// partial computes the lanes of a mask, and touches no other memory.
func (r *routine) partial(mask x86.Reg) {
	y := r.apply(func(s stream, to x86.Vec) { w.MoveMasked(x86.At(s.at, 0), mask, to) })
	w.MoveMasked(y, mask, x86.At(r.dst, 0))
}
