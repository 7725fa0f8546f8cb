// Command dynamic writes the x86 routines of package dynamic.
package main

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

//go:generate go run .

var w *x86.Asm

func main() {
	for w = range x86.Files("dynamic", x86.AVX2, x86.AVX512) {
		extremes()
		floats()
		words()
		if w.HasMasks() {
			bytes()
		}
	}
}

// cover emits body for each vector of the argument n's floats: four at a time, if there are as many.
func cover(body func(at x86.Reg, vector int)) {
	const unroll = 4
	strips := func(vectors int) func() {
		return func() {
			w.Strips("n", vectors*w.Lanes, func(at x86.Reg) {
				for v := range vectors {
					body(at, v)
				}
			})
		}
	}
	w.CMPQ(w.Arg("n"), x86.Imm(unroll*w.Lanes))
	w.Either(w.JL, strips(1), strips(unroll))
}

func extremes() {
	w.Routine("extremes", "func(src *float32, n int, bounds *float32)",
		"widens a lowest and a highest to hold n floats.")
	src, bounds := w.Arg("src"), w.Arg("bounds")
	folds := [2]func(...x86.Op){w.VMINPS, w.VMAXPS}
	var ends [2][4]x86.Vec
	for side := range ends {
		for v := range ends[side] {
			ends[side][v] = w.Broadcast(x86.At(bounds, 4*side))
		}
	}
	cover(func(at x86.Reg, v int) {
		x := w.LoadVec(x86.Indexed(src, at, 4).Offset(v * w.Bytes))
		for side, fold := range folds {
			fold(x, ends[side][v], ends[side][v])
		}
	})
	for side, fold := range folds {
		end, other := ends[side][0], w.Vec()
		for _, v := range ends[side][1:] {
			fold(v, end, end)
		}
		if w.HasMasks() {
			w.VEXTRACTF64X4(x86.Imm(1), end, other.AsY())
			fold(other.AsY(), end.AsY(), end.AsY())
		}
		w.VEXTRACTF128(x86.Imm(1), end.AsY(), other.AsX())
		fold(other.AsX(), end.AsX(), end.AsX())
		for _, exchange := range []int{0x4e, 0xb1} {
			w.VPERMILPS(x86.Imm(exchange), end.AsX(), other.AsX())
			fold(other.AsX(), end.AsX(), end.AsX())
		}
		w.VMOVSS(end.AsX(), x86.At(bounds, 4*side))
	}
	w.Exit()
}

// eachLevel emits the rest of a routine, whose store gets the levels of a vector as int32, and the place
// of their outputs of so many bytes. A NaN gets the lowest.
func eachLevel(outputBytes int, store func(levels x86.Vec, to x86.Mem)) {
	const andThenOr = 0xea // a&b | c
	dst, src, s := w.Arg("dst"), w.Arg("src"), x86.Struct{Base: w.Arg("s"), Type: "Steps"}
	inverse := w.Broadcast(s.Field("Inverse"))
	lowest, highest := w.Broadcast(s.Field("lowest")), w.Broadcast(s.Field("highest"))
	sign, half := w.Splat(1<<31), w.Splat(math.Float32bits(0.5))
	cover(func(at x86.Reg, v int) {
		t, nudge := w.Vec(), w.Vec()
		w.VMULPS(x86.Indexed(src, at, 4).Offset(v*w.Bytes), inverse, t)
		w.VMAXPS(lowest, t, t)
		w.VMINPS(highest, t, t)
		if w.HasMasks() {
			w.VMOVAPS(t, nudge)
			w.VPTERNLOGD(x86.Imm(andThenOr), half, sign, nudge)
		} else {
			w.VANDPS(sign, t, nudge)
			w.VORPS(half, nudge, nudge)
		}
		w.VADDPS(nudge, t, t)
		w.VCVTTPS2DQ(t, t)
		store(t, x86.Indexed(dst, at, outputBytes).Offset(v*w.Lanes*outputBytes))
	})
	w.Exit()
}

func floats() {
	w.Routine("floats", "func(dst, src *float32, n int, s *Steps)", "rounds n floats to the values of their codes.")
	scale := w.Broadcast(x86.Struct{Base: w.Arg("s"), Type: "Steps"}.Field("Scale"))
	eachLevel(4, func(levels x86.Vec, to x86.Mem) {
		w.VCVTDQ2PS(levels, levels)
		w.VMULPS(scale, levels, levels)
		w.VMOVUPS(levels, to)
	})
}

func words() {
	w.Routine("words", "func(dst *int16, src *float32, n int, s *Steps)", "stores the levels of n floats.")
	eachLevel(2, func(levels x86.Vec, to x86.Mem) {
		if w.HasMasks() {
			w.VPMOVDW(levels, to)
			return
		}
		high := w.Vec()
		w.VEXTRACTI128(x86.Imm(1), levels, high.AsX())
		w.VPACKSSDW(high.AsX(), levels.AsX(), high.AsX())
		w.VMOVDQU(high.AsX(), to)
	})
}

// bytes needs the narrowing store of AVX-512.
func bytes() {
	w.Routine("bytes", "func(dst *uint8, src *float32, n int, s *Steps, zero int)",
		"stores the levels of n floats plus zero.")
	zero := w.Vec()
	w.VMOVQ(w.Arg("zero"), zero.AsX())
	w.VPBROADCASTD(zero.AsX(), zero)
	eachLevel(1, func(levels x86.Vec, to x86.Mem) {
		w.VPADDD(zero, levels, levels)
		w.VPMOVDB(levels, to)
	})
}
