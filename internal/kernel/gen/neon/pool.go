package main

import (
	"fmt"
	"math"
	"math/bits"
)

// In a pooling routine, R0 points to the work. Results begin at V0, and what is folded into them at V8.
const (
	poolSrc, poolDst         = "R1", "R2"
	poolTap, poolTaps        = "R3", "R4"
	poolStep, poolPitch      = "R5", "R6" // from tap to tap, and from one source pixel or row to the next
	poolLoaded               = 8
	poolNeutral, poolDivisor = 31, 30
	poolGroup                = 4 // the pixels or rows that are computed at once
)

// pooling is a kind of pooling.
type pooling struct {
	name, combine string
	neutral       float64
}

func poolRoutines() {
	for _, p := range []pooling{{"Sum", "fadd", 0}, {"Max", "fmax", math.Inf(-1)}} {
		p.fold()
		p.reduce()
		p.sweep()
	}
	pooling{name: "Int8", combine: "smax"}.fold()
	pooling{name: "Uint8", combine: "umax"}.fold()
}

func (p pooling) averages() bool { return p.combine == "fadd" }

// beginBox begins a routine that takes a box.
func (p pooling) beginBox(name string) {
	routineOf(name+p.name, "b *box")
	op("MOVD (box_taps+taps_step)(R0), %s", poolStep)
	op("MOVD (box_pixels+level_src)(R0), %s", poolPitch)
	op("MOVD (box_pixels+level_dst)(R0), R7")
	op("MOVW box_floatDivisor(R0), %s", scratch)
	op("VDUP %s, V%d.S4", scratch, poolDivisor)
}

// eachBoxRow runs a body with the pointers at the start of each row, and the count of its pixels in R8.
func eachBoxRow(body func()) {
	op("MOVD box_src(R0), R19")
	op("MOVD box_dst(R0), R20")
	op("MOVD (box_rows+level_count)(R0), R21")
	repeat("row", "R21", func() {
		op("MOVD R19, %s", poolSrc)
		op("MOVD R20, %s", poolDst)
		op("MOVD (box_pixels+level_count)(R0), R8")
		body()
		addField("box_rows+level_src", "R0", "R19")
		addField("box_rows+level_dst", "R0", "R20")
	})
	op("RET")
}

func addField(field, base, to string) {
	op("MOVD (%s)(%s), %s", field, base, scratch)
	op("ADD %s, %s", scratch, to)
}

// moveFloats loads or stores one float, or some whole vectors, at a register.
func moveFloats(store bool, at string, first, floats int) {
	for v := range max(floats/lanes, 1) {
		mnemonic, memory, vector := "FMOVQ", fmt.Sprintf("%d(%s)", v*vectorSize, at), fmt.Sprint("F", first+v)
		if floats == 1 {
			mnemonic = "FMOVS"
		}
		if store {
			op("%s %s, %s", mnemonic, vector, memory)
		} else {
			op("%s %s, %s", mnemonic, memory, vector)
		}
	}
}

// loadGroup loads as many floats from each of some places, which are a pitch apart.
func loadGroup(first, places, floats int) {
	at := poolTap
	for i := range places {
		if i > 0 {
			op("ADD %s, %s, %s", poolPitch, at, scratch)
			at = scratch
		}
		moveFloats(false, at, first+i*max(floats/lanes, 1), floats)
	}
}

// fold computes a box. Pixels of less than a wide strip go in groups.
func (p pooling) fold() {
	p.beginBox("fold")
	op("MOVD (box_taps+taps_count)(R0), R13")
	op("MOVD (box_tapRows+taps_step)(R0), R14")
	op("MSUB R13, R14, %s, R14", poolStep) // from past a row of taps to the next row
	op("MOVD box_n(R0), R15")
	eachBoxRow(func() {
		op("CMP $%d, R15", 4*lanes)
		unless("BGE", func() { p.foldPixels(poolGroup, 2*lanes, lanes, 1) })
		p.foldPixels(1, 8*lanes, 4*lanes, 2*lanes, lanes, 1)
	})
}

