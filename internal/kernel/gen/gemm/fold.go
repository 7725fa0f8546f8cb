package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// A folded kernel fills its two vectors with few columns by giving each column
// several lanes, which take consecutive k and are added up at the end.

// spread repeats the inputs of one step across x. A register that holds them is x itself.
func (t *tile) spread(from x86.Op, x x86.Vec) {
	switch inMemory := operand.IsMem(from); {
	case t.fold == w.Lanes && inMemory:
		w.VMOVUPS(from, x)
	case t.fold == w.Lanes:
	case t.fold == 2:
		w.VBROADCASTSD(from, x)
	case !w.HasMasks() && inMemory:
		w.VBROADCASTF128(from, x)
	case !w.HasMasks():
		w.VINSERTF128(x86.Imm(1), from, x, x)
	case t.fold == 4 && inMemory:
		w.VBROADCASTF32X4(from, x)
	case t.fold == 4:
		w.VSHUFF32X4(x86.Imm(0), x, x, x)
	case inMemory:
		w.VBROADCASTF32X8(from, x)
	default:
		w.VSHUFF32X4(x86.Imm(0b01_00_01_00), x, x, x)
	}
}

// tail adds a last step that lacks −left inputs. They are not read: even a zero
// weight would let a NaN through.
func (t *tile) tail(left x86.Reg) {
	weights := t.loadWeights(0)
	if w.HasMasks() && t.fold == 2 {
		evenLanes, bits := w.K(), w.GP32()
		w.MOVL(operand.U32(0x5555), bits)
		w.KMOVW(bits, evenLanes)
		for i, sums := range t.sums {
			x := w.Broadcast(x86.Indexed(t.windows[i], t.k[0], 4))
			for v, sum := range sums {
				w.VFMADD231PS(weights[v], x, evenLanes, sum)
			}
		}
	} else {
		w.NEGQ(left)
		mask := w.TailMasks()(t.fold, left)
		for i, sums := range t.sums {
			x := w.Vec()
			loaded := x86.Reg(x)
			if w.HasMasks() {
				loaded = x86.Low(x, max(4*t.fold, 16)) // A short load crosses fewer cache lines.
			}
			w.MoveMasked(x86.Indexed(t.windows[i], t.k[0], 4), mask, loaded)
			t.spread(x.AsX(), x)
			for v, sum := range sums {
				w.VFMADD231PS(weights[v], x, sum)
			}
		}
	}
	w.ADDQ(x86.Imm(t.vectors*w.Bytes), t.weights)
}

// unfold leaves each row one vector that begins with its finished sums.
func (t *tile) unfold() {
	bias := w.Vec()
	t.move(x86.At(w.Arg("bias"), 0), t.used(bias))
	gather := t.addHalves
	switch {
	case t.square != 0:
		gather = t.uncross
	case w.HasMasks():
		gather = t.neighbourAdder()
	}
	for i, sums := range t.sums {
		sum := gather(sums)
		w.VADDPS(t.used(bias), t.used(sum), t.used(sum))
		t.sums[i] = []x86.Vec{sum}
	}
}

// uncross adds up the vectors of a square tile, in which lane l of vector v belongs to column l^(v·steps).
func (t *tile) uncross(sums []x86.Vec) x86.Vec {
	for distance := t.square / t.vectors; len(sums) > 1; distance *= 2 {
		var halved []x86.Vec
		for v := 0; v < len(sums); v += 2 {
			if distance < 4 {
				w.VPERMILPS(exchange(distance), sums[v+1], sums[v+1])
			} else {
				w.VSHUFF32X4(exchange(distance/4), sums[v+1], sums[v+1], sums[v+1])
			}
			w.VADDPS(sums[v+1], sums[v], sums[v])
			halved = append(halved, sums[v])
		}
		sums = halved
	}
	return sums[0]
}

// neighbourAdder returns a function that adds neighbouring lanes until each column has one.
func (t *tile) neighbourAdder() func([]x86.Vec) x86.Vec {
	// A permutation reads only the low bits of each lane.
	indexes := w.Table("evenAndOddLanes", 2, func(i int) int { return i/4%w.Lanes*2 + i/w.Bytes })
	evens, odds := w.LoadVec(indexes), w.LoadVec(indexes.Offset(w.Bytes))
	return func(sums []x86.Vec) x86.Vec {
		sum, odd := sums[0], w.LoadVec(sums[0])
		w.VPERMT2PS(sums[1], odds, odd)
		w.VPERMT2PS(sums[1], evens, sum)
		w.VADDPS(odd, sum, sum)
		for lanes := t.fold / 2; lanes > 1; lanes /= 2 {
			w.VPERMPS(sum, odds, odd)
			w.VPERMPS(sum, evens, sum)
			w.VADDPS(odd, sum, sum)
		}
		return sum
	}
}

// addHalves does the same for 256 bits, whose cheap shuffles stay within each half.
func (t *tile) addHalves(sums []x86.Vec) x86.Vec {
	sum := addPairs(sums[0], sums[1])
	if t.fold == 2 {
		w.VPERMPD(x86.Imm(0b11_01_10_00), sum, sum)
		return sum
	}
	sum = addPairs(sum, sum)
	high := w.XMM()
	w.VEXTRACTF128(x86.Imm(1), sum, high)
	if t.fold == 4 {
		w.VUNPCKLPS(high, sum.AsX(), sum.AsX())
	} else {
		w.VADDPS(high, sum.AsX(), sum.AsX())
	}
	return sum
}

// addPairs does the work of VHADDPS, which is slower.
func addPairs(a, b x86.Vec) x86.Vec {
	even, odd := w.Vec(), w.Vec()
	w.VSHUFPS(x86.Imm(0b10_00_10_00), b, a, even)
	w.VSHUFPS(x86.Imm(0b11_01_11_01), b, a, odd)
	w.VADDPS(odd, even, even)
	return even
}

// used returns the part of a vector that holds finished sums.
func (g gemm) used(v x86.Vec) x86.Reg { return x86.Low(v, min(max(4*g.columns(), 16), w.Bytes)) }

// move loads or stores the used part of a vector.
func (g gemm) move(from, to x86.Op) {
	if g.columns() == 2 {
		w.VMOVSD(from, to)
	} else {
		w.VMOVUPS(from, to)
	}
}
