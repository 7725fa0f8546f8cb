package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

func blend() {
	routine("blend")
	dst, last := field("Dst"), lastStrip(w.Lanes)
	offsets, weights, taps := field("Offsets"), field("Weights"), field("Taps")
	eachRow(dst, nil, func(x86.Reg) {
		strips(last, w.Lanes, func(at x86.Reg) {
			src, tap, y := field("Src"), w.GP64(), w.Zero(w.Vec())
			w.LEAQ(float(src, at), src)
			w.XORQ(tap, tap)
			before(tap, taps, 1, func(tap x86.Reg) {
				w.VFMADD231PS(x86.Indexed(src, w.Copy(x86.Indexed(offsets, tap, 8)), 1), w.Broadcast(float(weights, tap)), y)
			})
			w.VMOVUPS(y, float(dst, at))
		})
		w.LEAQ(x86.Indexed(offsets, taps, 8), offsets)
		w.LEAQ(float(weights, taps), weights)
	})
	w.Exit()
}

func gather() {
	routine("gather")
	indexes, weights := field("Indexes"), field("Weights")
	mapRows(func(x86.Reg) func(x86.Mem, x86.Reg) x86.Vec {
		return func(x x86.Mem, at x86.Reg) x86.Vec {
			y, tap := w.Zero(w.Vec()), w.Copy(at)
			w.Repeat("tap", field("Taps"), func() {
				w.VFMADD231PS(float(weights, tap), gathered(x.Base, w.LoadVec(float(indexes, tap))), y)
				w.ADDQ(block.Field("N"), tap)
			})
			return y
		}
	})
}

func gathered(row x86.Reg, indexes x86.Vec) x86.Vec {
	v := w.Zero(w.Vec())
	if w.HasMasks() {
		all := w.K()
		w.KXNORW(reg.K0, reg.K0, all)
		w.VGATHERDPS(float(row, indexes), all, v)
	} else {
		w.VGATHERDPS(w.LoadVec(w.Constant(math.MaxUint32)), float(row, indexes), v)
	}
	return v
}

// pair is the two taps of a row.
type pair struct {
	at      [2]x86.Reg
	weights [2]x86.Vec
}

// eachPair emits the loops of a routine with two taps, in which body writes a vector at an index.
func eachPair(body func(dst x86.Reg, p pair, at x86.Reg)) {
	dst, src, last, offsets, weights := field("Dst"), field("Src"), lastStrip(w.Lanes), field("Offsets"), field("Weights")
	eachRow(dst, nil, func(x86.Reg) {
		var p pair
		for tap := range 2 {
			p.at[tap], p.weights[tap] = w.Copy(x86.At(offsets, 8*tap)), w.Broadcast(x86.At(weights, 4*tap))
			w.ADDQ(src, p.at[tap])
		}
		strips(last, w.Lanes, func(at x86.Reg) { body(dst, p, at) })
		w.ADDQ(x86.Imm(16), offsets)
		w.ADDQ(x86.Imm(8), weights)
	})
	w.Exit()
}

func blendTwo() {
	routine("blendTwo")
	eachPair(func(dst x86.Reg, p pair, at x86.Reg) {
		y := w.Vec()
		w.VMULPS(float(p.at[0], at), p.weights[0], y)
		w.VFMADD231PS(float(p.at[1], at), p.weights[1], y)
		w.VMOVUPS(y, float(dst, at))
	})
}

// corners loads and widens the bytes of each tap, in the upper row and in the lower.
func corners(p pair, at x86.Reg, widen func(...x86.Op)) (codes [2][2]x86.Vec) {
	below := field("Step")
	w.ADDQ(at, below)
	for tap := range codes {
		for row, index := range []x86.Reg{at, below} {
			codes[tap][row] = w.Vec()
			widen(x86.Indexed(p.at[tap], index, 1), codes[tap][row])
		}
	}
	return codes
}

// storeBytes stores the low byte of each lane.
func storeBytes(v x86.Vec, to x86.Mem) {
	if w.HasMasks() {
		w.VPMOVDB(v, to)
		return
	}
	high := w.Vec()
	w.VPSHUFB(w.Table("lowBytes", 1, func(i int) int { return i % 4 * 4 }), v, v)
	w.VEXTRACTI128(operand.U8(1), v, high.AsX())
	w.VPUNPCKLDQ(high.AsX(), v.AsX(), v.AsX())
	w.VMOVQ(v.AsX(), to)
}

func rowWeights() [2]x86.Vec {
	return [2]x86.Vec{narrowed(block.Field("Constants")), narrowed(block.Field("Constants").Offset(8))}
}

// bilinearInt8 has weights from 0 to 1024, whose high halves are 0, so VPMADDWD multiplies a code by one.
func bilinearInt8() {
	routine("bilinearInt8")
	down, half := rowWeights(), w.Splat(1<<19)
	for _, weight := range down {
		w.VCVTPS2DQ(weight, weight)
	}
	eachPair(func(dst x86.Reg, p pair, at x86.Reg) {
		codes := corners(p, at, w.VPMOVSXBD)
		for tap, column := range codes {
			w.VPMADDWD(down[0], column[0], column[0])
			w.VPMADDWD(down[1], column[1], column[1])
			w.VPADDD(column[1], column[0], column[0])
			w.VPMULLD(p.weights[tap], column[0], column[0])
		}
		y, negative := codes[0][0], w.Vec()
		w.VPADDD(codes[1][0], y, y)
		w.VPSRAD(operand.U8(31), y, negative)
		w.VPADDD(half, y, y)
		w.VPADDD(negative, y, y)
		w.VPSRAD(operand.U8(20), y, y)
		storeBytes(y, x86.Indexed(dst, at, 1))
	})
}

// bilinearUint8 adds in TFLite's order, so as to round as it does.
func bilinearUint8() {
	routine("bilinearUint8")
	down, half := rowWeights(), w.SplatFloat(0.5)
	eachPair(func(dst x86.Reg, p pair, at x86.Reg) {
		codes := corners(p, at, w.VPMOVZXBD)
		for _, column := range codes {
			for row, v := range column {
				w.VCVTDQ2PS(v, v)
				w.VMULPS(down[row], v, v)
			}
		}
		y := codes[0][1]
		w.VMULPS(p.weights[0], y, y)
		w.VFMADD231PS(p.weights[0], codes[0][0], y)
		w.VFMADD231PS(p.weights[1], codes[1][0], y)
		w.VFMADD231PS(p.weights[1], codes[1][1], y)
		w.VADDPS(half, y, y)
		w.VCVTTPS2DQ(y, y)
		storeBytes(y, x86.Indexed(dst, at, 1))
	})
}
