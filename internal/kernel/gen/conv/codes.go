package main

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// recoder is the signature of package conv's recoder.
const recoder = "func(dst, src *byte, n, flip, less int)"

func widen() {
	w.Routine("widen", recoder,
		fmt.Sprintf("sets word i of dst to (src[i] ^ flip) − less for i below n, which is at least %d.", 2*w.Lanes))
	dst, src, flip, less, x := w.Arg("dst"), w.Arg("src"), w.Vec(), w.Vec(), w.Vec()
	broadcastWord := func(name string, v x86.Vec) {
		w.VMOVQ(w.Arg(name), v.AsX())
		w.VPBROADCASTW(v.AsX(), v)
	}
	broadcastWord("flip", flip)
	broadcastWord("less", less)
	w.Strips("n", 2*w.Lanes, func(at x86.Reg) {
		w.VPMOVZXBW(x86.Indexed(src, at, 1), x)
		w.VPXOR(flip, x, x)
		w.VPSUBW(less, x, x)
		w.VMOVDQU(x, x86.Indexed(dst, at, 2))
	})
	w.Exit()
}

// flip needs masks.
func flip() {
	w.Routine("flip", recoder, "sets dst[i] = src[i] ^ flip for i below n.")
	dst, src, left, flip, x := w.Arg("dst"), w.Arg("src"), w.Arg("n"), w.Vec(), w.Vec()
	w.VMOVQ(w.Arg("flip"), flip.AsX())
	w.VPBROADCASTB(flip.AsX(), flip)
	for _, vectors := range []int{4, 1} {
		bytes := x86.Imm(vectors * w.Bytes)
		w.CMPQ(left, bytes)
		w.Unless(w.JLE, func() {
			w.Loop("whole", w.JG, func() {
				for i := range vectors {
					w.VPXOR(x86.At(src, i*w.Bytes), flip, x)
					w.VMOVDQU(x, x86.At(dst, i*w.Bytes))
				}
				w.ADDQ(bytes, src)
				w.ADDQ(bytes, dst)
				w.SUBQ(bytes, left)
				w.CMPQ(left, bytes)
			})
		})
	}
	last := w.ByteMask(left)
	w.VMOVDQU8_Z(x86.At(src, 0), last, x)
	w.VPXOR(x, flip, x)
	w.VMOVDQU8(x, last, x86.At(dst, 0))
	w.Exit()
}
