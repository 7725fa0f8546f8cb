package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// chains is how many vectors are folded side by side.
const chains = 4

// fold begins the names of two routines.
type fold string

const (
	sum      fold = "sum"
	squares  fold = "squares"
	maximum  fold = "max"
	sumBytes fold = "sumBytes"
	maxBytes fold = "maxBytes"
)

// size returns the bytes of an element. Each takes a lane of 32 bits.
func (f fold) size() int {
	if f == sumBytes || f == maxBytes {
		return 1
	}
	return 4
}

func (f fold) divides() bool { return f == sum || f == squares }

// constant returns the Divisor or the Flip.
func (f fold) constant() x86.Vec {
	if f.divides() {
		return narrowed(block.Field("Divisor"))
	}
	return w.Broadcast(block.Field("Flip"))
}

// neutral returns a vector that changes no fold.
func (f fold) neutral() x86.Vec {
	if f == maximum {
		return w.LoadVec(w.Constant(math.Float32bits(float32(math.Inf(-1)))))
	}
	return w.Zero(w.Vec())
}

// load returns a vector of terms, which for squares are yet to be squared.
func (f fold) load(from x86.Mem, constant, center x86.Vec) x86.Vec {
	v := w.Vec()
	switch f {
	case sum:
		w.VMOVUPS(from, v)
	case squares:
		w.VSUBPS(from, center, v)
	case maximum:
		w.VXORPS(from, constant, v)
	default:
		w.VPMOVZXBD(from, v)
		w.VPXOR(constant, v, v)
	}
	return v
}

// take folds a vector from load into acc.
func (f fold) take(x, acc x86.Vec) {
	if f == squares {
		w.VFMADD231PS(x, x, acc)
	} else {
		f.merge(x, acc)
	}
}

// merge folds one partial result into another. Given a NaN, VMAXPS returns x, so only those of acc need keeping.
func (f fold) merge(x, acc x86.Vec) {
	switch {
	case f.divides():
		w.VADDPS(x, acc, acc)
	case f == sumBytes:
		w.VPADDD(x, acc, acc)
	case f == maxBytes:
		w.VPMAXSD(x, acc, acc)
	case w.HasMasks():
		numbers := w.K()
		w.VCMPPS(ordered, acc, acc, numbers)
		w.VMAXPS(x, acc, numbers, acc)
	default:
		nans := w.Vec()
		w.VCMPPS(unordered, acc, acc, nans)
		w.VMAXPS(x, acc, acc)
		w.VORPS(nans, acc, acc)
	}
}

// finish turns the first bytes of a fold into results.
func (f fold) finish(acc, constant x86.Vec, bytes int) {
	v, c := x86.Low(acc, bytes), x86.Low(constant, bytes)
	if f.divides() {
		w.VDIVPS(c, v, v)
	} else if f == maximum {
		w.VXORPS(c, v, v)
	}
}

// rowFolder returns a function that emits the fold of a row, which it leaves in every lane.
func (f fold) rowFolder(constant x86.Vec) func(src x86.Reg, center x86.Vec) x86.Vec {
	last, lastChains := lastStrip(w.Lanes), lastStrip(chains*w.Lanes)
	// A sum must leave out the lanes of the last vector that the one before has had.
	repeated, table := field("N"), w.GP64()
	w.DECQ(repeated)
	w.ANDQ(x86.Imm(w.Lanes-1), repeated)
	w.LEAQ(w.Table("zerosThenOnes", 2, func(i int) int { return -(i / w.Bytes) }), table)
	fresh := w.LoadVec(float(table, repeated).Offset(4))

	return func(src x86.Reg, center x86.Vec) x86.Vec {
		load := func(at x86.Reg, vector int) x86.Vec {
			return f.load(x86.Indexed(src, at, f.size()).Offset(vector*w.Lanes*f.size()), constant, center)
		}
		acc, at := load(last, 0), w.GP64()
		if f != maximum {
			w.VPAND(fresh, acc, acc)
		}
		if f == squares {
			w.VMULPS(acc, acc, acc)
		}
		w.XORQ(at, at)
		w.CMPQ(at, lastChains)
		w.Unless(w.JGE, func() {
			all := []x86.Vec{acc, f.neutral(), f.neutral(), f.neutral()}
			before(at, lastChains, chains*w.Lanes, func(at x86.Reg) {
				for i, v := range all {
					f.take(load(at, i), v)
				}
			})
			f.merge(all[1], acc)
			f.merge(all[3], all[2])
			f.merge(all[2], acc)
		})
		before(at, last, w.Lanes, func(at x86.Reg) { f.take(load(at, 0), acc) })
		w.FoldLanes(acc, func(other x86.Vec) { f.merge(other, acc) })
		return acc
	}
}

