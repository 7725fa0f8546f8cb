package main

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// addTaps takes the taps of each phase of the stride apart, and of those as many
// at a time as have room for their inputs. Each input is loaded once.
func (p *patcher) addTaps() {
	inputs := p.free()[:len(p.free())-1]
	vector := func(column int) x86.Vec { return inputs[column/p.stride%len(inputs)] }
	for phase := range p.stride {
		var taps []int
		for tap := phase; tap < p.run; tap += p.stride {
			taps = append(taps, tap)
		}
		next := phase
		for some := range slices.Chunk(taps, len(inputs)-p.columns+1) {
			first, last := next, some[len(some)-1]+(p.columns-1)*p.stride
			next = last + p.stride
			p.eachLoading(func(ragged, signed bool) {
				for column := first; column <= last; column += p.stride {
					p.load(column, vector(column), ragged, signed)
				}
			})
			p.multiply(some, p.run, func(tap, column int) x86.Vec { return vector(column*p.stride + tap) })
		}
	}
}

// eachLoading emits body for each way of loading a row.
func (p *patcher) eachLoading(body func(ragged, signed bool)) {
	p.byRaggedness(func(ragged bool) {
		if p.arithmetic == floats {
			body(ragged, false)
			return
		}
		testBit(signedBit)
		w.Either(w.JNZ, func() { body(ragged, true) }, func() { body(ragged, false) })
	})
}

// unlessPadding emits read for a column that must be within the input, and for any other a choice of blank or read.
func (p *patcher) unlessPadding(column int, ragged bool, blank func(), read func(x86.Mem)) {
	margin := p.run / 2
	if !ragged && column >= margin && column < (p.columns-1)*p.stride+p.run-margin {
		read(pixelAt(column))
		return
	}
	blank()
	testBit(column)
	w.Unless(w.JZ, func() { read(pixelAt(column)) })
}

func (p *patcher) load(column int, v x86.Vec, ragged, signed bool) {
	if p.arithmetic == floats {
		p.unlessPadding(column, ragged, func() { w.Zero(v) }, func(from x86.Mem) { w.VMOVUPS(from, v) })
		return
	}
	p.unlessPadding(column, ragged, func() { w.VBROADCASTSS(args.Field("blank"), v) }, func(from x86.Mem) {
		if signed {
			w.VPMOVSXBD(from, v)
		} else {
			w.VPMOVZXBD(from, v)
		}
		w.VCVTDQ2PS(v, v)
	})
}

// quadEnds is the package's function of that name.
func (p *patcher) quadEnds() []int {
	if p.run <= 4 {
		return []int{p.run - 1}
	}
	return []int{4 - p.stride, p.run - 1}
}

// addQuads keeps the last four columns in the quarters of one vector, column j in
// quarter j mod 4. One permutation of its bytes makes the quad that ends with a column.
func (p *patcher) addQuads() {
	orders := w.Table("quadOrders", 4, func(i int) int { return (i/w.Bytes+1+i%4)%4*w.Lanes + i%w.Bytes/4 })
	ends, recent := p.quadEnds(), fromEnd(0)
	quad := func(end int) x86.Vec { return p.free()[(end-ends[0])/p.stride] }
	p.eachLoading(func(ragged, signed bool) {
		for column := range (p.columns-1)*p.stride + p.run {
			insert := func(from x86.Mem) {
				if column == 0 {
					w.VMOVDQU(from, recent.AsX())
				} else {
					w.VINSERTI32X4(x86.Imm(column%4), from, recent, recent)
				}
			}
			p.unlessPadding(column, ragged, func() { insert(args.Field("blank")) }, insert)
			if column < ends[0] || (column-ends[0])%p.stride != 0 {
				continue
			}
			v := quad(column)
			w.VMOVDQU(orders.Offset(column%4*w.Bytes), v)
			w.VPERMB(recent, v, v)
			if signed {
				w.VPXOR(w.Constant(0x80808080), v, v)
			}
		}
	})
	p.multiply([]int{0, 1}[:len(ends)], len(ends), func(tap, column int) x86.Vec {
		return quad(column*p.stride + ends[tap])
	})
}
