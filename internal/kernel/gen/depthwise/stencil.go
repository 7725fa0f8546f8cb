package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// stenciler emits one form of stencil. It is a sweeper on its side: a strip
// is rows of one vector, and first and end bound its input rows that exist.
type stenciler struct {
	sweeper
	column, taps, input, left, inputAhead, outputAhead x86.Reg

	row, planes, source, weights, plane, output, inside x86.Mem
	// A lane's column is within the row if indices + column < limit, as signed numbers.
	indices, limit x86.Mem
}

// storeMask has the lanes that a row of the output reaches.
var storeMask = reg.K3

func stencil() {
	// Adding 2³¹ to both sides makes a signed comparison unsigned.
	indices := w.Table("biasedIndices", 1, func(i int) int { return [4]int{i / 4, 0, 0, 0x80}[i%4] })
	routine("stencil", "stencil")
	s := stenciler{
		sweeper: sweeper{first: reg.R11, end: reg.R12},
		column:  reg.RBX, taps: reg.RDI, input: reg.RDX, left: reg.R13, inputAhead: reg.R14, outputAhead: reg.R15,
		indices: w.AllocLocal(w.Bytes), limit: w.AllocLocal(w.Bytes),
		row: local(), planes: local(), source: local(), weights: local(),
		plane: local(), output: local(), inside: local(),
	}
	w.VMOVDQU(indices, w.V[0])
	w.VMOVDQU(w.V[0], s.indices)
	w.VPBROADCASTD(w.V[0].AsX(), w.V[0])
	w.VPBROADCASTD(args.Field("width"), w.V[1])
	w.VPADDD(w.V[0], w.V[1], w.V[1])
	w.VMOVDQU(w.V[1], s.limit)
	if w.HasMasks() {
		w.VPBROADCASTD(args.Field("columns"), w.V[1])
		w.VPADDD(w.V[0], w.V[1], w.V[1])
		w.VPCMPGTD(s.indices, w.V[1], storeMask)
	}
	keep(args.Len("sources"), s.planes)
	keep(args.Field("sources"), s.source)
	keep(args.Field("weights"), s.weights)
	keep(args.Field("output"), s.plane)
	spaceNeighbours(args.Field("inputRow"))
	s.variants("Rows", []int{7}, slides[:len(slides)-1], s.eachPlane) // The last would need 18 registers.
	s.variants("Rows", []int{4}, slides, s.eachPlane)
	w.RET()
}

func (s *stenciler) eachPlane() {
	// The loads for a tap that starts at a column in [0, inside) need no mask.
	w.MOVQ(args.Field("width"), spare)
	w.XORQ(inputPointer, inputPointer)
	w.SUBQ(x86.Imm((w.Lanes-1)*s.stride), spare)
	w.CMOVQLT(inputPointer, spare)
	w.MOVQ(spare, s.inside)
	w.Repeat("plane", s.planes, func() {
		w.StripsIn(s.row, args.Field("rows"), spare, s.strip, s.band)
		w.ADDQ(x86.Imm(8), s.source)
		w.MOVQ(args.Field("planeWeights"), spare)
		w.SHLQ(x86.Imm(2), spare)
		w.ADDQ(spare, s.weights)
		w.MOVQ(args.Field("outputPlane"), spare)
		w.ADDQ(spare, s.plane)
	})
}

// band computes a strip of whole rows.
func (s *stenciler) band() {
	w.IMUL3Q(x86.Imm(s.stride), s.row, s.input)
	w.ADDQ(args.Field("top"), s.input)
	w.MOVQ(s.input, s.first)
	w.NEGQ(s.first)
	w.MOVQ(args.Field("height"), s.end)
	w.SUBQ(s.input, s.end)
	w.IMULQ(neighbours.Step, s.input)
	w.ADDQ(args.Field("input"), s.input)
	w.MOVQ(s.source, spare)
	w.ADDQ(x86.At(spare, 0), s.input)
	w.IMUL3Q(x86.Imm(s.inputs()), neighbours.Step, s.inputAhead)
	w.ADDQ(s.input, s.inputAhead)

	locate(s.plane, s.row, args.Field("outputRow"), spare)
	w.MOVQ(spare, s.output)
	w.IMUL3Q(x86.Imm(s.strip), args.Field("outputRow"), s.outputAhead)
	w.ADDQ(spare, s.outputAhead)

	strips(s.left, spare, w.Lanes, func() {
		// Each strip asks for its share of the next band, which follows this one in memory.
		prefetchCells(s.inputAhead, s.strip*s.stride*s.stride)
		w.ADDQ(x86.Imm(s.strip*s.stride*s.stride*w.Bytes), s.inputAhead)
		ifByte("fetchOutput", 1, func() {
			prefetchCells(s.outputAhead, s.strip)
			w.ADDQ(x86.Imm(s.strip*w.Bytes), s.outputAhead)
		})
		s.sum()
		s.store()
	})
}

// ifPeriodic emits both bodies, of which the first runs if the weights differ from lane to lane.
func (s *stenciler) ifPeriodic(periodic, uniform func()) {
	if s.stride > 1 || w.HasMasks() {
		uniform()
		return
	}
	w.CMPB(args.Field("period"), x86.Imm(1))
	w.Either(w.JNE, periodic, uniform)
}

func (s *stenciler) broadcastWeights(to []x86.Vec) {
	for i, v := range to {
		w.VBROADCASTSS(x86.At(weightPointer, 4*i), v)
	}
	w.ADDQ(x86.Imm(4*len(to)), weightPointer)
}

func (s *stenciler) loadPatterns(to []x86.Vec) {
	pattern := 2 * w.Bytes // the package's patternLen
	for i, v := range to {
		w.VMOVUPS(x86.At(weightPointer, i*pattern), v)
	}
	w.ADDQ(x86.Imm(len(to)*pattern), weightPointer)
}

