// Command rows writes the x86 routines of normalize, reduce and resize.
package main

//go:generate go run .

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

var (
	w     *x86.Asm
	block x86.Struct // of the routine in progress
)

// The predicates of VCMPPS.
const (
	equal     = operand.U8(0)
	unordered = operand.U8(3)
	notAtMost = operand.U8(6) // also true of a NaN
	ordered   = operand.U8(7)
)

func main() {
	for w = range x86.Files("rows", x86.AVX2, x86.AVX512) {
		for _, f := range []fold{sum, squares, maximum, sumBytes, maxBytes} {
			f.along()
			f.down()
		}
		if !w.HasMasks() {
			maximum.argMaxAlong("argMaxAlong")
			maxBytes.argMaxAlong("argMaxBytesAlong")
			argMaxDown()
		}
		affineAlong()
		affineDown()
		standardize()
		usualResponse()
		blend()
		blendTwo()
		gather()
		bilinearInt8()
		bilinearUint8()
	}
}

// routine begins the routine for a Kind.
func routine(name string) {
	w.Routine(name, "func(b *Block)", "does a block's work.")
	block = x86.Struct{Base: w.Arg("b"), Type: "Block"}
}

func field(name string) x86.Reg { return w.Copy(block.Field(name)) }

// narrowed returns a float64 in every lane, as a float32.
func narrowed(from x86.Mem) x86.Vec {
	v := w.Zero(w.Vec())
	w.VCVTSD2SS(from, v.AsX(), v.AsX())
	w.VBROADCASTSS(v.AsX(), v)
	return v
}

// lastStrip returns where the last strip of a row begins.
func lastStrip(width int) x86.Reg {
	last := field("N")
	w.SUBQ(x86.Imm(width), last)
	return last
}

// strips emits body for each strip of a row, with the index of its first element. The last overlaps the one before.
func strips(last x86.Reg, width int, body func(at x86.Reg)) {
	at := w.GP64()
	w.XORQ(at, at)
	before(at, last, width, body)
	body(last)
}

// before emits body, to be run while at is less than end, with a step after each time.
func before(at, end x86.Reg, step int, body func(at x86.Reg)) {
	w.CMPQ(at, end)
	w.Unless(w.JGE, func() {
		w.Loop("strip", w.JL, func() {
			body(at)
			w.ADDQ(x86.Imm(step), at)
			w.CMPQ(at, end)
		})
	})
}

// eachRow emits body for each row, with its index. Then it moves each pointer by its pitch.
func eachRow(dst, src x86.Reg, body func(row x86.Reg)) {
	row := w.GP64()
	w.XORQ(row, row)
	w.Loop("row", w.JL, func() {
		body(row)
		if dst != nil {
			w.ADDQ(block.Field("DstPitch"), dst)
		}
		if src != nil {
			w.ADDQ(block.Field("SrcPitch"), src)
		}
		w.INCQ(row)
		w.CMPQ(row, block.Field("Rows"))
	})
}

// float addresses element i of some float32s.
func float(base, i x86.Reg) x86.Mem { return x86.Indexed(base, i, 4) }
