package main

func convRoutines() {
	transposeSquares("transposeSquares", "float32", 2, "S4", "D2")
	transposeSquares("transposeBytes", "byte", 0, "B8", "H4", "S2")
	widen()
	scaler("Shifted", "requantizeFixed")
	scaler("Float", "requantizeFloat")
}

// transposeSquares emits the transposition of a matrix of at least one square,
// whose elements take 1<<shift bytes.
func transposeSquares(name, element string, shift int, arrangements ...string) {
	side := 1 << len(arrangements)
	routineOf(name, "dst *"+element+", dstPitch int, src *"+element+", srcPitch, rows, cols int")
	const dst, dstPitch, src, srcPitch, lastRow, lastCol, row, col = "R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7"
	op("LSL $%d, %s", shift, dstPitch)
	op("LSL $%d, %s", shift, srcPitch)
	op("SUB $%d, %s", side, lastRow)
	op("SUB $%d, %s", side, lastCol)
	aim := func(matrix, pitch, line, column string) {
		op("MADD %s, %s, %s, R8", pitch, matrix, line)
		op("ADD %s<<%d, R8", column, shift)
	}
	overlapping(row, lastRow, side, func() {
		overlapping(col, lastCol, side, func() {
			aim(src, srcPitch, row, col)
			for i := range side {
				op("VLD1.P (R8)(%s), %s", srcPitch, list(i, 1, arrangements[0]))
			}
			first := transposeBy(0, side, arrangements...)
			aim(dst, dstPitch, col, row)
			for i := range side {
				op("VST1.P %s, (R8)(%s)", list(first+i, 1, arrangements[0]), dstPitch)
			}
		})
	})
	op("RET")
}

// widen emits package conv's routine of that name, for 16 codes or more.
func widen() {
	routineOf("widen", "dst *int16, src *byte, n, flip, zero int")
	const dst, src, last, at = "R0", "R1", "R2", "R5"
	const flip, zero = 2, 3
	op("VDUP R3, V%d.B16", flip)
	op("VDUP R4, V%d.H8", zero)
	op("SUB $%d, %s", vectorSize, last)
	overlapping(at, last, vectorSize, func() {
		op("ADD %s, %s, %s", at, src, scratch)
		op("FMOVQ (%s), F1", scratch)
		update("VEOR", "B16", flip, 1)
		op("VUXTL V1.B8, V0.H8")
		op("VUXTL2 V1.B16, V1.H8")
		for v := range 2 {
			update("VSUB", "H8", zero, v)
		}
		op("ADD %s<<1, %s, %s", at, dst, scratch)
		op("FSTPQ (F0, F1), (%s)", scratch)
	})
	op("RET")
}

// scaler emits a routine that turns eight sums of each pixel into codes.
func scaler(f form, name string) {
	routineOf(name, "dst *byte, pitch int, sums *int32, sumsPitch, pixels int, scale *scale, limits *int32")
	const dst, pitch, sums, sumsPitch, pixels, scale, limits = "R0", "R1", "R2", "R3", "R4", "R5", "R6"
	const lo, hi, zero = 28, 29, 30
	f.loadScale(scale)
	op("VLD3R (%s), %s", limits, list(lo, 3, "S4"))
	repeat("pixel", pixels, func() {
		op("FLDPQ (%s), (F0, F1)", sums)
		op("ADD %s<<2, %s", sumsPitch, sums)
		for half := range 2 {
			f.multiply(half, half)
			lanewise("smax", half, half, lo)
			lanewise("smin", half, half, hi)
			update("VADD", "S4", zero, half)
		}
		op("VUZP1 V1.H8, V0.H8, V0.H8")
		op("VUZP1 V0.B16, V0.B16, V0.B16")
		op("VST1.P [V0.B8], (%s)(%s)", dst, pitch)
	})
	op("RET")
}
