package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// gatherer emits gatherAVX2, which moves eight columns of a block at a time.
type gatherer struct {
	*asm
	source, target, block, lower, scratch reg.Register
	pixels                                stepper
	shuffle, drop, flip                   reg.VecPhysical
}

func (a *asm) gather() {
	a.routine("gatherAVX2", "gathering")
	g := gatherer{
		asm: a, source: reg.RSI, target: reg.RDI, block: reg.RBX, lower: reg.RDX, scratch: reg.RCX,
		pixels:  stepper{first: reg.RCX, fifth: reg.R8, step: reg.R9, triple: reg.R10},
		shuffle: y[13], drop: y[14], flip: y[15],
	}
	rows, sourceRow, targetRow := a.AllocLocal(8), a.AllocLocal(8), a.AllocLocal(8)
	x, blocks, ringBlock := reg.R11, reg.R12, reg.R13
	a.MOVQ(a.field("rows"), g.scratch)
	a.MOVQ(g.scratch, rows)
	a.MOVQ(a.field("input"), g.scratch)
	a.ADDQ(a.field("source"), g.scratch)
	a.MOVQ(g.scratch, sourceRow)
	a.cells("target", g.scratch)
	a.ADDQ(a.field("ring"), g.scratch)
	a.MOVQ(g.scratch, targetRow)
	a.cells("ringBlock", ringBlock)
	a.MOVQ(a.field("pixel"), g.pixels.step)
	g.pixels.prepare(a)
	a.VPBROADCASTD(a.field("flip"), g.flip)
	// A shuffle index with its top bit set gives zero.
	a.VPBROADCASTD(a.field("drop"), g.drop)

	for form, v := range []struct {
		name string
		body func()
	}{
		{"gatherFloats", g.floats}, {"gatherRepeatedFloats", g.repeatedFloats}, {"gatherPlanarFloats", g.planarFloats},
		{"gatherCodes", g.codes}, {"gatherPlanarCodes", g.planarCodes},
	} {
		strip := func() {
			a.MOVQ(x, g.source)
			a.IMULQ(g.pixels.step, g.source)
			a.ADDQ(sourceRow, g.source)
			a.MOVQ(x, g.target)
			a.SHLQ(cellLog, g.target)
			a.ADDQ(targetRow, g.target)
			a.MOVQ(a.field("blocks"), g.block)
			a.MOVQ(a.length("blocks"), blocks)
			a.repeat("block", blocks, func() {
				v.body()
				a.next(g.block, "block")
				a.ADDQ(ringBlock, g.target)
			})
		}
		row := func() {
			a.strips(x, g.scratch, lanes, strip)
			a.MOVQ(a.field("sourceRow"), g.scratch)
			a.ADDQ(g.scratch, sourceRow)
			a.cells("ringRow", g.scratch)
			a.ADDQ(g.scratch, targetRow)
		}
		a.ifByte("form", form, func() { a.variant(v.name, func() { a.repeat("row", rows, row) }) })
	}
	a.RET()
}

// channel points r at a lane's channel.
func (g gatherer) channel(lane int, r reg.Register) {
	g.MOVQ(member(g.block, "block_source").Offset(8*lane), r)
	g.ADDQ(g.source, r)
}

func (g gatherer) store(v reg.Register, column int) { g.VMOVDQU(v, at(g.target, column*cellSize)) }

func (g gatherer) floats() {
	g.channel(0, g.pixels.first)
	for i := range lanes {
		g.VMOVDQU(g.pixels.at(g.asm, i), y[i])
		g.store(y[i], i)
	}
}

func (g gatherer) repeatedFloats() {
	g.channel(0, g.pixels.first)
	g.VMOVDQU(member(g.block, "block_shuffle"), g.shuffle)
	for i := range lanes {
		g.VPERMD(g.pixels.at(g.asm, i), g.shuffle, y[i])
		g.store(y[i], i)
	}
}

func (g gatherer) planarFloats() {
	g.transpose(func(lane int) operand.Mem {
		g.MOVQ(member(g.block, "block_source").Offset(8*lane), g.scratch)
		return indexed(g.source, g.scratch, 1)
	})
	for i := range lanes {
		g.store(y[i], i)
	}
}

// pair widens the eight codes at each of two addresses to eight pairs.
func (g gatherer) pair(upper, lower operand.Mem, v reg.Register) {
	g.VPBROADCASTQ(upper, v)
	g.VPBROADCASTQ(lower, y[8])
	g.VPBLENDD(operand.U8(0xcc), y[8], v, v)
	g.VPSHUFB(g.shuffle, v, v)
	g.VPXOR(g.flip, v, v)
}

func (g gatherer) codes() {
	g.VPOR(member(g.block, "block_shuffle"), g.drop, g.shuffle)
	g.channel(0, g.pixels.first)
	g.MOVQ(g.field("lower"), g.lower)
	for i := range lanes {
		g.pair(at(g.pixels.first, 0), indexed(g.pixels.first, g.lower, 1), y[i])
		g.store(y[i], i)
		g.ADDQ(g.pixels.step, g.pixels.first)
	}
}

func (g gatherer) planarCodes() {
	g.VPOR(member(g.block, "block_shuffle"), g.drop, g.shuffle)
	g.MOVQ(g.field("lower"), g.lower)
	for lane := range lanes {
		g.channel(lane, g.scratch)
		g.pair(at(g.scratch, 0), indexed(g.scratch, g.lower, 1), y[lane])
	}
	g.transposeHalves(y[0:4], y[8:12])
	g.transposeHalves(y[4:8], y[8:12])
	for i := range 4 {
		g.VINSERTI128(operand.U8(1), y[4+i].AsX(), y[i], y[8])
		g.VPERM2I128(operand.U8(0x31), y[4+i], y[i], y[9])
		g.store(y[8], i)
		g.store(y[9], 4+i)
	}
}
