package main

func convRoutines(a *asm) {
	transposeSquares(a, "transposeSquares", "float32", 2, "S4", "D2")
	transposeSquares(a, "transposeBytes", "byte", 0, "B8", "H4", "S2")
	widen(a)
	scaler(requantizer{a, "Shifted"}, "requantizeFixed")
	scaler(requantizer{a, "Float"}, "requantizeFloat")
}

// transposeSquares emits the transposition of a matrix of at least one square,
// whose elements take 1<<shift bytes.
func transposeSquares(a *asm, name, element string, shift int, arrangements ...string) {
	side := 1 << len(arrangements)
	a.routineOf(name, "dst *"+element+", dstPitch int, src *"+element+", srcPitch, rows, cols int")
	const dst, dstPitch, src, srcPitch, lastRow, lastCol, row, col = "R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7"
	a.op("LSL $%d, %s", shift, dstPitch)
	a.op("LSL $%d, %s", shift, srcPitch)
	a.op("SUB $%d, %s", side, lastRow)
	a.op("SUB $%d, %s", side, lastCol)
	aim := func(matrix, pitch, line, column string) {
		a.op("MADD %s, %s, %s, R8", pitch, matrix, line)
		a.op("ADD %s<<%d, R8", column, shift)
	}
	a.overlapping(row, lastRow, side, func() {
		a.overlapping(col, lastCol, side, func() {
			aim(src, srcPitch, row, col)
			for i := range side {
				a.op("VLD1.P (R8)(%s), %s", srcPitch, list(i, 1, arrangements[0]))
			}
			first := a.transposeBy(0, side, arrangements...)
			aim(dst, dstPitch, col, row)
			for i := range side {
				a.op("VST1.P %s, (R8)(%s)", list(first+i, 1, arrangements[0]), dstPitch)
			}
		})
	})
	a.op("RET")
}

// widen emits package conv's routine of that name, for 16 codes or more.
func widen(a *asm) {
	a.routineOf("widen", "dst *int16, src *byte, n, flip, zero int")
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

// scaler emits a routine that turns eight sums of each pixel into codes.
func scaler(r requantizer, name string) {
	r.routineOf(name, "dst *byte, pitch int, sums *int32, sumsPitch, pixels int, scale *scale, limits *int32")
	const dst, pitch, sums, sumsPitch, pixels, scale, limits = "R0", "R1", "R2", "R3", "R4", "R5", "R6"
	const lo, hi, zero = 28, 29, 30
	r.loadScale(scale)
	r.op("VLD3R (%s), %s", limits, list(lo, 3, "S4"))
	r.repeat("pixel", pixels, func() {
		r.op("FLDPQ (%s), (F0, F1)", sums)
		r.op("ADD %s<<2, %s", sumsPitch, sums)
		for half := range 2 {
			r.multiply(half, half)
			r.lanewise("smax", half, half, lo)
			r.lanewise("smin", half, half, hi)
			r.op("VADD V%d.S4, V%d.S4, V%[2]d.S4", zero, half)
		}
		r.op("VUZP1 V1.H8, V0.H8, V0.H8")
		r.op("VUZP1 V0.B16, V0.B16, V0.B16")
		r.op("VST1.P [V0.B8], (%s)(%s)", dst, pitch)
	})
	r.op("RET")
}
