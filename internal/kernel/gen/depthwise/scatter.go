package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// The values of scatterForm.
const (
	scatterSums = iota
	scatterFixed
	scatterShifted
	scatterFloat
)

// scatterer emits one form of scatter, which moves eight columns of a block at a time.
type scatterer struct {
	form   int
	planar bool

	sums, output                   x86.Reg
	block, scale                   x86.Struct
	pixels                         x86.Lines
	order, zeroPoint, lo, hi, flip x86.Mem
}

// The registers that hold a block's scale.
var (
	factorEven, factorOdd, addendEven, addendOdd = y[9], y[10], y[11], y[12]
	threshold, right, left                       = y[13], y[14], y[15]
)

// interleaved is the order in which the fixed-point forms leave four lanes.
var interleaved = [4]int{0, 2, 1, 3}

func scatter() {
	// Packing four cells leaves, in each half, byte 4·column + lane. These
	// restore the order of the lanes, and for NCHW make it 4·lane + column.
	orders := map[[2]bool]x86.Mem{
		{false, true}: w.Table("codesByLane", 1, func(i int) int { return i%4*4 + i/4%4 }),
		{true, true}:  w.Table("interleavedCodesByLane", 1, func(i int) int { return i%4*4 + interleaved[i/4%4] }),
		{true, false}: w.Table("interleavedCodesByColumn", 1, func(i int) int { return i/4%4*4 + interleaved[i%4] }),
	}
	routine("scatter", "scattering")
	s := scatterer{
		sums: reg.RSI, output: reg.RDI,
		block: x86.Struct{Base: reg.RBX, Type: "block"}, scale: x86.Struct{Base: reg.RDX, Type: "scale"},
		pixels:    x86.Lines{First: reg.RCX, Fifth: reg.R8, Step: reg.R9, Triple: reg.R10},
		zeroPoint: w.AllocLocal(w.Bytes), lo: w.AllocLocal(w.Bytes),
		hi: w.AllocLocal(w.Bytes), flip: w.AllocLocal(w.Bytes),
	}
	w.VPBROADCASTW(args.Field("zeroPoint"), y[0])
	w.VPBROADCASTB(args.Field("lo"), y[1])
	w.VPBROADCASTB(args.Field("hi"), y[2])
	w.VPBROADCASTB(args.Field("flip"), y[3])
	for i, local := range []x86.Mem{s.zeroPoint, s.lo, s.hi, s.flip} {
		w.VMOVDQU(y[i], local)
	}
	w.MOVQ(args.Field("pixel"), s.pixels.Step)
	w.Prepare(s.pixels)
	row, blockSums := w.AllocLocal(8), w.AllocLocal(8)
	for form, name := range []string{"scatterSums", "scatterFixed", "scatterShifted", "scatterFloat"} {
		ifByte("form", form, func() {
			for planar, layout := range []string{", NHWC", ", NCHW"} {
				s.form, s.planar = form, planar == 1
				s.order = orders[[2]bool{form != scatterFloat, s.planar}]
				ifByte("planar", planar, func() { variant(name+layout, func() { s.rectangle(row, blockSums) }) })
			}
		})
	}
	w.RET()
}

func (s scatterer) rectangle(row, blockSums x86.Mem) {
	x, blocks, outputRow, scratch := reg.R11, reg.R12, reg.R13, s.pixels.First
	w.MOVQ(operand.U32(0), row)
	w.MOVQ(args.Field("output"), outputRow)
	w.Loop("row", w.JLT, func() {
		cells("sumsRow", scratch)
		w.IMULQ(row, scratch)
		w.ADDQ(args.Field("sums"), scratch)
		w.MOVQ(scratch, blockSums)
		w.MOVQ(args.Field("blocks"), s.block.Base)
		w.MOVQ(args.Field("scales"), s.scale.Base)
		w.MOVQ(args.Len("blocks"), blocks)
		w.Repeat("block", blocks, func() {
			s.loadScale()
			strips(x, scratch, x86.Side, func() {
				w.MOVQ(x, s.sums)
				w.SHLQ(x86.Imm(w.Log), s.sums)
				w.ADDQ(blockSums, s.sums)
				w.MOVQ(x, s.output)
				w.IMULQ(s.pixels.Step, s.output)
				w.ADDQ(outputRow, s.output)
				if s.form == scatterSums {
					s.copySums()
				} else {
					s.requantize()
				}
			})
			cells("sumsBlock", scratch)
			w.ADDQ(scratch, blockSums)
			w.Next(s.block)
			w.Next(s.scale)
		})
		w.ADDQ(args.Field("outputRow"), outputRow)
		w.INCQ(row)
		w.MOVQ(row, scratch)
		w.CMPQ(scratch, args.Field("rows"))
	})
}

