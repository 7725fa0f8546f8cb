package main

import (
	"slices"

	"github.com/mmcloughlin/avo/reg"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// store writes a patch.
func (p *patcher) store() {
	p.startRow(p.stripOutput, course.Field("target"))
	if p.arithmetic == floats {
		p.storeFloats()
	} else {
		p.requantize()
		p.storeCodes()
	}
	p.passShare(outputAhead, p.columns)
}

// eachRow emits body for the sums of each row that the course has.
func (p *patcher) eachRow(body func(sums []x86.Vec)) {
	done := w.NewLabel("rowsDone")
	for row := range p.rows {
		if row > 0 {
			w.CMPQ(course.Field("rows"), x86.Imm(row))
			w.JLE(done)
		}
		body(p.sums(row))
	}
	w.Mark(done)
}

// storeRow emits write for each column that the strip has, and moves on to the next row.
func (p *patcher) storeRow(write func(column int, to x86.Mem)) {
	p.prefetch(outputAhead, p.columns)
	p.byRaggedness(func(ragged bool) {
		done := w.NewLabel("columnsDone")
		for column := range p.columns {
			if ragged && column > 0 {
				w.CMPQ(p.stripColumns, x86.Imm(column))
				w.JLE(done)
			}
			write(column, pixelAt(column))
		}
		w.Mark(done)
	})
	w.ADDQ(args.Field("outputRow"), rowStart)
}

func (p *patcher) storeFloats() {
	ifByte("rectify", 1, func() {
		zero, ceiling := w.Zero(fromEnd(1)), fromEnd(0)
		w.VBROADCASTSS(args.Field("ceiling"), ceiling)
		p.eachRow(func(sums []x86.Vec) {
			for _, sum := range sums {
				w.Clamp(sum, zero, ceiling, sum)
			}
		})
	})
	p.eachRow(func(sums []x86.Vec) {
		p.storeRow(func(column int, to x86.Mem) { w.VMOVUPS(sums[column], to) })
	})
}

// scaleAt addresses a requant.Scale, or its like of 16 lanes.
func scaleAt(base x86.Reg) x86.Struct {
	if w.HasMasks() {
		return x86.Struct{Base: base, Type: "scale16"}
	}
	return x86.Struct{Base: base, Type: "scale"}
}

// requantize multiplies the sums. The form Shifted serves for Fixed too.
func (p *patcher) requantize() {
	scale, done := scaleAt(tapRow), w.NewLabel("requantized")
	scratch, bias, free := p.free()[0], p.free()[1], p.free()[2:]
	w.MOVQ(p.blockScale, scale.Base)
	for _, form := range []int{x86.FormSplit, x86.FormShifted, x86.FormFloat} {
		ifByte("form", form, func() {
			r := w.LoadScale(form, scale, free)
			if p.arithmetic == widened && form != x86.FormSplit {
				w.MOVQ(p.blockWeights, temporary)
				w.ADDQ(args.Field("blockWeights"), temporary)
				w.VMOVDQU(x86.At(temporary, -w.Bytes), bias)
			}
			p.eachRow(func(sums []x86.Vec) {
				for _, sum := range sums {
					switch {
					case p.arithmetic == quads:
						r.Multiply(sum, sum, scratch, reg.K1)
					case form == x86.FormSplit:
						w.VMOVAPS(sum, scratch)
						r.MultiplyFloats(scratch, sum)
					default:
						w.VCVTPS2DQ(sum, sum)
						w.VPADDD(bias, sum, sum)
						r.Multiply(sum, sum, scratch, reg.K1)
					}
					if form == x86.FormShifted && !w.HasMasks() {
						w.VPSHUFD(x86.Imm(0xd8), sum, sum) // undoes the interleaving
					}
				}
			})
			w.JMP(done)
		})
	}
	w.Mark(done)
}

// storeCodes packs four columns into a vector, a quarter to each.
func (p *patcher) storeCodes() {
	free := p.free()
	zeroPoint, lo, hi, flip, order := free[0], free[1], free[2], free[3], free[4]
	for i, name := range []string{"zeroPoint", "lo", "hi", "flip"} {
		w.VPBROADCASTD(args.Field(name), free[i])
	}
	// Packing leaves four lanes of each column in every 16 bytes.
	pieces := w.Lanes / 4
	w.VMOVDQU(w.Table("quartersByColumn", 1, func(i int) int { return i/4%pieces*4 + i/4/pieces }), order)
	p.eachRow(func(sums []x86.Vec) {
		for v := range slices.Chunk(sums, 4) {
			for i := 0; i < 4; i += 2 {
				w.VPACKSSDW(v[min(i+1, len(v)-1)], v[i], v[i])
				w.VPADDSW(zeroPoint, v[i], v[i])
			}
			w.VPACKSSWB(v[2], v[0], v[0])
			w.VPMAXSB(lo, v[0], v[0])
			w.VPMINSB(hi, v[0], v[0])
			w.VPXOR(flip, v[0], v[0])
			w.VPERMD(v[0], order, v[0])
		}
		p.storeRow(func(column int, to x86.Mem) { storeQuarter(sums[column/4*4], column%4, to) })
	})
}

// storeQuarter writes a quarter of v. Ask for them in order.
func storeQuarter(v x86.Vec, quarter int, to x86.Mem) {
	switch {
	case w.HasMasks() && quarter == 0:
		w.VMOVDQU(v.AsX(), to)
	case w.HasMasks():
		w.VEXTRACTI32X4(x86.Imm(quarter), v, to)
	case quarter%2 == 1:
		w.VMOVHPS(v.AsX(), to)
	default:
		if quarter == 2 {
			w.VEXTRACTI128(x86.Imm(1), v, v.AsX())
		}
		w.VMOVQ(v.AsX(), to)
	}
}
