// Command pool writes the x86 loops of pooling.
package main

//go:generate go run .

import (
	"math"

	"github.com/mmcloughlin/avo/operand"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

var w *x86.Asm

// kind is a way to fold taps. It ends the name of a routine.
type kind string

const (
	sum     kind = "Sum"
	maximum kind = "Max"
	quick   kind = "Quick" // a maximum that may drop a NaN, and reports whether it met one

	// These are the maxima of four 8-bit codes in each lane.
	signed   kind = "Int8"
	unsigned kind = "Uint8"
)

// The predicates of VCMPPS.
const (
	unordered = operand.U8(3)
	ordered   = operand.U8(7)
)

// invalid is the flag of MXCSR that a maximum with a NaN raises.
const invalid = 1

func main() {
	for w = range x86.Files("pool", x86.AVX2, x86.AVX512) {
		for _, k := range []kind{sum, maximum, quick} {
			generateFold(k)
			generateReduce(k)
			generateSweep(k)
		}
		generateFold(signed)
		generateFold(unsigned)
	}
}

// routine begins a routine whose argument points to a struct.
func (k kind) routine(name, work, doc string) x86.Struct {
	signature := "func(work *" + work + ")"
	if k == quick {
		signature += " (invalid bool)"
	}
	w.Routine(name+string(k), signature, doc)
	return x86.Struct{Base: w.Arg("work"), Type: work}
}

// exit returns. A quick routine reports and lowers the invalid flag, which earlier code may also have raised.
func (k kind) exit() {
	if k == quick {
		status, raised := w.AllocLocal(8), w.GP32()
		w.VSTMXCSR(status)
		w.MOVL(status, raised)
		w.ANDL(x86.Imm(invalid), raised)
		w.Unless(w.JZ, func() {
			w.XORL(raised, status)
			w.VLDMXCSR(status)
		})
		w.Store(raised.As8(), w.Return("invalid"))
	}
	w.Exit()
}

// neutral returns a vector that changes no fold.
func (k kind) neutral() x86.Vec {
	if k == sum {
		return w.Zero(w.Vec())
	}
	return w.SplatFloat(math.Inf(-1))
}

// combine folds x into acc: only the lanes of a mask register, if one is given.
// Given a NaN, VMAXPS returns x, so an exact maximum need only keep those of acc.
func (k kind) combine(x x86.Op, acc x86.Vec, mask ...x86.Op) {
	operands := func(mask ...x86.Op) []x86.Op { return append(append([]x86.Op{x, acc}, mask...), acc) }
	switch {
	case k == sum:
		w.VADDPS(operands(mask...)...)
	case k == signed:
		w.VPMAXSB(operands()...)
	case k == unsigned:
		w.VPMAXUB(operands()...)
	case k == quick:
		w.VMAXPS(operands(mask...)...)
	case w.HasMasks():
		numbers := w.K()
		w.VCMPPS(append(append([]x86.Op{ordered, acc, acc}, mask...), numbers)...)
		w.VMAXPS(operands(numbers)...)
	default:
		nans := w.Vec()
		w.VCMPPS(unordered, acc, acc, nans)
		w.VMAXPS(operands()...)
		w.VORPS(nans, acc, acc)
	}
}

// field addresses a field of a struct within a struct.
func field(s x86.Struct, outer, inner string) x86.Mem { return s.Field(outer + "+" + inner) }

// tailMask returns the mask of the last vector of n > 0 elements, which may be whole.
func tailMask(n x86.Op) x86.Reg {
	fewer := w.Copy(n)
	w.NEGQ(fewer)
	w.ANDQ(x86.Imm(w.Lanes-1), fewer)
	return w.TailMasks()(w.Lanes, fewer)
}

// consume emits body, to be run while left is at least step, which it loses each time.
func consume(name string, left x86.Reg, step int, body func()) {
	w.CMPQ(left, x86.Imm(step))
	w.Unless(w.JB, func() {
		w.Loop(name, w.JAE, func() {
			body()
			w.SUBQ(x86.Imm(step), left)
			w.CMPQ(left, x86.Imm(step))
		})
	})
}

// eachRow emits body for each of a box's rows, with src and dst at its start, and the count of its pixels.
func eachRow(box x86.Struct, body func(src, dst, pixels x86.Reg)) {
	slots := w.AllocLocal(24)
	rowSrc, rowDst, rows := slots, slots.Offset(8), slots.Offset(16)
	w.MOVQ(w.Copy(field(box, "rows", "level_count")), rows)
	src, dst := w.Copy(box.Field("src")), w.Copy(box.Field("dst"))
	w.Repeat("row", rows, func() {
		w.MOVQ(src, rowSrc)
		w.MOVQ(dst, rowDst)
		body(src, dst, w.Copy(field(box, "pixels", "level_count")))
		w.MOVQ(rowSrc, src)
		w.MOVQ(rowDst, dst)
		w.ADDQ(field(box, "rows", "level_src"), src)
		w.ADDQ(field(box, "rows", "level_dst"), dst)
	})
}
