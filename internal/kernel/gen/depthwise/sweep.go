package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// sweeper emits one form of sweep.
type sweeper struct {
	convolver
	// first and end bound the strip's input columns that exist.
	first, end x86.Reg
}

func sweep() {
	routine("sweep", "sweep")
	s := sweeper{convolver: convolver{doubled: true, x: local()}, first: reg.R11, end: reg.R12}
	locals := [...]x86.Mem{local(), local(), local(), local(), local()}
	spaceNeighbours(args.Field("pixel"))
	s.variants("Floats", []int{widest - 1, widest, 4, 5}, slides, func() { s.row(locals) })
	w.RET()
}

func (s *sweeper) row(locals [5]x86.Mem) {
	input, output, weights, blocks, outputAhead := locals[0], locals[1], locals[2], locals[3], locals[4]
	block, tapRow, tapRows, inputAhead := reg.RDX, reg.RBX, reg.RDI, reg.R13
	strips(s.x, spare, s.strip, func() {
		locate(args.Field("output"), s.x, neighbours.Step, spare)
		w.MOVQ(spare, output)
		w.IMUL3Q(x86.Imm(s.strip), neighbours.Step, inputPointer)
		w.ADDQ(inputPointer, spare)
		w.MOVQ(spare, outputAhead)

		w.IMUL3Q(x86.Imm(s.stride), s.x, spare)
		w.SUBQ(args.Field("left"), spare)
		w.MOVQ(spare, s.first)
		w.NEGQ(s.first)
		w.MOVQ(args.Field("width"), s.end)
		w.SUBQ(spare, s.end)
		w.IMULQ(neighbours.Step, spare)
		w.ADDQ(args.Field("input"), spare)
		w.MOVQ(spare, input)
		w.IMUL3Q(x86.Imm(s.strip*s.stride), neighbours.Step, inputAhead)
		w.ADDQ(spare, inputAhead)
		w.ADDQ(args.Len("input"), inputAhead)
		w.SUBQ(args.Field("inputRow"), inputAhead)

		keep(args.Field("weights"), weights)
		w.MOVQ(args.Len("targets"), spare)
		if s.blocks() == 2 {
			w.SHRQ(x86.Imm(1), spare)
		}
		w.MOVQ(spare, blocks)
		w.MOVQ(args.Field("targets"), block)
		taps := []x86.Reg{weightPointer, reg.R14}[:s.blocks()]
		w.Repeat("block", blocks, func() {
			s.prefetch(inputAhead, outputAhead)
			for b, pointer := range taps {
				w.MOVQ(weights, pointer)
				cells("blockWeights", spare)
				w.ADDQ(pointer, spare)
				w.MOVQ(spare, weights)
				s.startFromBias(w.V[b*s.strip:][:s.strip], pointer)
				cells("skipped", spare)
				w.ADDQ(spare, pointer)
			}
			w.MOVQ(input, tapRow)
			w.ADDQ(x86.At(block, 0), tapRow)
			w.MOVQ(args.Field("tapRows"), tapRows)
			w.Repeat("tapRow", tapRows, func() {
				for b, pointer := range taps {
					w.LEAQ(x86.At(tapRow, b*w.Bytes), inputPointer)
					s.addRun(w.V[b*s.strip:], w.V[len(taps)*s.strip:], pointer, s.visit)
					w.ADDQ(x86.Imm(s.run*w.Bytes), pointer)
				}
				w.ADDQ(args.Field("inputRow"), tapRow)
			})
			s.store(block, output)
		})
	})
}

// prefetch asks for these blocks' share of the next strip's outputs, and of its
// inputs in the rows that no earlier window has read. The blocks visit memory
// in an order that the processor cannot foresee.
func (s *sweeper) prefetch(input x86.Reg, output x86.Mem) {
	n := s.blocks() * s.strip
	ifByte("fetchInput", 1, func() {
		prefetchCells(input, n*s.stride)
		if s.stride > 1 {
			w.MOVQ(input, spare)
			w.SUBQ(args.Field("inputRow"), spare)
			prefetchCells(spare, n*s.stride)
		}
		w.ADDQ(x86.Imm(n*s.stride*w.Bytes), input)
	})
	ifByte("fetchOutput", 1, func() {
		w.MOVQ(output, spare)
		prefetchCells(spare, n)
		w.ADDQ(x86.Imm(n*w.Bytes), spare)
		w.MOVQ(spare, output)
	})
}

// visit emits use for an input column, and skips it if the column is padding.
func (s *sweeper) visit(column int, use func(x86.Mem)) {
	if column > 0 && column%4 == 0 {
		w.LEAQ(x86.Indexed(inputPointer, neighbours.Step, 4), inputPointer)
	}
	address := w.Line(neighbours, column%4)
	leading, trailing := column < s.run-1, column > (s.strip-1)*s.stride
	padding := w.NewLabel("padding")
	if leading {
		w.CMPQ(s.first, x86.Imm(column))
		w.JGT(padding)
	}
	if trailing {
		w.CMPQ(s.end, x86.Imm(column))
		w.JLE(padding)
	}
	use(address)
	w.Mark(padding)
}