// foldPixels computes so many pixels at a time, in strips of ever fewer floats.
func (p pooling) foldPixels(pixels int, strips ...int) {
	consume("R8", pixels, func() {
		op("MOVD R15, R9")
		op("MOVD ZR, R10")
		for _, floats := range strips {
			consume("R9", floats, func() {
				p.foldTile(pixels, floats)
				op("ADD $%d, R10", 4*floats)
			})
		}
		shift := bits.TrailingZeros(uint(pixels))
		op("ADD %s<<%d, %s", poolPitch, shift, poolSrc)
		op("ADD R7<<%d, %s", shift, poolDst)
	})
}

// foldTile computes some floats of some pixels, from their byte R10.
func (p pooling) foldTile(pixels, floats int) {
	vectors, loaded := max(floats/lanes, 1), newLabel("loaded")
	op("ADD R10, %s, %s", poolSrc, poolTap)
	op("MOVD (box_tapRows+taps_count)(R0), R11")
	op("MOVD R13, %s", poolTaps)
	loadGroup(0, pixels, floats)
	op("B %s", loaded)
	repeat("tapRow", "R11", func() {
		repeat("tap", poolTaps, func() {
			loadGroup(poolLoaded, pixels, floats)
			for v := range pixels * vectors {
				if p.combine[0] == 'f' {
					lanewise(p.combine, v, v, poolLoaded+v)
				} else { // Four codes take the place of a float.
					word("%s v%d.16b, v%[2]d.16b, v%d.16b", p.combine, v, poolLoaded+v)
				}
			}
			mark(loaded)
			op("ADD %s, %s", poolStep, poolTap)
		})
		op("ADD R14, %s", poolTap)
		op("MOVD R13, %s", poolTaps)
	})
	p.divide(pixels * vectors)
	op("ADD R10, %s, R12", poolDst)
	for pixel := range pixels {
		if pixel > 0 {
			op("ADD R7, R12")
		}
		moveFloats(true, "R12", pixel*vectors, floats)
	}
}

// divide turns the first vectors' sums into averages.
func (p pooling) divide(vectors int) {
	if p.averages() {
		for v := range vectors {
			lanewise("fdiv", v, v, poolDivisor)
		}
	}
}

// reduce computes a box of single elements, whose taps lie end to end.
func (p pooling) reduce() {
	const chains = 4
	p.beginBox("reduce")
	splat(poolNeutral, p.neutral)
	eachBoxRow(func() {
		repeat("pixel", "R8", func() {
			op("MOVD %s, %s", poolSrc, poolTap)
			op("MOVD (box_taps+taps_count)(R0), %s", poolTaps)
			for v := range chains {
				move(v, poolNeutral)
			}
			p.reduceBy(chains * lanes)
			p.reduceBy(lanes)
			for v := 1; v < chains; v++ {
				lanewise(p.combine, 0, 0, v)
			}
			for _, bytes := range []int{8, 4} {
				op("VEXT $%d, V0.B16, V0.B16, V1.B16", bytes)
				lanewise(p.combine, 0, 0, 1)
			}
			p.reduceBy(1)
			p.divide(1)
			moveFloats(true, poolDst, 0, 1)
			op("ADD %s, %s", poolPitch, poolSrc)
			op("ADD R7, %s", poolDst)
		})
	})
}

// reduceBy folds so many taps at a time, while that many are left.
func (p pooling) reduceBy(floats int) {
	consume(poolTaps, floats, func() {
		loadGroup(poolLoaded, 1, floats)
		for v := range max(floats/lanes, 1) {
			lanewise(p.combine, v, v, poolLoaded+v)
		}
		op("ADD $%d, %s", 4*floats, poolTap)
	})
}

// The vectors of a sweep. The divisors of its rows follow the first.
const sweepDivisors, sweepOrder, sweepMask, sweepCounts = 16, 29, 28, 27

