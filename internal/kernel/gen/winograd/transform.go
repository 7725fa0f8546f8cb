package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type vector = reg.VecVirtual

// scheme is F(side, 3). Its functions transform one line, and may overwrite it.
type scheme struct {
	side            int
	spread, collect func([]vector) []vector
}

// The points of F(4,3) are 0, ±a, ±b and ∞.
const a, b = 0.625, 1.5

var constants = map[uint32]operand.Mem{}

// splat returns a vector in memory with the same bits in every lane.
func splat(bits uint32) operand.Mem {
	if _, ok := constants[bits]; !ok {
		constants[bits] = build.GLOBL(fmt.Sprintf("splat%08x", bits), build.RODATA|build.NOPTR)
		for i := range lanes / 2 {
			build.DATA(8*i, operand.U64(uint64(bits)<<32|uint64(bits)))
		}
	}
	return constants[bits]
}

func constant(c float32) operand.Mem { return splat(math.Float32bits(c)) }

func apply(instruction func(...operand.Op), x vector, y operand.Op) vector {
	result := build.YMM()
	instruction(y, x, result)
	return result
}

func add(x vector, y operand.Op) vector { return apply(build.VADDPS, x, y) }
func sub(x vector, y operand.Op) vector { return apply(build.VSUBPS, x, y) }
func scale(c float32, x vector) vector  { return apply(build.VMULPS, x, constant(c)) }

// plus adds c·x to sum, and returns sum.
func plus(sum vector, c float32, x vector) vector {
	build.VFMADD231PS(constant(c), x, sum)
	return sum
}

func spread2(d []vector) []vector {
	return []vector{sub(d[2], d[0]), add(d[2], d[1]), sub(d[2], d[1]), sub(d[3], d[1])}
}

func collect2(m []vector) []vector {
	return []vector{add(add(m[1], m[2]), m[0]), add(sub(m[1], m[2]), m[3])}
}

func spread4(d []vector) []vector {
	evenA, oddA := plus(load(d[4]), -b*b, d[2]), plus(load(d[3]), -b*b, d[1])
	evenB, oddB := plus(load(d[4]), -a*a, d[2]), plus(load(d[3]), -a*a, d[1])
	first := plus(plus(d[4], -a*a-b*b, d[2]), a*a*b*b, d[0])
	last := plus(plus(d[5], -a*a-b*b, d[3]), a*a*b*b, d[1])
	return []vector{first, plus(load(evenA), a, oddA), plus(evenA, -a, oddA), plus(load(evenB), b, oddB), plus(evenB, -b, oddB), last}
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

func (s scheme) input() {
	begin(fmt.Sprintf("input%dAVX2", s.side), "func(tile *float32, pitch int, pixels **float32, depth, ahead int, scratch *float32)",
		fmt.Sprintf("transforms the input of one tile of F(%d,3).", s.side))
	n := s.side + 2
	tile, pitch, pixels, scratch := argument("tile"), argument("pitch"), argument("pixels"), argument("scratch")
	build.SHLQ(operand.Imm(2), pitch)
	chunks("depth", func(channel reg.Register) {
		next := argument("ahead")
		build.ADDQ(channel, next)
		for j := range n {
			column := s.line(func(i int) vector {
				pixel := clone(at(pixels, 8*(i*n+j)))
				if j >= n-s.side { // the columns that are new to the next tile
					build.PREFETCHT0(operand.Mem{Base: pixel, Index: next, Scale: 4})
				}
				return load(operand.Mem{Base: pixel, Index: channel, Scale: 4})
			})
			for i, x := range s.spread(column) {
				build.VMOVUPS(x, at(scratch, (i*n+j)*vectorBytes))
			}
		}
		to := clone(tile)
		for i := range n {
			for _, x := range s.spread(s.line(func(j int) vector { return load(at(scratch, (i*n+j)*vectorBytes)) })) {
				build.VMOVUPS(x, at(to, 0))
				build.ADDQ(pitch, to)
			}
		}
		build.ADDQ(operand.U32(chunkBytes), tile)
	})
	end()
}

// chunks covers a length of 8 or more in steps of 8, the last of which is
// moved back to end with it.
func chunks(length string, body func(first reg.Register)) {
	first, last := build.GP64(), argument(length)
	build.XORQ(first, first)
	build.SUBQ(operand.Imm(lanes), last)
	build.Label(length)
	build.CMPQ(first, last)
	build.CMOVQGT(last, first)
	body(first)
	build.ADDQ(operand.Imm(lanes), first)
	build.CMPQ(first, argument(length))
	build.JL(operand.LabelRef(length))
}

func (s scheme) output() {
	begin(fmt.Sprintf("output%dAVX2", s.side),
		"func(pixels **float32, first, ahead int, keep *uint32, products, bias, limits *float32, peaks *uint32)",
		fmt.Sprintf("turns the products of one tile of F(%d,3) into outputs.", s.side))
	n := s.side + 2
	pixels, first, keep, products := argument("pixels"), argument("first"), argument("keep"), argument("products")
	bias, limits, peaks, stop := argument("bias"), argument("limits"), argument("peaks"), build.GP64()
	build.LEAQ(at(bias, lineBytes), stop)
	magnitude := load(splat(math.MaxInt32))
	raise := func(peak, x vector) { build.VPMAXUD(apply(build.VANDPS, x, magnitude), peak, peak) }

	next := argument("ahead")
	build.ADDQ(first, next)

	build.Label("half")
	peak := load(at(peaks, 0))
	for j := range n {
		column := s.line(func(i int) vector {
			x := load(at(products, (i*n+j)*lineBytes))
			raise(peak, x)
			return x
		})
		for i, x := range s.collect(column) {
			build.VMOVUPS(x, at(products, (i*n+j)*lineBytes))
		}
	}
	build.VMOVUPS(peak, at(peaks, 0))

	peak = load(at(peaks, lineBytes))
	offset, lo, hi := load(at(bias, 0)), build.YMM(), build.YMM()
	build.VBROADCASTSS(at(limits, 0), lo)
	build.VBROADCASTSS(at(limits, 4), hi)
	for i := range s.side {
		for j, y := range s.collect(s.line(func(j int) vector { return load(at(products, (i*n+j)*lineBytes)) })) {
			cell, live := i*s.side+j, build.YMM()
			build.VBROADCASTSS(at(keep, 4*cell), live)
			y = apply(build.VANDPS, add(y, offset), live)
			raise(peak, y)
			y = apply(build.VMINPS, apply(build.VMAXPS, y, lo), hi)
			pixel := clone(at(pixels, 8*cell))
			build.VMOVUPS(y, operand.Mem{Base: pixel, Index: first, Scale: 4})
			build.PREFETCHT0(operand.Mem{Base: pixel, Index: next, Scale: 4})
		}
	}
	build.VMOVUPS(peak, at(peaks, lineBytes))
	for _, pointer := range []reg.Register{products, bias, peaks} {
		build.ADDQ(operand.Imm(vectorBytes), pointer)
	}
	build.ADDQ(operand.Imm(lanes), first)
	build.CMPQ(bias, stop)
	build.JNE(operand.LabelRef("half"))
	end()
}
