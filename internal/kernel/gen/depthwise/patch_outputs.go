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

// requantize multiplies the sums. The form Shifted serves for Fixed too.
func (p *patcher) requantize() {
	scale, done := x86.Struct{Base: tapRow, Type: "patchScale"}, w.NewLabel("requantized")
	scratch, bias, free := p.free()[0], p.free()[1], p.free()[2:]
	w.MOVQ(p.blockScale, scale.Base)
	for _, form := range []int{x86.FormSplit, x86.FormShifted, x86.FormFloat} {
		ifByte("form", form, func() {
			r := w.LoadScale(form, x86.Struct{Base: scale.Base, Type: "scale16"}, free)
			if p.arithmetic == widened && form != x86.FormSplit {
				w.VMOVDQU(scale.Field("bias"), bias)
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
	w.VMOVDQU(w.Table("quartersByColumn", 1, func(i int) int { return i/4%4*4 + i/16 }), order)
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
		p.storeRow(func(column int, to x86.Mem) {
			if v := sums[column/4*4]; column%4 == 0 {
				w.VMOVDQU(v.AsX(), to)
			} else {
				w.VEXTRACTI32X4(x86.Imm(column%4), v, to)
			}
		})
	})
}
