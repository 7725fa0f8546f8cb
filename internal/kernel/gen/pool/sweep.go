package main

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

// sweepRows is how many rows share each mask.
const sweepRows = 4

// sweeper is the state of a sweep routine.
type sweeper struct {
	kind
	sweep, pattern x86.Struct
	pitch, triple  x86.Reg // of the source rows
	stored         x86.Reg // the mask of a store
	neutral, order x86.Vec
}

func generateSweep(k kind) {
	s := sweeper{kind: k, sweep: k.routine("sweep", "sweep", "folds the columns of some rows by one pattern.")}
	s.pattern = x86.Struct{Base: w.Copy(s.sweep.Field("pattern")), Type: "pattern"}
	s.pitch, s.triple = w.Copy(field(s.sweep, "rows", "level_src")), w.GP64()
	w.Prepare(x86.Lines{Step: s.pitch, Triple: s.triple})
	s.stored, s.neutral = tailMask(s.pattern.Field("stored")), k.neutral()
	s.order = w.LoadVec(x86.At(w.Copy(s.pattern.Field("order")), 0))

	row, left := w.GP64(), w.Copy(field(s.sweep, "rows", "level_count"))
	w.XORQ(row, row)
	for _, rows := range []int{sweepRows, 1} {
		consume("rows", left, rows, func() {
			s.steps(row, rows)
			w.ADDQ(x86.Imm(rows), row)
		})
	}
	k.exit()
}

// steps runs the pattern along some rows.
func (s *sweeper) steps(row x86.Reg, rows int) {
	start := func(name string) x86.Reg {
		at := w.Copy(field(s.sweep, "rows", "level_"+name))
		w.IMULQ(row, at)
		w.ADDQ(s.sweep.Field(name), at)
		return at
	}
	src, dst := start("src"), start("dst")
	divisors := s.divisors(row, rows)
	w.Repeat("step", w.Copy(field(s.pattern, "steps", "level_count")), func() {
		acc := s.foldTaps(src, rows)
		for i, y := range acc {
			w.VPERMPS(y, s.order, y)
			if s.kind == sum {
				w.VDIVPS(divisors[i], y, y)
			}
		}
		s.store(acc, dst)
		w.ADDQ(field(s.pattern, "steps", "level_src"), src)
		w.ADDQ(field(s.pattern, "steps", "level_dst"), dst)
	})
}

// divisors returns a vector for each row of a sum.
func (s *sweeper) divisors(row x86.Reg, rows int) (divisors []x86.Vec) {
	if s.kind != sum {
		return nil
	}
	ofRows, ofLanes := w.Copy(s.sweep.Field("rowsCounts")), w.Copy(s.pattern.Field("counts"))
	for i := range rows {
		divisor := w.Broadcast(x86.Indexed(ofRows, row, 4).Offset(4 * i))
		w.VMULPS(x86.At(ofLanes, 0), divisor, divisor)
		divisors = append(divisors, divisor)
	}
	return divisors
}

// foldTaps folds one step in each row.
func (s *sweeper) foldTaps(src x86.Reg, rows int) (acc []x86.Vec) {
	for range rows {
		acc = append(acc, w.LoadVec(s.neutral))
	}
	tap, masks := x86.Lines{First: w.Copy(src), Step: s.pitch, Triple: s.triple}, w.Copy(s.pattern.Field("masks"))
	w.Repeat("tap", w.Copy(field(s.pattern, "taps", "taps_count")), func() {
		var mask x86.Reg = w.LoadVec(x86.At(masks, 0))
		if w.HasMasks() {
			bits := w.K()
			w.VPMOVD2M(mask, bits)
			mask = bits
		}
		for i := range acc {
			s.combineMasked(w.Line(tap, i), mask, acc[i])
		}
		w.ADDQ(field(s.pattern, "taps", "taps_step"), tap.First)
		w.ADDQ(x86.Imm(w.Bytes), masks)
	})
	return acc
}

// combineMasked folds the lanes of a mask into acc. It may read the others.
func (s *sweeper) combineMasked(from x86.Mem, mask x86.Reg, acc x86.Vec) {
	if w.HasMasks() {
		s.combine(from, acc, mask)
		return
	}
	x := w.Vec()
	if s.kind == sum {
		w.VANDPS(from, mask, x)
	} else {
		w.VBLENDVPS(mask, from, s.neutral, x)
	}
	s.combine(x, acc)
}

// store writes one step of each row. Without mask registers it avoids a masked store, which is slow on Zen.
func (s *sweeper) store(acc []x86.Vec, dst x86.Reg) {
	rows := func(move func(y x86.Vec, to x86.Mem)) func() {
		return func() {
			at := w.Copy(dst)
			for i, y := range acc {
				if i > 0 {
					w.ADDQ(field(s.sweep, "rows", "level_dst"), at)
				}
				move(y, x86.At(at, 0))
			}
		}
	}
	masked := rows(func(y x86.Vec, to x86.Mem) { w.MoveMasked(y, s.stored, to) })
	if w.HasMasks() {
		masked()
		return
	}
	w.CMPQ(s.pattern.Field("stored"), x86.Imm(w.Lanes))
	w.Either(w.JE, rows(func(y x86.Vec, to x86.Mem) { w.VMOVUPS(y, to) }), masked)
}
