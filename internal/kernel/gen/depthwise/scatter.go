package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The values of scatterForm.
const (
	scatterSums = iota
	scatterFixed
	scatterShifted
	scatterFloat
)

// scatterer emits one form of scatterAVX2, which moves eight columns of a block at a time.
type scatterer struct {
	*asm
	form   int
	planar bool

	sums, output, block, scale     reg.Register
	pixels                         stepper
	order, zeroPoint, lo, hi, flip operand.Mem
}

var factorEven, factorOdd, addendEven, addendOdd, threshold, right, left = y[9], y[10], y[11], y[12], y[13], y[14], y[15]

// interleaved is the order in which the fixed-point forms leave four lanes.
var interleaved = [4]int{0, 2, 1, 3}

func (a *asm) scatter() {
	// Packing four cells leaves, in each half, byte 4·column + lane. These
	// restore the order of the lanes, and for NCHW make it 4·lane + column.
	orders := map[[2]bool]operand.Mem{
		{false, true}: a.table("codesByLane", func(i int) int { return i%4*4 + i/4%4 }),
		{true, true}:  a.table("interleavedCodesByLane", func(i int) int { return i%4*4 + interleaved[i/4%4] }),
		{true, false}: a.table("interleavedCodesByColumn", func(i int) int { return i/4%4*4 + interleaved[i%4] }),
	}
	a.routine("scatterAVX2", "scattering")
	s := scatterer{
		asm: a, sums: reg.RSI, output: reg.RDI, block: reg.RBX, scale: reg.RDX,
		pixels:    stepper{first: reg.RCX, fifth: reg.R8, step: reg.R9, triple: reg.R10},
		zeroPoint: a.AllocLocal(cellSize), lo: a.AllocLocal(cellSize), hi: a.AllocLocal(cellSize), flip: a.AllocLocal(cellSize),
	}
	a.VPBROADCASTW(a.field("zeroPoint"), y[0])
	a.VPBROADCASTB(a.field("lo"), y[1])
	a.VPBROADCASTB(a.field("hi"), y[2])
	a.VPBROADCASTB(a.field("flip"), y[3])
	for i, local := range []operand.Mem{s.zeroPoint, s.lo, s.hi, s.flip} {
		a.VMOVDQU(y[i], local)
	}
	a.MOVQ(a.field("pixel"), s.pixels.step)
	s.pixels.prepare(a)
	row, blockSums := a.AllocLocal(8), a.AllocLocal(8)
	for form, name := range []string{"scatterSums", "scatterFixed", "scatterShifted", "scatterFloat"} {
		a.ifByte("form", form, func() {
			for planar, layout := range []string{", NHWC", ", NCHW"} {
				s.form, s.planar = form, planar == 1
				s.order = orders[[2]bool{form != scatterFloat, s.planar}]
				a.ifByte("planar", planar, func() { a.variant(name+layout, func() { s.rectangle(row, blockSums) }) })
			}
		})
	}
	a.RET()
}

func (s scatterer) rectangle(row, blockSums operand.Mem) {
	x, blocks, outputRow, scratch := reg.R11, reg.R12, reg.R13, s.pixels.first
	again := s.newLabel("row")
	s.MOVQ(operand.U32(0), row)
	s.MOVQ(s.field("output"), outputRow)
	s.Label(string(again))
	s.cells("sumsRow", scratch)
	s.IMULQ(row, scratch)
	s.ADDQ(s.field("sums"), scratch)
	s.MOVQ(scratch, blockSums)
	s.MOVQ(s.field("blocks"), s.block)
	s.MOVQ(s.field("scales"), s.scale)
	s.MOVQ(s.length("blocks"), blocks)
	s.repeat("block", blocks, func() {
		s.loadScale()
		s.strips(x, scratch, lanes, func() {
			s.MOVQ(x, s.sums)
			s.SHLQ(cellLog, s.sums)
			s.ADDQ(blockSums, s.sums)
			s.MOVQ(x, s.output)
			s.IMULQ(s.pixels.step, s.output)
			s.ADDQ(outputRow, s.output)
			if s.form == scatterSums {
				s.copySums()
			} else {
				s.requantize()
			}
		})
		s.cells("sumsBlock", scratch)
		s.ADDQ(scratch, blockSums)
		s.next(s.block, "block")
		s.next(s.scale, "scale")
	})
	s.ADDQ(s.field("outputRow"), outputRow)
	s.INCQ(row)
	s.MOVQ(row, scratch)
	s.CMPQ(scratch, s.field("rows"))
	s.JLT(again)
}

