package main

// widen emits package conv's routine of that name, for 16 codes or more.
func widen(a *asm) {
	a.routineOf("widenNEON", "dst", "src", "n", "flip", "zero")
	const dst, src, last, at = "R0", "R1", "R2", "R5"
	const flip, zero = 2, 3
	a.op("VDUP R3, V%d.B16", flip)
	a.op("VDUP R4, V%d.H8", zero)
	a.op("SUB $%d, %s", vectorSize, last)
	a.overlapping(at, last, vectorSize, func() {
		a.op("ADD %s, %s, %s", at, src, scratch)
		a.op("FMOVQ (%s), F1", scratch)
		a.op("VEOR V%d.B16, V1.B16, V1.B16", flip)
		a.op("VUXTL V1.B8, V0.H8")
		a.op("VUXTL2 V1.B16, V1.H8")
		for v := range 2 {
			a.op("VSUB V%d.H8, V%d.H8, V%[2]d.H8", zero, v)
		}
		a.op("ADD %s<<1, %s, %s", at, dst, scratch)
		a.op("FSTPQ (F0, F1), (%s)", scratch)
	})
	a.op("RET")
}

// scaleTable maps each field of package conv's scaleTable to the first of its two vectors.
type scaleTable map[string]int

// scaler emits a routine that turns eight sums of each pixel into codes. prepare
// may adapt a half of the table, and returns what scales that half of the sums,
// which is the vector of the same number.
func scaler(a *asm, name string, fields []string, prepare func(a *asm, t scaleTable, half int) func()) {
	a.routineOf(name, "dst", "pitch", "sums", "pixels", "table")
	const dst, pitch, sums, pixels, table = "R0", "R1", "R2", "R3", "R4"
	t := scaleTable{}
	for i, field := range append(fields, "lo", "hi", "zeroPoint") {
		t[field] = 8 + 2*i
		a.op("FLDPQ scaleTable_%s(%s), (F%d, F%d)", field, table, t[field], t[field]+1)
	}
	halves := []func(){prepare(a, t, 0), prepare(a, t, 1)}
	a.repeat("pixel", pixels, func() {
		a.op("FLDPQ (%s), (F0, F1)", sums)
		a.op("ADD $(4*const_maxWidth), %s", sums)
		for half, multiply := range halves {
			multiply()
			a.lanewise("smax", half, half, t["lo"]+half)
			a.lanewise("smin", half, half, t["hi"]+half)
			a.op("VADD V%d.S4, V%d.S4, V%[2]d.S4", t["zeroPoint"]+half, half)
		}
		a.op("VUZP1 V1.H8, V0.H8, V0.H8")
		a.op("VUZP1 V0.B16, V0.B16, V0.B16")
		a.op("VST1.P [V0.B8], (%s)(%s)", dst, pitch)
	})
	a.op("RET")
}

// scaleByFloat applies the float rule to four sums.
func (a *asm) scaleByFloat(sums, multipliers int) {
	a.lanewise("scvtf", sums, sums)
	a.lanewise("fmul", sums, sums, multipliers)
	a.lanewise("fcvtns", sums, sums)
}

func floatRule(a *asm, t scaleTable, half int) func() {
	return func() { a.scaleByFloat(half, t["factor"]+half) }
}

// fixedRules negates nudge into a mask, and the right shifts into left ones.
func fixedRules(a *asm, t scaleTable, half int) func() {
	const spare = 2
	for _, field := range []string{"nudge", "right", "halve"} {
		a.lanewise("neg", t[field]+half, t[field]+half)
	}
	return func() {
		a.lanewise("sshl", half, half, t["left"]+half)
		a.lanewise("sqrdmulh", spare, half, t["factor"]+half)
		a.lanewise("sqdmulh", half, half, t["factor"]+half)
		a.op("VBIT V%d.B16, V%d.B16, V%d.B16", t["nudge"]+half, spare, half)
		a.op("VUSHR $31, V%d.S4, V%d.S4", half, spare)
		a.op("VAND V%d.B16, V%d.B16, V%[2]d.B16", t["away"]+half, spare)
		a.op("VSUB V%d.S4, V%d.S4, V%[2]d.S4", spare, half)
		a.lanewise("sshl", half, half, t["right"]+half)
		a.lanewise("srshl", half, half, t["halve"]+half)
	}
}
