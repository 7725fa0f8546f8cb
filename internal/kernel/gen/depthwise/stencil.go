package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// patternSize is the package's patternLen, in bytes.
const patternSize = 2 * cellSize

// stenciler emits one form of stencilAVX2. It is a sweeper on its side: a strip
// is rows of eight columns, and first and end bound its input rows that exist.
type stenciler struct {
	sweeper
	column, taps, input, left, inputAhead, outputAhead reg.Register

	row, planes, source, weights, plane, output, inside operand.Mem
	// A lane's column is within the row if indices + column < limit, as signed numbers.
	indices, limit operand.Mem
}

func (a *asm) stencil() {
	// Adding 2³¹ to both sides makes a signed comparison unsigned.
	indices := a.table("biasedIndices", func(i int) int { return [4]int{i / 4, 0, 0, 0x80}[i%4] })
	a.routine("stencilAVX2", "stencil")
	s := stenciler{
		sweeper: sweeper{convolver: convolver{asm: a}, first: reg.R11, end: reg.R12},
		column:  reg.RBX, taps: reg.RDI, input: reg.RDX, left: reg.R13, inputAhead: reg.R14, outputAhead: reg.R15,
		indices: a.AllocLocal(cellSize), limit: a.AllocLocal(cellSize),
	}
	for _, local := range []*operand.Mem{&s.row, &s.planes, &s.source, &s.weights, &s.plane, &s.output, &s.inside} {
		*local = a.AllocLocal(8)
	}
	a.VMOVDQU(indices, y[0])
	a.VMOVDQU(y[0], s.indices)
	a.VPBROADCASTD(y[0].AsX(), y[0])
	a.VPBROADCASTD(a.field("width"), y[1])
	a.VPADDD(y[0], y[1], y[1])
	a.VMOVDQU(y[1], s.limit)
	for _, move := range [][2]operand.Mem{
		{a.length("sources"), s.planes}, {a.field("sources"), s.source}, {a.field("weights"), s.weights}, {a.field("output"), s.plane},
	} {
		a.MOVQ(move[0], spare)
		a.MOVQ(spare, move[1])
	}
	a.MOVQ(a.field("inputRow"), neighbours.step)
	neighbours.prepare(a)
	for _, strip := range []int{7, 4} {
		a.ifByte("strip", strip, func() {
			for _, slide := range directSlides {
				s.strip, s.run, s.stride = strip, slide.run, slide.stride
				s.ifSlide(fmt.Sprintf("Strips of %d rows", strip), s.eachPlane)
			}
		})
	}
	a.RET()
}

func (s stenciler) eachPlane() {
	// The loads for a tap that starts at a column in [0, inside) need no mask.
	s.MOVQ(s.field("width"), spare)
	s.XORQ(inputPointer, inputPointer)
	s.SUBQ(operand.U8((lanes-1)*s.stride), spare)
	s.CMOVQLT(inputPointer, spare)
	s.MOVQ(spare, s.inside)
	s.repeat("plane", s.planes, func() {
		s.stripsOf("rows", s.row, spare, s.strip, s.band)
		s.ADDQ(operand.U8(8), s.source)
		s.MOVQ(s.field("planeWeights"), spare)
		s.SHLQ(operand.U8(2), spare)
		s.ADDQ(spare, s.weights)
		s.MOVQ(s.field("outputPlane"), spare)
		s.ADDQ(spare, s.plane)
	})
}

// band computes a strip of whole rows.
func (s stenciler) band() {
	s.IMUL3Q(operand.U8(s.stride), s.row, s.input)
	s.ADDQ(s.field("top"), s.input)
	s.MOVQ(s.input, s.first)
	s.NEGQ(s.first)
	s.MOVQ(s.field("height"), s.end)
	s.SUBQ(s.input, s.end)
	s.IMULQ(neighbours.step, s.input)
	s.ADDQ(s.field("input"), s.input)
	s.MOVQ(s.source, spare)
	s.ADDQ(at(spare, 0), s.input)
	s.IMUL3Q(operand.U8(s.inputs()), neighbours.step, s.inputAhead)
	s.ADDQ(s.input, s.inputAhead)

	s.MOVQ(s.row, spare)
	s.IMULQ(s.field("outputRow"), spare)
	s.ADDQ(s.plane, spare)
	s.MOVQ(spare, s.output)
	s.IMUL3Q(operand.U8(s.strip), s.field("outputRow"), s.outputAhead)
	s.ADDQ(spare, s.outputAhead)

	s.strips(s.left, spare, lanes, func() {
		// Each strip asks for its share of the next band, which follows this one in memory.
		s.prefetchCells(s.inputAhead, s.strip*s.stride*s.stride)
		s.ADDQ(operand.U32(s.strip*s.stride*s.stride*cellSize), s.inputAhead)
		s.ifByte("fetchOutput", 1, func() {
			s.prefetchCells(s.outputAhead, s.strip)
			s.ADDQ(operand.U32(s.strip*cellSize), s.outputAhead)
		})
		s.sum()
		s.store()
	})
}

// inputs returns the number of rows under a strip.
func (s stenciler) inputs() int { return (s.strip-1)*s.stride + s.run }