func (f fold) along() {
	routine(string(f) + "Along")
	constant := f.constant()
	foldRow := f.rowFolder(constant)
	dst, src := field("Dst"), field("Src")
	eachRow(nil, src, func(row x86.Reg) {
		var center x86.Vec
		if f == squares {
			center = w.Broadcast(float(field("Center"), row))
		}
		acc := foldRow(src, center)
		f.finish(acc, constant, 16)
		w.VMOVSS(acc.AsX(), float(dst, row))
	})
	w.Exit()
}

func (f fold) down() {
	routine(string(f) + "Down")
	constant, dst, pitch := f.constant(), field("Dst"), field("SrcPitch")
	columns := func(vectors int) {
		strips(lastStrip(vectors*w.Lanes), vectors*w.Lanes, func(at x86.Reg) {
			accs, centers, src := make([]x86.Vec, vectors), make([]x86.Vec, vectors), field("Src")
			for i := range accs {
				accs[i] = f.neutral()
				if f == squares {
					centers[i] = w.LoadVec(float(field("Center"), at).Offset(i * w.Bytes))
				}
			}
			w.LEAQ(x86.Indexed(src, at, f.size()), src)
			w.Repeat("row", field("Rows"), func() {
				for i, acc := range accs {
					f.take(f.load(x86.At(src, i*w.Lanes*f.size()), constant, centers[i]), acc)
				}
				w.ADDQ(pitch, src)
			})
			for i, acc := range accs {
				f.finish(acc, constant, w.Bytes)
				w.VMOVUPS(acc, float(dst, at).Offset(i*w.Bytes))
			}
		})
	}
	w.CMPQ(block.Field("N"), x86.Imm(chains*w.Lanes))
	w.Either(w.JL, func() { columns(1) }, func() { columns(chains) })
	w.Exit()
}

// argMaxAlong finds the maximum, and then looks for it backward, so that the first is found last.
func (f fold) argMaxAlong(name string) {
	routine(name)
	flip := f.constant()
	foldRow := f.rowFolder(flip)
	dst, src := field("Dst"), field("Src")
	eachRow(nil, src, func(row x86.Reg) {
		best, at, found := foldRow(src, nil), lastStrip(w.Lanes), field("N")
		search := func() {
			x, hits, bits := f.load(x86.Indexed(src, at, f.size()), flip, nil), w.Vec(), w.GP64()
			if f == maxBytes {
				w.VPCMPEQD(x, best, hits)
			} else {
				w.VCMPPS(equal, x, best, hits)
				w.VCMPPS(unordered, x, x, x)
				w.VORPS(x, hits, hits)
			}
			w.VMOVMSKPS(hits, bits.As32())
			w.TZCNTQ(bits, bits) // It sets the carry if there are none.
			w.LEAQ(x86.Indexed(bits, at, 1), bits)
			w.CMOVQCC(bits, found)
		}
		w.Loop("strip", w.JG, func() {
			search()
			w.SUBQ(x86.Imm(w.Lanes), at)
		})
		w.XORQ(at, at)
		search()
		w.MOVQ(found, x86.Indexed(dst, row, 8))
	})
	w.Exit()
}

func argMaxDown() {
	routine("argMaxDown")
	flip, one, dst, pitch := maximum.constant(), w.Splat(1), field("Dst"), field("SrcPitch")
	strips(lastStrip(w.Lanes), w.Lanes, func(at x86.Reg) {
		best, found, row, src := maximum.neutral(), w.Zero(w.Vec()), w.Zero(w.Vec()), field("Src")
		w.LEAQ(float(src, at), src)
		w.Repeat("row", field("Rows"), func() {
			x, better, numbers := maximum.load(x86.At(src, 0), flip, nil), w.Vec(), w.Vec()
			w.VCMPPS(notAtMost, best, x, better)
			w.VCMPPS(ordered, best, best, numbers)
			w.VANDPS(numbers, better, better)
			w.VBLENDVPS(better, x, best, best)
			w.VBLENDVPS(better, row, found, found)
			w.VPADDD(one, row, row)
			w.ADDQ(pitch, src)
		})
		for half := range 2 {
			wide := w.Vec()
			w.VEXTRACTI128(operand.U8(half), found, wide.AsX())
			w.VPMOVZXDQ(wide.AsX(), wide)
			w.VMOVUPS(wide, x86.Indexed(dst, at, 8).Offset(half*w.Bytes))
		}
	})
	w.Exit()
}
