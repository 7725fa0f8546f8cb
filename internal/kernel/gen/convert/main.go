// Command convert writes the x86 routines that quantize, dequantize and look up 8-bit codes.
package main

//go:generate go run .

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

var w *x86.Asm

func main() {
	for w = range x86.Files("convert", x86.AVX2, x86.AVX512) {
		quantize("quantizeEven", "to even", func() func(x86.Vec) { return func(v x86.Vec) { w.VCVTPS2DQ(v, v) } })
		quantize("quantizeAway", "away from zero", roundAway)
		dequantize()
		lookup()
	}
}

// argument returns a vector with an argument in every lane, by a broadcast of its first so many bits.
func argument(name string, broadcast func(...x86.Op)) x86.Vec {
	v := w.Vec()
	at, err := w.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	bits := w.GP32()
	w.MOVL(at.Addr, bits)
	w.VMOVD(bits, v.AsX())
	broadcast(v.AsX(), v)
	return v
}

// roundAway adds the float below ½, with the sign of the value, and truncates. ½ itself would take that float to 1.
func roundAway() func(x86.Vec) {
	signBit, nearlyHalf := w.Splat(1<<31), w.Splat(math.Float32bits(0.5)-1)
	return func(v x86.Vec) {
		half := w.Vec()
		w.VANDPS(signBit, v, half)
		w.VORPS(nearlyHalf, half, half)
		w.VADDPS(half, v, v)
		w.VCVTTPS2DQ(v, v)
	}
}

// quantize needs no lower limit, since a NaN and whatever is below int32 are converted to the least int32.
func quantize(name, ties string, prepare func() func(x86.Vec)) {
	w.Routine(name, "func(y *byte, x *float32, n int, scale float32, zero, flip uint32)",
		"quantizes 64 values or more, with ties "+ties+".")
	y, x, round, limit := w.Arg("y"), w.Arg("x"), prepare(), w.SplatFloat(512)
	scale := argument("scale", w.VPBROADCASTD)
	zero, flip := argument("zero", w.VPBROADCASTW), argument("flip", w.VPBROADCASTB)
	// Packing leaves four codes of each vector in turn.
	order := w.LoadVec(w.Table("order", 1, func(i int) int {
		if lane, groups := i/4, w.Lanes/4; i%4 == 0 {
			return lane%groups*4 + lane/groups
		}
		return 0
	}))
	w.Strips("n", w.Bytes, func(at x86.Reg) {
		var v [4]x86.Vec
		for i := range v {
			v[i] = w.LoadVec(x86.Indexed(x, at, 4).Offset(i * w.Bytes))
			w.VDIVPS(scale, v[i], v[i])
			w.VMINPS(v[i], limit, v[i])
			round(v[i])
		}
		for _, i := range []int{0, 2} {
			w.VPACKSSDW(v[i+1], v[i], v[i])
			w.VPADDSW(zero, v[i], v[i])
		}
		w.VPACKUSWB(v[2], v[0], v[0])
		w.VPERMD(v[0], order, v[0])
		w.VPXOR(flip, v[0], v[0])
		w.VMOVUPS(v[0], x86.Indexed(y, at, 1))
	})
	w.Exit()
}

func dequantize() {
	const unroll = 4
	w.Routine("dequantize", "func(y *float32, x *byte, n int, scale float32, zero, flip uint32)",
		"dequantizes 64 codes or more.")
	y, x := w.Arg("y"), w.Arg("x")
	scale := argument("scale", w.VPBROADCASTD)
	zero, flip := argument("zero", w.VPBROADCASTD), argument("flip", w.VPBROADCASTD)
	w.Strips("n", unroll*w.Lanes, func(at x86.Reg) {
		for i := range unroll {
			v := w.Vec()
			w.VPMOVZXBD(x86.Indexed(x, at, 1).Offset(i*w.Lanes), v)
			w.VPXOR(flip, v, v)
			w.VPSUBD(zero, v, v)
			w.VCVTDQ2PS(v, v)
			w.VMULPS(scale, v, v)
			w.VMOVUPS(v, x86.Indexed(y, at, 4).Offset(i*w.Bytes))
		}
	})
	w.Exit()
}