// ifPeriodic emits both bodies, of which the first runs if the weights differ from lane to lane.
func (s stenciler) ifPeriodic(periodic, uniform func()) {
	if s.stride > 1 {
		uniform()
		return
	}
	s.CMPB(s.field("period"), operand.U8(1))
	s.either(s.JNE, periodic, uniform)
}

func (s stenciler) broadcastWeights(to []reg.VecPhysical) {
	for i, v := range to {
		s.VBROADCASTSS(at(weightPointer, 4*i), v)
	}
	s.ADDQ(operand.U8(4*len(to)), weightPointer)
}

func (s stenciler) loadPatterns(to []reg.VecPhysical) {
	for i, v := range to {
		s.VMOVUPS(at(weightPointer, i*patternSize), v)
	}
	s.ADDQ(operand.U32(len(to)*patternSize), weightPointer)
}

func (s stenciler) sum() {
	s.MOVQ(s.weights, weightPointer)
	s.ifPeriodic(func() {
		// The division takes the registers of the argument and the input.
		s.MOVQ(args, s.column)
		s.MOVQ(s.input, s.taps)
		s.MOVQ(s.field("period"), reg.RCX)
		s.MOVQ(s.left, reg.RAX)
		s.XORL(reg.EDX, reg.EDX)
		s.DIVL(reg.ECX)
		s.LEAQ(indexed(weightPointer, reg.RDX, 4), weightPointer)
		s.MOVQ(s.column, args)
		s.MOVQ(s.taps, s.input)
		s.loadPatterns(y[:1])
	}, func() { s.broadcastWeights(y[:1]) })
	for _, sum := range y[1:s.strip] {
		s.VMOVAPS(y[0], sum)
	}
	s.IMUL3Q(operand.U8(s.stride), s.left, s.column)
	s.SUBQ(s.field("left"), s.column)
	s.MOVQ(s.field("taps"), s.taps)
	s.repeat("tap", s.taps, func() {
		weights := y[s.strip:][:s.run]
		s.ifPeriodic(func() { s.loadPatterns(weights) }, func() { s.broadcastWeights(weights) })
		s.LEAQ(indexed(s.input, s.column, 4), inputPointer)
		s.CMPQ(s.column, s.inside)
		s.either(s.JCC, func() { s.slideDown(weights, true) }, func() { s.slideDown(weights, false) })
		s.ADDQ(s.field("tapStep"), s.column)
	})
}

// mask sets the lanes of v for which column + offset + lane is within the row.
func (s stenciler) mask(offset int, v reg.VecPhysical) {
	s.LEAQ(at(s.column, offset), spare)
	s.VMOVQ(spare, v.AsX())
	s.VPBROADCASTD(v.AsX(), v)
	s.VPADDD(s.indices, v, v)
	s.VMOVDQU(s.limit, y[15])
	s.VPCMPGTD(v, y[15], v)
}

// slideDown adds one column of taps to the sums. At stride 2 it picks every
// other column from two loads, which leaves the middle quarters exchanged.
func (s stenciler) slideDown(weights []reg.VecPhysical, masked bool) {
	inputs, masks := [2]reg.VecPhysical{y[15], y[13]}, [2]reg.VecPhysical{y[14], y[12]}
	if masked {
		for half := range s.stride {
			s.mask(half*(lanes-1), masks[half])
		}
	}
	for row := range s.inputs() {
		s.visit(row, func(address operand.Mem) {
			for half := range s.stride {
				from := address.Offset(4 * half * (lanes - 1))
				if masked {
					s.VMASKMOVPS(from, masks[half], inputs[half])
				} else {
					s.VMOVUPS(from, inputs[half])
				}
			}
			if s.stride == 2 {
				s.VSHUFPS(operand.U8(0xd8), inputs[1], inputs[0], inputs[0])
			}
			for i := range s.strip {
				if p := row - i*s.stride; p >= 0 && p < s.run {
					s.VFMADD231PS(weights[p], inputs[0], y[i])
				}
			}
		})
	}
}

// store writes the strip. A row of less than a vector spills into the next,
// which is written after it; the last row is written as two halves that overlap.
func (s stenciler) store() {
	s.ifByte("rectify", 1, s.rectify)
	if s.stride == 2 {
		for _, sum := range y[:s.strip] {
			s.VPERMPD(operand.U8(0xd8), sum, sum)
		}
	}
	target, last := inputPointer, y[s.strip-1]
	s.MOVQ(s.output, target)
	s.LEAQ(indexed(target, s.left, 4), target)
	s.MOVQ(s.field("outputRow"), spare)
	for _, sum := range y[:s.strip-1] {
		s.VMOVUPS(sum, at(target, 0))
		s.ADDQ(spare, target)
	}
	s.CMPQ(spare, operand.U8(cellSize))
	s.either(s.JLT, func() {
		s.VMOVUPS(last.AsX(), at(target, 0))
		s.VMOVUPS(operand.Mem{Base: s.indices.Base, Disp: s.indices.Disp - cellSize/2, Index: spare, Scale: 1}, y[15].AsX())
		s.VPERMPS(last, y[15], last)
		s.VMOVUPS(last.AsX(), indexed(target, spare, 1).Offset(-cellSize/2))
	}, func() { s.VMOVUPS(last, at(target, 0)) })
}
