package main

// The routines of package dynamic take two vectors at a time, in V0 and V1.
const (
	dynamicFloats = 2 * lanes
	dynamicAt     = "R5"
	dynamicOwn    = 9 // a constant of one routine
)

func dynamicRoutines() {
	extremes()
	routineOf("floats", "dst, src *float32, n int, s *Steps")
	splatSteps("Scale", dynamicOwn)
	eachLevel(2, func() {
		for v := range 2 {
			lanewise("scvtf", v, v)
			lanewise("fmul", v, v, dynamicOwn)
		}
		op("FSTPQ (F0, F1), (%s)", scratch)
	})
	routineOf("words", "dst *int16, src *float32, n int, s *Steps")
	eachLevel(1, func() {
		op("VUZP1 V1.H8, V0.H8, V0.H8")
		op("FMOVQ F0, (%s)", scratch)
	})
	routineOf("bytes", "dst *uint8, src *float32, n int, s *Steps, zero int")
	op("VDUP R4, V%d.B16", dynamicOwn)
	eachLevel(0, func() {
		op("VUZP1 V1.H8, V0.H8, V0.H8")
		op("VUZP1 V0.B16, V0.B16, V0.B16")
		update("VADD", "B16", dynamicOwn, 0)
		op("FMOVD F0, (%s)", scratch)
	})
}

// eachPair emits a body for the floats at src, as many as n says.
func eachPair(src, n string, body func()) {
	op("SUB $%d, %s", dynamicFloats, n)
	overlapping(dynamicAt, n, dynamicFloats, func() {
		op("ADD %s<<2, %s, %s", dynamicAt, src, scratch)
		op("FLDPQ (%s), (F0, F1)", scratch)
		body()
	})
}

func extremes() {
	const lowest, highest = 2, 4 // two vectors each
	routineOf("extremes", "src *float32, n int, bounds *float32")
	op("VLD2R (R2), %s", list(lowest+1, 2, "S4"))
	move(lowest, lowest+1)
	move(highest+1, highest)
	eachPair("R0", "R1", func() {
		for v := range 2 {
			lanewise("fmin", lowest+v, lowest+v, v)
			lanewise("fmax", highest+v, highest+v, v)
		}
	})
	for side, fold := range []string{"fmin", "fmax"} {
		end := lowest + 2*side
		for _, bytes := range []int{8, 4} {
			lanewise(fold, end, end, end+1)
			op("VEXT $%d, V%d.B16, V%[2]d.B16, V%d.B16", bytes, end, end+1)
		}
		lanewise(fold, end, end, end+1)
		op("FMOVS F%d, %d(R2)", end, 4*side)
	}
	op("RET")
}

func splatSteps(field string, v int) {
	op("MOVW Steps_%s(R3), %s", field, scratch)
	op("VDUP %s, V%d.S4", scratch, v)
}

// eachLevel emits the rest of a routine, whose store gets int32 levels, and in scratch
// the place of their outputs of 1<<shift bytes. A NaN gets the level 0.
func eachLevel(shift int, store func()) {
	const nudge, inverse, lowest, highest, sign, half = 2, 3, 4, 5, 6, 7
	splatSteps("Inverse", inverse)
	splatSteps("lowest", lowest)
	splatSteps("highest", highest)
	splatBits(sign, 1<<31)
	splat(half, 0.5)
	eachPair("R1", "R2", func() {
		for t := range 2 {
			lanewise("fmul", t, t, inverse)
			clamp(t, t, lowest, highest)
			op("VAND V%d.B16, V%d.B16, V%d.B16", sign, t, nudge)
			update("VORR", "B16", half, nudge)
			lanewise("fadd", t, t, nudge)
			lanewise("fcvtzs", t, t)
		}
		op("ADD %s<<%d, R0, %s", dynamicAt, shift, scratch)
		store()
	})
	op("RET")
}
