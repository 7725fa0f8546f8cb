package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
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

// sumsPitch is the distance in bytes between the sums of neighbouring pixels.
const sumsPitch = 2 * vectorBytes

func widen() {
	build.TEXT("widenAVX2", build.NOSPLIT, "func(dst *int16, src *byte, n, flip, zero int)")
	build.Doc("widenAVX2 sets dst[i] = (src[i] ^ flip) − zero for i below n, which is at least 16.")
	build.Pragma("noescape")
	dst, src, flip, zero, x := argument("dst"), argument("src"), build.YMM(), build.YMM(), build.YMM()
	broadcastWord := func(name string, v reg.VecVirtual) {
		build.VMOVQ(argument(name), v.AsX())
		build.VPBROADCASTW(v.AsX(), v)
	}
	broadcastWord("flip", flip)
	broadcastWord("zero", zero)
	strips("n", 2*lanes, func(at reg.Register) {
		build.VPMOVZXBW(operand.Mem{Base: src, Index: at, Scale: 1}, x)
		build.VPXOR(flip, x, x)
		build.VPSUBW(zero, x, x)
		build.VMOVDQU(x, operand.Mem{Base: dst, Index: at, Scale: 2})
	})
	build.VZEROUPPER()
	build.RET()
}

// scaleRows is a scaleTable in registers.
type scaleRows [tableRows]reg.VecVirtual

// requantize emits a routine around scale, which multiplies and rounds x.
func requantize(name, rules string, scale func(rows *scaleRows, x reg.VecVirtual)) {
	build.TEXT(name, build.NOSPLIT, "func(dst *byte, pitch int, sums *int32, pixels int, table *uint32)")
	build.Doc(name + " turns 8 sums of each pixel into codes by " + rules + ".")
	build.Pragma("noescape")
	dst, pitch, sums, pixels, table := argument("dst"), argument("pitch"), argument("sums"), argument("pixels"), argument("table")
	var rows scaleRows
	for i := range rows {
		rows[i] = build.YMM()
		build.VMOVDQU(operand.Mem{Base: table, Disp: i * vectorBytes}, rows[i])
	}
	lowBytes, x, high := constant(0x0c080400), build.YMM(), build.XMM()
	build.Label("pixel")
	build.VMOVDQU(operand.Mem{Base: sums}, x)
	scale(&rows, x)
	build.VPMAXSD(rows[rowLo], x, x)
	build.VPMINSD(rows[rowHi], x, x)
	build.VPADDD(rows[rowZeroPoint], x, x)
	build.VPSHUFB(lowBytes, x, x)
	build.VEXTRACTI128(operand.Imm(1), x, high)
	build.VPUNPCKLDQ(high, x.AsX(), high)
	build.VMOVQ(high, operand.Mem{Base: dst})
	build.ADDQ(pitch, dst)
	build.ADDQ(operand.Imm(sumsPitch), sums)
	build.DECQ(pixels)
	jump(build.JNZ, "pixel")
	build.VZEROUPPER()
	build.RET()
}

// constant returns a vector with the same bits in every lane.
func constant(bits uint32) reg.VecVirtual {
	scalar, v := build.GP32(), build.YMM()
	build.MOVL(operand.U32(bits), scalar)
	build.VMOVD(scalar, v.AsX())
	build.VPBROADCASTD(v.AsX(), v)
	return v
}

func scaleFixed(rows *scaleRows, x reg.VecVirtual) {
	odd, other := build.YMM(), build.YMM()
	build.VPSLLVD(rows[rowLeft], x, x)
	build.Comment("The even and the odd lanes take their 64-bit products apart.")
	build.VMOVSHDUP(x, odd)
	build.VMOVSHDUP(rows[rowFactor], other)
	build.VPMULDQ(other, odd, odd)
	build.VPMULDQ(rows[rowFactor], x, x)
	build.VPSRLQ(operand.Imm(30), x, x)
	build.VPSLLQ(operand.Imm(2), odd, other)
	build.VPBLENDD(operand.Imm(0b10101010), other, x, other)
	build.VPAND(rows[rowNudge], other, other)
	build.VPSRLQ(operand.Imm(1), x, x)
	build.VPADDQ(odd, odd, odd)
	build.VPBLENDD(operand.Imm(0b10101010), odd, x, x)
	build.VPADDD(other, x, x)
	build.VPSRAD(operand.Imm(31), x, other)
	build.VPAND(rows[rowAway], other, other)
	build.VPSUBD(other, x, x)
	build.VPSRAVD(rows[rowRight], x, x)
	build.VPADDD(rows[rowHalve], x, x)
	build.VPSRAVD(rows[rowHalve], x, x)
}

func scaleFloat(rows *scaleRows, x reg.VecVirtual) {
	build.VCVTDQ2PS(x, x)
	build.VMULPS(rows[rowFactor], x, x)
	build.Comment("Whatever is out of range converts to the least int32, so cap it beyond every code.")
	build.VMINPS(constant(math.Float32bits(1<<16)), x, x)
	build.VCVTPS2DQ(x, x)
}