// target addresses where the i-th eight outputs go: a column's in NHWC, a lane's in NCHW.
func (s scatterer) target(i int) x86.Mem {
	if s.planar {
		w.MOVQ(s.block.Field("target").Offset(8*i), s.pixels.First)
		return x86.Indexed(s.output, s.pixels.First, 1)
	}
	if i == 0 {
		w.MOVQ(s.block.Field("target"), s.pixels.First)
		w.ADDQ(s.output, s.pixels.First)
	}
	return w.Line(s.pixels, i)
}

func (s scatterer) sum(column int) x86.Mem { return x86.At(s.sums, column*w.Bytes) }

func (s scatterer) copySums() {
	if s.planar {
		transpose(s.sum)
	}
	for i := range x86.Side {
		if !s.planar {
			w.VMOVDQU(s.sum(i), y[i])
		}
		w.VMOVDQU(y[i], s.target(i))
	}
}

func (s scatterer) loadScale() {
	if s.form == scatterSums {
		return
	}
	w.VMOVDQU(s.scale.Field("factor"), factorEven)
	if s.form == scatterFloat {
		// 0x46ffffff is just below 32768: beyond every code, and within int32.
		w.SplatThrough(reg.ECX, 0x46ffffff, threshold)
		return
	}
	w.VMOVSHDUP(factorEven, factorOdd)
	w.VMOVDQU(s.scale.Field("addend"), addendEven)
	w.VMOVDQU(s.scale.Field("addend").Offset(w.Bytes), addendOdd)
	w.VMOVDQU(s.scale.Field("threshold"), threshold)
	w.VMOVDQU(s.scale.Field("right"), right)
	w.VMOVDQU(s.scale.Field("left"), left)
}

// multiply leaves in v a column's sums times their multipliers, rounded.
func (s scatterer) multiply(column int, v x86.Reg) {
	odd := y[8]
	switch s.form {
	case scatterFloat:
		w.VCVTDQ2PS(s.sum(column), v)
		w.VMULPS(factorEven, v, v)
		w.VMINPS(threshold, v, v)
		w.VCVTPS2DQ(v, v)
		return
	case scatterShifted:
		w.VMOVDQU(s.sum(column), v)
		w.VPSLLVD(left, v, v)
		w.VMOVSHDUP(v, odd)
		w.VPMULUDQ(v, factorEven, v)
	default:
		w.VMOVSHDUP(s.sum(column), odd)
		w.VPMULUDQ(s.sum(column), factorEven, v)
	}
	w.VPMULUDQ(odd, factorOdd, odd)
	w.VPADDQ(addendEven, v, v)
	w.VPADDQ(addendOdd, odd, odd)
	w.VSHUFPS(x86.Imm(0xdd), odd, v, v)
	w.VPCMPGTD(v, threshold, odd)
	w.VPADDD(odd, v, v)
	w.VPSRAVD(right, v, v)
}

// codes leaves in y[first] the codes of four columns, in the order of the output.
func (s scatterer) codes(first int) {
	v := y[first:]
	for i := 0; i < 4; i += 2 {
		s.multiply(first+i, v[i])
		s.multiply(first+i+1, v[i+1])
		w.VPACKSSDW(v[i+1], v[i], v[i])
		w.VPADDSW(s.zeroPoint, v[i], v[i])
	}
	w.VPACKSSWB(v[2], v[0], v[0])
	w.VPMAXSB(s.lo, v[0], v[0])
	w.VPMINSB(s.hi, v[0], v[0])
	w.VPXOR(s.flip, v[0], v[0])
	if s.order != (x86.Mem{}) {
		w.VPSHUFB(s.order, v[0], v[0])
	}
}

func (s scatterer) requantize() {
	s.codes(0)
	s.codes(4)
	a, b := y[0], y[4]
	if !s.planar {
		// Bring lanes 0 to 3 of all eight columns to a, and the other lanes to b.
		a, b = y[1], y[5]
		w.VINSERTI128(x86.Imm(1), y[4].AsX(), y[0], a)
		w.VPERM2I128(x86.Imm(0x31), y[4], y[0], b)
	}
	w.VPUNPCKLDQ(b, a, y[2])
	w.VPUNPCKHDQ(b, a, y[3])
	w.VEXTRACTI128(x86.Imm(1), y[2], y[4].AsX())
	w.VEXTRACTI128(x86.Imm(1), y[3], y[5].AsX())
	for i, v := range y[2:6] {
		w.VMOVQ(v.AsX(), s.target(2*i))
		w.VMOVHPS(v.AsX(), s.target(2*i+1))
	}
}
