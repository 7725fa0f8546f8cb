// Command move writes the x86 kernels of package move.
package main

//go:generate go run .

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

var w *x86.Asm

const (
	pieceBytes  = 16
	mostWindows = 4
)

func main() {
	for w = range x86.Files("move", x86.AVX2) {
		for windows := 1; windows <= mostWindows; windows++ {
			shuffle(windows)
		}
	}
}

// shuffle keeps a piece's masks and offsets in registers on its way through the blocks.
func shuffle(windows int) {
	w.Routine(fmt.Sprint("shuffle", windows),
		"func(dst *byte, dstPitch int, src *byte, srcPitch, count int, pieces *piece, n int)",
		fmt.Sprintf("makes each of n pieces, of up to %d windows, in count blocks.", windows))
	piece := x86.Struct{Base: w.Arg("pieces"), Type: "piece"}
	dstPitch, srcPitch := w.Arg("dstPitch"), w.Arg("srcPitch")
	w.Repeat("piece", w.Arg("n"), func() {
		dst, src := w.Arg("dst"), w.Arg("src")
		w.ADDQ(piece.Field("dst"), dst)
		masks, offsets := make([]x86.Vec, windows), make([]x86.Reg, windows)
		for i := range windows {
			masks[i], offsets[i] = w.XMM(), w.Copy(piece.Field("src").Offset(8*i))
			w.VMOVDQU(piece.Field("masks").Offset(pieceBytes*i), masks[i])
		}
		block := func() {
			var result x86.Vec
			for i, mask := range masks {
				window := w.XMM()
				w.VMOVDQU(x86.Indexed(src, offsets[i], 1), window)
				w.VPSHUFB(mask, window, window)
				if i > 0 {
					w.VPOR(result, window, window)
				}
				result = window
			}
			w.VMOVDQU(result, x86.At(dst, 0))
			w.ADDQ(srcPitch, src)
			w.ADDQ(dstPitch, dst)
		}
		pairs := w.Arg("count")
		w.SHRQ(x86.Imm(1), pairs)
		w.Unless(w.JCC, block) // the odd one
		w.TESTQ(pairs, pairs)
		w.Unless(w.JZ, func() {
			w.Repeat("pair", pairs, func() {
				block()
				block()
			})
		})
		w.Next(piece)
	})
	w.Exit()
}