func (s *stenciler) sum() {
	w.MOVQ(s.weights, weightPointer)
	s.ifPeriodic(func() {
		// The division takes the registers of the argument and the input.
		w.MOVQ(args.Base, s.column)
		w.MOVQ(s.input, s.taps)
		w.MOVQ(args.Field("period"), reg.RCX)
		w.MOVQ(s.left, reg.RAX)
		w.XORL(reg.EDX, reg.EDX)
		w.DIVL(reg.ECX)
		w.LEAQ(x86.Indexed(weightPointer, reg.RDX, 4), weightPointer)
		w.MOVQ(s.column, args.Base)
		w.MOVQ(s.taps, s.input)
		s.loadPatterns(w.V[:1])
	}, func() { s.broadcastWeights(w.V[:1]) })
	for _, sum := range w.V[1:s.strip] {
		w.VMOVAPS(w.V[0], sum)
	}
	w.IMUL3Q(x86.Imm(s.stride), s.left, s.column)
	w.SUBQ(args.Field("left"), s.column)
	w.MOVQ(args.Field("taps"), s.taps)
	w.Repeat("tap", s.taps, func() {
		weights := w.V[s.strip:][:s.run]
		s.ifPeriodic(func() { s.loadPatterns(weights) }, func() { s.broadcastWeights(weights) })
		w.LEAQ(x86.Indexed(s.input, s.column, 4), inputPointer)
		w.CMPQ(s.column, s.inside)
		w.Either(w.JCC, func() { s.slideDown(weights, true) }, func() { s.slideDown(weights, false) })
		w.ADDQ(args.Field("tapStep"), s.column)
	})
}

// mask returns the lanes for which the column of one of a row's loads is within the row.
func (s *stenciler) mask(half int) x86.Reg {
	v := fromEnd(1 + 2*half)
	w.LEAQ(x86.At(s.column, half*(w.Lanes-1)), spare)
	w.VMOVQ(spare, v.AsX())
	w.VPBROADCASTD(v.AsX(), v)
	w.VPADDD(s.indices, v, v)
	w.VMOVDQU(s.limit, fromEnd(0))
	mask := x86.Reg(v)
	if w.HasMasks() {
		mask = []x86.Reg{reg.K1, reg.K2}[half]
	}
	w.VPCMPGTD(v, fromEnd(0), mask)
	return mask
}

// slideDown adds one column of taps to the sums. At stride 2 it picks every
// other column from two loads, whose results then take turns in pairs of lanes.
func (s *stenciler) slideDown(weights []x86.Vec, masked bool) {
	inputs, masks := [2]x86.Vec{fromEnd(0), fromEnd(2)}, [2]x86.Reg{}
	if masked {
		for half := range s.stride {
			masks[half] = s.mask(half)
		}
	}
	for row := range s.inputs() {
		s.visit(row, func(address x86.Mem) {
			for half := range s.stride {
				from := address.Offset(4 * half * (w.Lanes - 1))
				if masked {
					w.MoveMasked(from, masks[half], inputs[half])
				} else {
					w.VMOVUPS(from, inputs[half])
				}
			}
			if s.stride == 2 {
				w.VSHUFPS(x86.Imm(0xd8), inputs[1], inputs[0], inputs[0])
			}
			for i := range s.strip {
				if p := row - i*s.stride; p >= 0 && p < s.run {
					w.VFMADD231PS(weights[p], inputs[0], w.V[i])
				}
			}
		})
	}
}

// store writes the strip.
func (s *stenciler) store() {
	ifByte("rectify", 1, s.rectify)
	if s.stride == 2 {
		s.sortPairs()
	}
	target := inputPointer
	w.MOVQ(s.output, target)
	w.LEAQ(x86.Indexed(target, s.left, 4), target)
	w.MOVQ(args.Field("outputRow"), spare)
	if !w.HasMasks() {
		s.storeSpilling(target)
		return
	}
	for _, sum := range w.V[:s.strip] {
		w.MoveMasked(sum, storeMask, x86.At(target, 0))
		w.ADDQ(spare, target)
	}
}

// sortPairs puts the pairs of lanes that came from the first load before those from the second.
func (s *stenciler) sortPairs() {
	if !w.HasMasks() {
		for _, sum := range w.V[:s.strip] {
			w.VPERMPD(x86.Imm(0xd8), sum, sum)
		}
		return
	}
	w.VMOVDQU(w.Table("evenPairsFirst", 1, func(i int) int { return i/8%4*2 + i/32 }), fromEnd(0))
	for _, sum := range w.V[:s.strip] {
		w.VPERMPD(sum, fromEnd(0), sum)
	}
}

// storeSpilling does without masks. A row of less than a vector spills into the next,
// which is written after it; the last row is written as two halves that overlap.
func (s *stenciler) storeSpilling(target x86.Reg) {
	last := w.V[s.strip-1]
	for _, sum := range w.V[:s.strip-1] {
		w.VMOVUPS(sum, x86.At(target, 0))
		w.ADDQ(spare, target)
	}
	w.CMPQ(spare, x86.Imm(w.Bytes))
	w.Either(w.JLT, func() {
		w.VMOVUPS(last.AsX(), x86.At(target, 0))
		w.VMOVUPS(s.indices.Idx(spare, 1).Offset(-w.Bytes/2), fromEnd(0).AsX())
		w.VPERMPS(last, fromEnd(0), last)
		w.VMOVUPS(last.AsX(), x86.Indexed(target, spare, 1).Offset(-w.Bytes/2))
	}, func() { w.VMOVUPS(last, x86.At(target, 0)) })
}
