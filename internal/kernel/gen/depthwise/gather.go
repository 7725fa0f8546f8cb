package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// gatherer emits gather, which moves eight columns of a block at a time.
type gatherer struct {
	source, target, lower, scratch x86.Reg
	shuffle, drop, flip            x86.Vec
}

func gather() {
	routine("gather", "gathering")
	g := gatherer{
		source: reg.RSI, target: reg.RDI, lower: reg.RDX, scratch: reg.RCX,
		shuffle: y[13], drop: y[14], flip: y[15],
	}
	rows, sourceRow, targetRow := local(), local(), local()
	x, blocks, ringBlock := reg.R11, reg.R12, reg.R13
	w.MOVQ(args.Field("rows"), g.scratch)
	w.MOVQ(g.scratch, rows)
	w.MOVQ(args.Field("input"), g.scratch)
	w.ADDQ(args.Field("source"), g.scratch)
	w.MOVQ(g.scratch, sourceRow)
	cells("target", g.scratch)
	w.ADDQ(args.Field("ring"), g.scratch)
	w.MOVQ(g.scratch, targetRow)
	cells("ringBlock", ringBlock)
	spaceNeighbours(args.Field("pixel"))
	w.VPBROADCASTD(args.Field("flip"), g.flip)
	// A shuffle index with its top bit set gives zero.
	w.VPBROADCASTD(args.Field("drop"), g.drop)

	for form, v := range []struct {
		name string
		body func()
	}{
		{"gatherFloats", g.floats}, {"gatherRepeatedFloats", g.repeatedFloats},
		{"gatherPlanarFloats", g.planarFloats}, {"gatherCodes", g.codes}, {"gatherPlanarCodes", g.planarCodes},
	} {
		strip := func() {
			locate(sourceRow, x, neighbours.Step, g.source)
			w.MOVQ(x, g.target)
			w.SHLQ(x86.Imm(w.Log), g.target)
			w.ADDQ(targetRow, g.target)
			w.MOVQ(args.Field("blocks"), channels.Base)
			w.MOVQ(args.Len("blocks"), blocks)
			w.Repeat("block", blocks, func() {
				v.body()
				w.Next(channels)
				w.ADDQ(ringBlock, g.target)
			})
		}
		row := func() {
			strips(x, g.scratch, x86.Side, strip)
			w.MOVQ(args.Field("sourceRow"), g.scratch)
			w.ADDQ(g.scratch, sourceRow)
			cells("ringRow", g.scratch)
			w.ADDQ(g.scratch, targetRow)
		}
		ifByte("form", form, func() { variant(v.name, func() { w.Repeat("row", rows, row) }) })
	}
	w.RET()
}

// channel points r at a lane's channel.
func (g gatherer) channel(lane int, r x86.Reg) {
	w.MOVQ(channels.Field("source").Offset(8*lane), r)
	w.ADDQ(g.source, r)
}

func (g gatherer) store(v x86.Reg, column int) { w.VMOVDQU(v, x86.At(g.target, column*w.Bytes)) }

func (g gatherer) floats() {
	g.channel(0, neighbours.First)
	for i := range x86.Side {
		w.VMOVDQU(w.Line(neighbours, i), y[i])
		g.store(y[i], i)
	}
}

func (g gatherer) repeatedFloats() {
	g.channel(0, neighbours.First)
	w.VMOVDQU(channels.Field("shuffle"), g.shuffle)
	for i := range x86.Side {
		w.VPERMD(w.Line(neighbours, i), g.shuffle, y[i])
		g.store(y[i], i)
	}
}

func (g gatherer) planarFloats() {
	transpose(func(lane int) x86.Mem {
		w.MOVQ(channels.Field("source").Offset(8*lane), g.scratch)
		return x86.Indexed(g.source, g.scratch, 1)
	})
	for i := range x86.Side {
		g.store(y[i], i)
	}
}

// pair widens the eight codes at each of two addresses to eight pairs.
func (g gatherer) pair(upper, lower x86.Mem, v x86.Reg) {
	w.VPBROADCASTQ(upper, v)
	w.VPBROADCASTQ(lower, y[8])
	w.VPBLENDD(x86.Imm(0xcc), y[8], v, v)
	w.VPSHUFB(g.shuffle, v, v)
	w.VPXOR(g.flip, v, v)
}

func (g gatherer) codes() {
	w.VPOR(channels.Field("shuffle"), g.drop, g.shuffle)
	g.channel(0, neighbours.First)
	w.MOVQ(args.Field("lower"), g.lower)
	for i := range x86.Side {
		g.pair(x86.At(neighbours.First, 0), x86.Indexed(neighbours.First, g.lower, 1), y[i])
		g.store(y[i], i)
		w.ADDQ(neighbours.Step, neighbours.First)
	}
}

func (g gatherer) planarCodes() {
	w.VPOR(channels.Field("shuffle"), g.drop, g.shuffle)
	w.MOVQ(args.Field("lower"), g.lower)
	for lane := range x86.Side {
		g.channel(lane, g.scratch)
		g.pair(x86.At(g.scratch, 0), x86.Indexed(g.scratch, g.lower, 1), y[lane])
	}
	transposeHalves()
	for i := range 4 {
		w.VINSERTI128(x86.Imm(1), y[4+i].AsX(), y[i], y[8])
		w.VPERM2I128(x86.Imm(0x31), y[4+i], y[i], y[9])
		g.store(y[8], i)
		g.store(y[9], 4+i)
	}
}
