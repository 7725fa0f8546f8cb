package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// scatterer emits one form of scatter, which moves eight columns of a block at a time.
type scatterer struct {
	form   int
	planar bool

	requantizer x86.Requantizer

	sums, output                   x86.Reg
	scale                          x86.Struct
	order, zeroPoint, lo, hi, flip x86.Mem
}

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
		sums: reg.RSI, output: reg.RDI, scale: x86.Struct{Base: reg.RDX, Type: "scale"},
		zeroPoint: w.AllocLocal(w.Bytes), lo: w.AllocLocal(w.Bytes),
		hi: w.AllocLocal(w.Bytes), flip: w.AllocLocal(w.Bytes),
	}
	w.VPBROADCASTW(args.Field("zeroPoint"), y[0])
	w.VPBROADCASTB(args.Field("lo"), y[1])
	w.VPBROADCASTB(args.Field("hi"), y[2])
	w.VPBROADCASTB(args.Field("flip"), y[3])
	for i, slot := range []x86.Mem{s.zeroPoint, s.lo, s.hi, s.flip} {
		w.VMOVDQU(y[i], slot)
	}
	spaceNeighbours(args.Field("pixel"))
	row, blockSums := local(), local()
	for form, name := range []string{"scatterSums", "scatterFixed", "scatterShifted", "scatterFloat"} {
		ifByte("form", form, func() {
			for planar, layout := range []string{", NHWC", ", NCHW"} {
				s.form, s.planar = form, planar == 1
				s.order = orders[[2]bool{form != x86.FormFloat, s.planar}]
				ifByte("planar", planar, func() { variant(name+layout, func() { s.rectangle(row, blockSums) }) })
			}
		})
	}
	w.RET()
}

func (s scatterer) rectangle(row, blockSums x86.Mem) {
	x, blocks, outputRow, scratch := reg.R11, reg.R12, reg.R13, neighbours.First
	w.MOVQ(operand.U32(0), row)
	w.MOVQ(args.Field("output"), outputRow)
	w.Loop("row", w.JLT, func() {
		cells("sumsRow", scratch)
		w.IMULQ(row, scratch)
		w.ADDQ(args.Field("sums"), scratch)
		w.MOVQ(scratch, blockSums)
		w.MOVQ(args.Field("blocks"), channels.Base)
		w.MOVQ(args.Field("scales"), s.scale.Base)
		w.MOVQ(args.Len("blocks"), blocks)
		w.Repeat("block", blocks, func() {
			if s.form != x86.FormSums {
				s.requantizer = w.LoadScale(s.form, s.scale, y[9:])
			}
			strips(x, scratch, x86.Side, func() {
				w.MOVQ(x, s.sums)
				w.SHLQ(x86.Imm(w.Log), s.sums)
				w.ADDQ(blockSums, s.sums)
				locate(outputRow, x, neighbours.Step, s.output)
				if s.form == x86.FormSums {
					s.copySums()
				} else {
					s.requantize()
				}
			})
			cells("sumsBlock", scratch)
			w.ADDQ(scratch, blockSums)
			w.Next(channels)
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
		w.MOVQ(channels.Field("target").Offset(8*i), neighbours.First)
		return x86.Indexed(s.output, neighbours.First, 1)
	}
	if i == 0 {
		w.MOVQ(channels.Field("target"), neighbours.First)
		w.ADDQ(s.output, neighbours.First)
	}
	return w.Line(neighbours, i)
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

// codes leaves in y[first] the codes of four columns, in the order of the output.
func (s scatterer) codes(first int) {
	v := y[first:]
	for i := 0; i < 4; i += 2 {
		s.requantizer.Multiply(s.sum(first+i), v[i], y[8], nil)
		s.requantizer.Multiply(s.sum(first+i+1), v[i+1], y[8], nil)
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
