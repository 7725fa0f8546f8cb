package main

import "fmt"

func moveRoutines() {
	const mostWindows = 4
	for windows := 1; windows <= mostWindows; windows++ {
		shufflePieces(windows)
	}
}

// shufflePieces emits a shuffleFunc of package move. Window i has its mask in V(4+i), and its offset in R(10+i).
func shufflePieces(windows int) {
	routineOf(fmt.Sprint("shuffle", windows),
		"dst *byte, dstPitch int, src *byte, srcPitch, count int, pieces *piece, n int")
	const dst, dstPitch, src, srcPitch, count, piece, pieces = "R0", "R1", "R2", "R3", "R4", "R5", "R6"
	const to, from, left = "R7", "R8", "R9"
	repeat("piece", pieces, func() {
		op("MOVD piece_dst(%s), %s", piece, to)
		op("ADD %s, %s", dst, to)
		op("MOVD %s, %s", src, from)
		op("MOVD %s, %s", count, left)
		for i := range windows {
			op("FMOVQ piece_masks+%d(%s), F%d", vectorSize*i, piece, 4+i)
			op("MOVD piece_src+%d(%s), R%d", 8*i, piece, 10+i)
		}
		repeat("block", left, func() {
			for i := range windows {
				op("ADD R%d, %s, %s", 10+i, from, scratch)
				op("FMOVQ (%s), F%d", scratch, i)
				op("VTBL V%d.B16, [V%d.B16], V%[2]d.B16", 4+i, i)
				if i > 0 {
					update("VORR", "B16", i, 0)
				}
			}
			op("VST1.P [V0.B16], (%s)(%s)", to, dstPitch)
			op("ADD %s, %s", srcPitch, from)
		})
		op("ADD $piece__size, %s", piece)
	})
	op("RET")
}
