package main

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

func widen() {
	w.Routine("widen", "func(dst *int16, src *byte, n, flip, zero int)",
		fmt.Sprintf("sets dst[i] = (src[i] ^ flip) − zero for i below n, which is at least %d.", 2*w.Lanes))
	dst, src, flip, zero, x := w.Arg("dst"), w.Arg("src"), w.Vec(), w.Vec(), w.Vec()
	broadcastWord := func(name string, v x86.Vec) {
		w.VMOVQ(w.Arg(name), v.AsX())
		w.VPBROADCASTW(v.AsX(), v)
	}
	broadcastWord("flip", flip)
	broadcastWord("zero", zero)
	w.Strips("n", 2*w.Lanes, func(at x86.Reg) {
		w.VPMOVZXBW(x86.Indexed(src, at, 1), x)
		w.VPXOR(flip, x, x)
		w.VPSUBW(zero, x, x)
		w.VMOVDQU(x, x86.Indexed(dst, at, 2))
	})
	w.Exit()
}

// requantize emits package conv's scaler for a form. order is the shuffle that
// takes the low bytes of four lanes from where the form leaves them.
func requantize(name, rules string, form int, order uint32) {
	w.Routine(name, "func(dst *byte, pitch int, sums *int32, sumsPitch, pixels int, scale *scale, limits *int32)",
		fmt.Sprintf("turns %d sums of each pixel into codes by %s.", w.Lanes, rules))
	dst, pitch, sums, sumsPitch := w.Arg("dst"), w.Arg("pitch"), w.Arg("sums"), w.Arg("sumsPitch")
	x, high, lowBytes, lo, hi, zeroPoint := w.V[0], w.V[1].AsX(), w.V[2], w.V[3], w.V[4], w.V[5]
	limits := w.Arg("limits")
	r := w.LoadScale(form, x86.Struct{Base: w.Arg("scale"), Type: "scale"}, w.V[9:])
	w.SplatThrough(w.GP32(), order, lowBytes)
	for i, limit := range []x86.Vec{lo, hi, zeroPoint} {
		w.VPBROADCASTD(x86.At(limits, 4*i), limit)
	}
	w.Repeat("pixel", w.Arg("pixels"), func() {
		r.Multiply(x86.At(sums, 0), x, w.V[8], nil)
		w.VPMAXSD(lo, x, x)
		w.VPMINSD(hi, x, x)
		w.VPADDD(zeroPoint, x, x)
		w.VPSHUFB(lowBytes, x, x)
		w.VEXTRACTI128(x86.Imm(1), x, high)
		w.VPUNPCKLDQ(high, x.AsX(), high)
		w.VMOVQ(high, x86.At(dst, 0))
		w.ADDQ(pitch, dst)
		w.LEAQ(x86.Indexed(sums, sumsPitch, 4), sums)
	})
	w.Exit()
}