// sweep folds the columns of some rows by the pattern at R9.
func (p pooling) sweep() {
	routineOf("sweep"+p.name, "s *sweep")
	op("MOVD sweep_pattern(R0), R9")
	splat(poolNeutral, p.neutral)
	op("MOVD pattern_counts(R9), %s", scratch)
	moveFloats(false, scratch, sweepCounts, lanes)
	// Lane i is bytes 4i to 4i+3.
	op("MOVD pattern_order(R9), %s", scratch)
	moveFloats(false, scratch, sweepOrder, lanes)
	splatBits(0, 0x04040404)
	lanewise("mul", sweepOrder, sweepOrder, 0)
	splatBits(0, 0x03020100)
	update("VADD", "S4", 0, sweepOrder)

	op("MOVD (pattern_taps+taps_step)(R9), %s", poolStep)
	op("MOVD pattern_stored(R9), R15")
	op("MOVD (sweep_rows+level_src)(R0), %s", poolPitch)
	op("MOVD (sweep_rows+level_dst)(R0), R7")
	op("MOVD (sweep_rows+level_count)(R0), R21")
	op("MOVD sweep_src(R0), R19")
	op("MOVD sweep_dst(R0), R20")
	op("MOVD sweep_rowsCounts(R0), R22")
	for _, rows := range []int{poolGroup, 1} {
		consume("R21", rows, func() { p.sweepRows(rows) })
	}
	op("RET")
}

// sweepRows runs the pattern along some rows, and moves on to the next.
func (p pooling) sweepRows(rows int) {
	for i := 0; p.averages() && i < rows; i++ {
		op("VLD1R.P 4(R22), [V%d.S4]", sweepDivisors+i)
		lanewise("fmul", sweepDivisors+i, sweepDivisors+i, sweepCounts)
	}
	op("MOVD R19, %s", poolSrc)
	op("MOVD R20, %s", poolDst)
	op("MOVD (pattern_steps+level_count)(R9), R8")
	repeat("step", "R8", func() {
		p.sweepTaps(rows)
		for i := range rows {
			op("VTBL V%d.B16, [V%d.B16], V%[2]d.B16", sweepOrder, i)
			if p.averages() {
				lanewise("fdiv", i, i, sweepDivisors+i)
			}
		}
		storeSweep(rows)
		addField("pattern_steps+level_src", "R9", poolSrc)
		addField("pattern_steps+level_dst", "R9", poolDst)
	})
	shift := bits.TrailingZeros(uint(rows))
	op("ADD %s<<%d, R19", poolPitch, shift)
	op("ADD R7<<%d, R20", shift)
}

// sweepTaps folds one step in each row.
func (p pooling) sweepTaps(rows int) {
	for i := range rows {
		move(i, poolNeutral)
	}
	op("MOVD %s, %s", poolSrc, poolTap)
	op("MOVD pattern_masks(R9), R10")
	op("MOVD (pattern_taps+taps_count)(R9), %s", poolTaps)
	repeat("tap", poolTaps, func() {
		op("VLD1.P %d(R10), %s", vectorSize, list(sweepMask, 1, "S4"))
		loadGroup(poolLoaded, rows, lanes)
		for i := range rows {
			op("VBIF V%d.B16, V%d.B16, V%d.B16", sweepMask, poolNeutral, poolLoaded+i)
			lanewise(p.combine, i, i, poolLoaded+i)
		}
		op("ADD %s, %s", poolStep, poolTap)
	})
}

// storeSweep writes R15 lanes of each row: the whole vector, or one lane after another.
func storeSweep(rows int) {
	eachRow := func(floats int) {
		op("MOVD R12, R11")
		for i := range rows {
			moveFloats(true, "R11", i, floats)
			op("ADD R7, R11")
		}
	}
	op("MOVD %s, R12", poolDst)
	op("CMP $%d, R15", lanes)
	unless("BNE", func() { eachRow(lanes) })
	unless("BEQ", func() {
		op("MOVD R15, R13")
		repeat("lane", "R13", func() {
			eachRow(1)
			for i := range rows {
				op("VEXT $4, V%d.B16, V%[1]d.B16, V%[1]d.B16", i)
			}
			op("ADD $4, R12")
		})
	})
}
