package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// directSlides is the package's list of that name.
var directSlides = []struct{ run, stride int }{{3, 1}, {3, 2}, {5, 1}, {5, 2}, {7, 1}}

// sweeper emits one form of sweepAVX2.
type sweeper struct {
	convolver
	// first and end bound the strip's input columns that exist.
	first, end reg.Register
}

func (a *asm) sweep() {
	a.routine("sweepAVX2", "sweep")
	s := sweeper{convolver: convolver{asm: a, x: a.AllocLocal(8)}, first: reg.R11, end: reg.R12}
	locals := [...]operand.Mem{a.AllocLocal(8), a.AllocLocal(8), a.AllocLocal(8), a.AllocLocal(8), a.AllocLocal(8)}
	a.MOVQ(a.field("pixel"), neighbours.step)
	neighbours.prepare(a)
	for _, strip := range []int{lanes - 1, lanes, 4, 5} {
		a.ifByte("strip", strip, func() {
			for _, slide := range directSlides {
				s.strip, s.run, s.stride, s.twoBlocks = strip, slide.run, slide.stride, strip < lanes-1
				s.ifSlide(fmt.Sprintf("Strips of %d", strip), func() { s.row(locals) })
			}
		})
	}
	a.RET()
}

func (s sweeper) row(locals [5]operand.Mem) {
	input, output, weights, blocks, outputAhead := locals[0], locals[1], locals[2], locals[3], locals[4]
	block, tapRow, tapRows, inputAhead := reg.RDX, reg.RBX, reg.RDI, reg.R13
	s.strips(s.x, spare, s.strip, func() {
		s.MOVQ(s.x, spare)
		s.IMULQ(neighbours.step, spare)
		s.ADDQ(s.field("output"), spare)
		s.MOVQ(spare, output)
		s.IMUL3Q(operand.U8(s.strip), neighbours.step, inputPointer)
		s.ADDQ(inputPointer, spare)
		s.MOVQ(spare, outputAhead)

		s.IMUL3Q(operand.U8(s.stride), s.x, spare)
		s.SUBQ(s.field("left"), spare)
		s.MOVQ(spare, s.first)
		s.NEGQ(s.first)
		s.MOVQ(s.field("width"), s.end)
		s.SUBQ(spare, s.end)
		s.IMULQ(neighbours.step, spare)
		s.ADDQ(s.field("input"), spare)
		s.MOVQ(spare, input)
		s.IMUL3Q(operand.U8(s.strip*s.stride), neighbours.step, inputAhead)
		s.ADDQ(spare, inputAhead)
		s.ADDQ(s.length("input"), inputAhead)
		s.SUBQ(s.field("inputRow"), inputAhead)

		s.MOVQ(s.field("weights"), spare)
		s.MOVQ(spare, weights)
		s.MOVQ(s.length("targets"), spare)
		if s.twoBlocks {
			s.SHRQ(operand.U8(1), spare)
		}
		s.MOVQ(spare, blocks)
		s.MOVQ(s.field("targets"), block)
		taps := []reg.Register{weightPointer, reg.R14}[:s.blocks()]
		s.repeat("block", blocks, func() {
			s.prefetch(inputAhead, outputAhead)
			for b, pointer := range taps {
				s.MOVQ(weights, pointer)
				s.cells("blockWeights", spare)
				s.ADDQ(pointer, spare)
				s.MOVQ(spare, weights)
				s.startFromBias(y[b*s.strip:][:s.strip], pointer)
				s.cells("skipped", spare)
				s.ADDQ(spare, pointer)
			}
			s.MOVQ(input, tapRow)
			s.ADDQ(at(block, 0), tapRow)
			s.MOVQ(s.field("tapRows"), tapRows)
			s.repeat("tapRow", tapRows, func() {
				for b, pointer := range taps {
					s.LEAQ(at(tapRow, b*cellSize), inputPointer)
					s.slide(y[b*s.strip:], y[len(taps)*s.strip:15], pointer, s.visit)
					s.ADDQ(operand.U32(s.run*cellSize), pointer)
				}
				s.ADDQ(s.field("inputRow"), tapRow)
			})
			s.store(block, output)
		})
	})
}

// prefetch asks for these blocks' share of the next strip's outputs, and of its
// inputs in the rows that no earlier window has read. The blocks visit memory
// in an order that the processor cannot foresee.
func (s sweeper) prefetch(input reg.Register, output operand.Mem) {
	cells := s.blocks() * s.strip
	s.ifByte("fetchInput", 1, func() {
		s.prefetchCells(input, cells*s.stride)
		if s.stride > 1 {
			s.MOVQ(input, spare)
			s.SUBQ(s.field("inputRow"), spare)
			s.prefetchCells(spare, cells*s.stride)
		}
		s.ADDQ(operand.U32(cells*s.stride*cellSize), input)
	})
	s.ifByte("fetchOutput", 1, func() {
		s.MOVQ(output, spare)
		s.prefetchCells(spare, cells)
		s.ADDQ(operand.U32(cells*cellSize), spare)
		s.MOVQ(spare, output)
	})
}

// visit emits use for an input column, and skips it if the column is padding.
func (s sweeper) visit(column int, use func(operand.Mem)) {
	if column > 0 && column%4 == 0 {
		s.LEAQ(indexed(inputPointer, neighbours.step, 4), inputPointer)
	}
	address := neighbours.at(s.asm, column%4)
	leading, trailing := column < s.run-1, column > (s.strip-1)*s.stride
	if !leading && !trailing {
		use(address)
		return
	}
	padding := s.newLabel("padding")
	if leading {
		s.CMPQ(s.first, operand.U8(column))
		s.JGT(padding)
	}
	if trailing {
		s.CMPQ(s.end, operand.U8(column))
		s.JLE(padding)
	}
	use(address)
	s.Label(string(padding))
}
