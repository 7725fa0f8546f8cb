package main

func convRoutines() {
	transposeSquares("transposeSquares", "float32", 2, "S4", "D2")
	transposeSquares("transposeBytes", "byte", 0, "B8", "H4", "S2")
	recoder("flip", storeFlipped)
	recoder("widen", storeWidened)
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

// The vectors of a recoder.
const flipped, flipBits, lessWords = 1, 2, 3

// recoder emits a recoder of package conv, for 16 codes or more.
func recoder(name string, store func(dst, at string)) {
	routineOf(name, "dst, src *byte, n, flip, less int")
	const dst, src, last, at = "R0", "R1", "R2", "R5"
	op("VDUP R3, V%d.B16", flipBits)
	op("VDUP R4, V%d.H8", lessWords)
	op("SUB $%d, %s", vectorSize, last)
	overlapping(at, last, vectorSize, func() {
		op("ADD %s, %s, %s", at, src, scratch)
		op("FMOVQ (%s), F%d", scratch, flipped)
		update("VEOR", "B16", flipBits, flipped)
		store(dst, at)
	})
	op("RET")
}

func storeFlipped(dst, at string) {
	op("ADD %s, %s, %s", at, dst, scratch)
	op("FMOVQ F%d, (%s)", flipped, scratch)
}

func storeWidened(dst, at string) {
	op("VUXTL V%d.B8, V0.H8", flipped)
	op("VUXTL2 V%d.B16, V1.H8", flipped)
	for v := range 2 {
		update("VSUB", "H8", lessWords, v)
	}
	op("ADD %s<<1, %s, %s", at, dst, scratch)
	op("FSTPQ (F0, F1), (%s)", scratch)
}