// target addresses where the i-th eight outputs go: a column's in NHWC, a lane's in NCHW.
func (s scatterer) target(i int) operand.Mem {
	if s.planar {
		s.MOVQ(member(s.block, "block_target").Offset(8*i), s.pixels.first)
		return indexed(s.output, s.pixels.first, 1)
	}
	if i == 0 {
		s.MOVQ(member(s.block, "block_target"), s.pixels.first)
		s.ADDQ(s.output, s.pixels.first)
	}
	return s.pixels.at(s.asm, i)
}

func (s scatterer) sum(column int) operand.Mem { return at(s.sums, column*cellSize) }

func (s scatterer) copySums() {
	if s.planar {
		s.transpose(s.sum)
	}
	for i := range lanes {
		if !s.planar {
			s.VMOVDQU(s.sum(i), y[i])
		}
		s.VMOVDQU(y[i], s.target(i))
	}
}

func (s scatterer) loadScale() {
	if s.form == scatterSums {
		return
	}
	s.VMOVDQU(member(s.scale, "scale_factor"), factorEven)
	if s.form == scatterFloat {
		// 0x46ffffff is just below 32768: beyond every code, and within int32.
		s.MOVL(operand.U32(0x46ffffff), reg.ECX)
		s.VMOVD(reg.ECX, threshold.AsX())
		s.VPBROADCASTD(threshold.AsX(), threshold)
		return
	}
	s.VMOVSHDUP(factorEven, factorOdd)
	s.VMOVDQU(member(s.scale, "scale_addend"), addendEven)
	s.VMOVDQU(member(s.scale, "scale_addend").Offset(cellSize), addendOdd)
	s.VMOVDQU(member(s.scale, "scale_threshold"), threshold)
	s.VMOVDQU(member(s.scale, "scale_right"), right)
	s.VMOVDQU(member(s.scale, "scale_left"), left)
}

// multiply leaves in v a column's sums times their multipliers, rounded.
func (s scatterer) multiply(column int, v reg.Register) {
	odd := y[8]
	switch s.form {
	case scatterFloat:
		s.VCVTDQ2PS(s.sum(column), v)
		s.VMULPS(factorEven, v, v)
		s.VMINPS(threshold, v, v)
		s.VCVTPS2DQ(v, v)
		return
	case scatterShifted:
		s.VMOVDQU(s.sum(column), v)
		s.VPSLLVD(left, v, v)
		s.VMOVSHDUP(v, odd)
		s.VPMULUDQ(v, factorEven, v)
	default:
		s.VMOVSHDUP(s.sum(column), odd)
		s.VPMULUDQ(s.sum(column), factorEven, v)
	}
	s.VPMULUDQ(odd, factorOdd, odd)
	s.VPADDQ(addendEven, v, v)
	s.VPADDQ(addendOdd, odd, odd)
	s.VSHUFPS(operand.U8(0xdd), odd, v, v)
	s.VPCMPGTD(v, threshold, odd)
	s.VPADDD(odd, v, v)
	s.VPSRAVD(right, v, v)
}

// codes leaves in y[first] the codes of four columns, in the order of the output.
func (s scatterer) codes(first int) {
	v := y[first:]
	for i := 0; i < 4; i += 2 {
		s.multiply(first+i, v[i])
		s.multiply(first+i+1, v[i+1])
		s.VPACKSSDW(v[i+1], v[i], v[i])
		s.VPADDSW(s.zeroPoint, v[i], v[i])
	}
	s.VPACKSSWB(v[2], v[0], v[0])
	s.VPMAXSB(s.lo, v[0], v[0])
	s.VPMINSB(s.hi, v[0], v[0])
	s.VPXOR(s.flip, v[0], v[0])
	if s.order != (operand.Mem{}) {
		s.VPSHUFB(s.order, v[0], v[0])
	}
}

func (s scatterer) requantize() {
	s.codes(0)
	s.codes(4)
	a, b := y[0], y[4]
	if !s.planar {
		// Bring lanes 0 to 3 of all eight columns to a, and the other lanes to b.
		a, b = y[1], y[5]
		s.VINSERTI128(operand.U8(1), y[4].AsX(), y[0], a)
		s.VPERM2I128(operand.U8(0x31), y[4], y[0], b)
	}
	s.VPUNPCKLDQ(b, a, y[2])
	s.VPUNPCKHDQ(b, a, y[3])
	s.VEXTRACTI128(operand.U8(1), y[2], y[4].AsX())
	s.VEXTRACTI128(operand.U8(1), y[3], y[5].AsX())
	for i, v := range y[2:6] {
		s.VMOVQ(v.AsX(), s.target(2*i))
		s.VMOVHPS(v.AsX(), s.target(2*i+1))
	}
}
