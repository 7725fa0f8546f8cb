package main

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

type vector = x86.Vec

// scheme is F(side, 3). Its functions transform one line, and may overwrite it.
type scheme struct {
	side            int
	spread, collect func([]vector) []vector
}

// The points of F(4,3) are 0, ±a, ±b and ∞.
const a, b = 0.625, 1.5

func constant(c float32) x86.Mem { return w.Constant(math.Float32bits(c)) }

func apply(instruction func(...x86.Op), x vector, y x86.Op) vector {
	result := w.Vec()
	instruction(y, x, result)
	return result
}

func add(x vector, y x86.Op) vector    { return apply(w.VADDPS, x, y) }
func sub(x vector, y x86.Op) vector    { return apply(w.VSUBPS, x, y) }
func scale(c float32, x vector) vector { return apply(w.VMULPS, x, constant(c)) }

// plus adds c·x to sum, and returns sum.
func plus(sum vector, c float32, x vector) vector {
	w.VFMADD231PS(constant(c), x, sum)
	return sum
}

func spread2(d []vector) []vector {
	return []vector{sub(d[2], d[0]), add(d[2], d[1]), sub(d[2], d[1]), sub(d[3], d[1])}
}

func collect2(m []vector) []vector {
	return []vector{add(add(m[1], m[2]), m[0]), add(sub(m[1], m[2]), m[3])}
}

func spread4(d []vector) []vector {
	evenA, oddA := plus(w.LoadVec(d[4]), -b*b, d[2]), plus(w.LoadVec(d[3]), -b*b, d[1])
	evenB, oddB := plus(w.LoadVec(d[4]), -a*a, d[2]), plus(w.LoadVec(d[3]), -a*a, d[1])
	first := plus(plus(d[4], -a*a-b*b, d[2]), a*a*b*b, d[0])
	last := plus(plus(d[5], -a*a-b*b, d[3]), a*a*b*b, d[1])
	return []vector{
		first,
		plus(w.LoadVec(evenA), a, oddA), plus(evenA, -a, oddA),
		plus(w.LoadVec(evenB), b, oddB), plus(evenB, -b, oddB),
		last,
	}
}

func collect4(m []vector) []vector {
	evenA, oddA, evenB, oddB := add(m[1], m[2]), sub(m[1], m[2]), add(m[3], m[4]), sub(m[3], m[4])
	return []vector{
		plus(add(m[0], evenA), 1.0/4, evenB),
		plus(scale(a, oddA), b/4, oddB),
		plus(scale(a*a, evenA), b*b/4, evenB),
		plus(plus(m[5], a*a*a, oddA), b*b*b/4, oddB),
	}
}

// line gathers the vectors of one row or column of a transformed tile.
func (s scheme) line(element func(i int) vector) []vector {
	line := make([]vector, s.side+2)
	for i := range line {
		line[i] = element(i)
	}
	return line
}

// row loads row i of a tile whose elements are step bytes apart.
func (s scheme) row(tile x86.Reg, i, step int) []vector {
	return s.line(func(j int) vector { return w.LoadVec(x86.At(tile, (i*(s.side+2)+j)*step)) })
}

func (s scheme) input() {
	w.Routine(fmt.Sprintf("input%d", s.side),
		"func(tile *float32, pitch int, pixels **float32, depth, ahead int, scratch *float32)",
		fmt.Sprintf("transforms the input of one tile of F(%d,3).", s.side))
	n := s.side + 2
	tile, pitch, pixels, scratch := w.Arg("tile"), w.Arg("pitch"), w.Arg("pixels"), w.Arg("scratch")
	w.SHLQ(x86.Imm(2), pitch)
	w.Strips("depth", w.Lanes, func(channel x86.Reg) {
		next := w.Arg("ahead")
		w.ADDQ(channel, next)
		for j := range n {
			column := s.line(func(i int) vector {
				pixel := w.Copy(x86.At(pixels, 8*(i*n+j)))
				if j >= n-s.side { // the columns that are new to the next tile
					w.PREFETCHT0(x86.Indexed(pixel, next, 4))
				}
				return w.LoadVec(x86.Indexed(pixel, channel, 4))
			})
			for i, x := range s.spread(column) {
				w.VMOVUPS(x, x86.At(scratch, (i*n+j)*w.Bytes))
			}
		}
		to := w.GP64()
		w.LEAQ(x86.Indexed(tile, channel, 4), to)
		for i := range n {
			for _, x := range s.spread(s.row(scratch, i, w.Bytes)) {
				w.VMOVUPS(x, x86.At(to, 0))
				w.ADDQ(pitch, to)
			}
		}
	})
	w.Exit()
}

func (s scheme) output() {
	w.Routine(fmt.Sprintf("output%d", s.side),
		"func(pixels **float32, first, ahead int, keep *uint32, products, bias, limits *float32, peaks *uint32)",
		fmt.Sprintf("turns the products of one tile of F(%d,3) into outputs.", s.side))
	n := s.side + 2
	pixels, first, keep, products := w.Arg("pixels"), w.Arg("first"), w.Arg("keep"), w.Arg("products")
	bias, limits, peaks, stop := w.Arg("bias"), w.Arg("limits"), w.Arg("peaks"), w.GP64()
	w.LEAQ(x86.At(bias, rowBytes()), stop)
	magnitude := w.LoadVec(w.Constant(math.MaxInt32))
	raise := func(peak, x vector) { w.VPMAXUD(apply(w.VANDPS, x, magnitude), peak, peak) }

	next := w.Arg("ahead")
	w.ADDQ(first, next)

	w.Loop("half", w.JNE, func() {
		peak := w.LoadVec(x86.At(peaks, 0))
		for j := range n {
			column := s.line(func(i int) vector {
				x := w.LoadVec(x86.At(products, (i*n+j)*rowBytes()))
				raise(peak, x)
				return x
			})
			for i, x := range s.collect(column) {
				w.VMOVUPS(x, x86.At(products, (i*n+j)*rowBytes()))
			}
		}
		w.VMOVUPS(peak, x86.At(peaks, 0))

		peak = w.LoadVec(x86.At(peaks, rowBytes()))
		offset, lo, hi := w.LoadVec(x86.At(bias, 0)), w.Broadcast(x86.At(limits, 0)), w.Broadcast(x86.At(limits, 4))
		for i := range s.side {
			for j, y := range s.collect(s.row(products, i, rowBytes())) {
				cell := i*s.side + j
				live := w.Broadcast(x86.At(keep, 4*cell))
				y = apply(w.VANDPS, add(y, offset), live)
				raise(peak, y)
				y = apply(w.VMINPS, apply(w.VMAXPS, y, lo), hi)
				pixel := w.Copy(x86.At(pixels, 8*cell))
				w.VMOVUPS(y, x86.Indexed(pixel, first, 4))
				w.PREFETCHT0(x86.Indexed(pixel, next, 4))
			}
		}
		w.VMOVUPS(peak, x86.At(peaks, rowBytes()))
		for _, pointer := range []x86.Reg{products, bias, peaks} {
			w.ADDQ(x86.Imm(w.Bytes), pointer)
		}
		w.ADDQ(x86.Imm(w.Lanes), first)
		w.CMPQ(bias, stop)
	})
	w.Exit()
}
