package main

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// The rows of package conv's scaleTable, which gives their meaning.
const (
	rowFactor = iota
	rowLeft
	rowNudge
	rowAway
	rowRight
	rowHalve
	rowLo
	rowHi
	rowZeroPoint
	tableRows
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

// scaleRows is a scaleTable in registers.
type scaleRows [tableRows]x86.Vec

// requantize emits a routine around scale, which multiplies and rounds x.
func requantize(name, rules string, scale func(rows *scaleRows, x x86.Vec)) {
	w.Routine(name, "func(dst *byte, pitch int, sums *int32, pixels int, table *uint32)",
		fmt.Sprintf("turns %d sums of each pixel into codes by %s.", w.Lanes, rules))
	dst, pitch, sums, pixels, table := w.Arg("dst"), w.Arg("pitch"), w.Arg("sums"), w.Arg("pixels"), w.Arg("table")
	var rows scaleRows
	for i := range rows {
		rows[i] = w.Vec()
		w.VMOVDQU(x86.At(table, i*w.Bytes), rows[i])
	}
	lowBytes, x, high := w.Splat(0x0c080400), w.Vec(), w.XMM()
	w.Repeat("pixel", pixels, func() {
		w.VMOVDQU(x86.At(sums, 0), x)
		scale(&rows, x)
		w.VPMAXSD(rows[rowLo], x, x)
		w.VPMINSD(rows[rowHi], x, x)
		w.VPADDD(rows[rowZeroPoint], x, x)
		w.VPSHUFB(lowBytes, x, x)
		w.VEXTRACTI128(x86.Imm(1), x, high)
		w.VPUNPCKLDQ(high, x.AsX(), high)
		w.VMOVQ(high, x86.At(dst, 0))
		w.ADDQ(pitch, dst)
		w.ADDQ(x86.Imm(2*w.Bytes), sums) // a pixel has a panel of sums
	})
	w.Exit()
}

func scaleFixed(rows *scaleRows, x x86.Vec) {
	odd, other := w.Vec(), w.Vec()
	w.VPSLLVD(rows[rowLeft], x, x)
	w.Comment("The even and the odd lanes take their 64-bit products apart.")
	w.VMOVSHDUP(x, odd)
	w.VMOVSHDUP(rows[rowFactor], other)
	w.VPMULDQ(other, odd, odd)
	w.VPMULDQ(rows[rowFactor], x, x)
	w.VPSRLQ(x86.Imm(30), x, x)
	w.VPSLLQ(x86.Imm(2), odd, other)
	w.VPBLENDD(x86.Imm(0b10101010), other, x, other)
	w.VPAND(rows[rowNudge], other, other)
	w.VPSRLQ(x86.Imm(1), x, x)
	w.VPADDQ(odd, odd, odd)
	w.VPBLENDD(x86.Imm(0b10101010), odd, x, x)
	w.VPADDD(other, x, x)
	w.VPSRAD(x86.Imm(31), x, other)
	w.VPAND(rows[rowAway], other, other)
	w.VPSUBD(other, x, x)
	w.VPSRAVD(rows[rowRight], x, x)
	w.VPADDD(rows[rowHalve], x, x)
	w.VPSRAVD(rows[rowHalve], x, x)
}

func scaleFloat(rows *scaleRows, x x86.Vec) {
	w.VCVTDQ2PS(x, x)
	w.VMULPS(rows[rowFactor], x, x)
	w.Comment("Whatever is out of range converts to the least int32, so cap it beyond every code.")
	w.VMINPS(w.SplatFloat(1<<16), x, x)
	w.VCVTPS2DQ(x, x)
}
