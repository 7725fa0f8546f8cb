package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// pointerRegisters is how many elements of a scattered line get a register. The others wait on the stack.
const pointerRegisters = 7

// pass is the registers of a routine, which loops over the lines, and within each over strips of channels.
type pass struct {
	x86.Struct
	afterLine func()

	pointers     []x86.Op // to each element of the scattered line
	channel      x86.Reg  // the first of the strip
	mask         x86.Reg  // its lanes, if the width has masks
	packed, step x86.Reg  // the next element of the packed line, and the bytes to the one after
	packedUsed   bool
}

func newPass(name, doc string) *pass {
	w.Routine(name, "func(p *pass)", doc)
	return &pass{Struct: x86.Struct{Base: w.Arg("p"), Type: "pass"}, afterLine: func() {}}
}

func (p *pass) grid() x86.Struct { return x86.Struct{Base: w.Copy(p.Field("grid")), Type: "grid"} }

// eachStrip emits the loops around body and ends the routine, whose scattered lines have a length.
func (p *pass) eachStrip(length int, prefetch bool, body func()) {
	line, packedLine := w.GP64(), w.Copy(p.Field("packed"))
	w.XORQ(line, line)
	p.channel, p.packed, p.step = w.GP64(), w.GP64(), w.Copy(p.Field("step"))
	w.SHLQ(x86.Imm(2), p.step)
	w.Loop("line", w.JL, func() {
		p.findPointers(line, length)
		if prefetch {
			p.prefetch()
		}
		p.strips(func() {
			w.LEAQ(p.channelOf(packedLine), p.packed)
			body()
		})
		p.afterLine()
		w.LEAQ(x86.Indexed(packedLine, w.Copy(p.Field("pitch")), 4), packedLine)
		w.INCQ(line)
		w.CMPQ(line, p.Field("lines"))
	})
	w.Exit()
}

func (p *pass) findPointers(line x86.Reg, length int) {
	g := p.grid()
	across, scattered := g.Field("across"), w.Copy(p.Field("scattered"))
	across.Index, across.Scale = line, 8
	first := w.Copy(across)
	p.pointers = make([]x86.Op, length)
	for i := length - 1; i >= 0; i-- { // Those for the stack come first, while registers are free.
		pointer := w.Copy(g.Field("along").Offset(8 * i))
		w.ADDQ(first, pointer)
		w.LEAQ(x86.Indexed(scattered, pointer, 4), pointer)
		w.CMOVQMI(p.Field("spare"), pointer)
		p.pointers[i] = pointer
		if i >= pointerRegisters {
			p.pointers[i] = w.AllocLocal(8)
			w.MOVQ(pointer, p.pointers[i])
		}
	}
}

// prefetch asks for the scattered line that lies ahead.
func (p *pass) prefetch() {
	w.MOVQ(p.Field("ahead"), p.channel)
	w.TESTQ(p.channel, p.channel)
	w.Unless(w.JZ, func() {
		end := w.Copy(p.Field("channels"))
		w.ADDQ(p.channel, end)
		w.Loop("prefetch", w.JL, func() {
			for i := range p.pointers {
				w.PREFETCHT0(p.scattered(i))
			}
			w.ADDQ(x86.Imm(x86.CacheLine/4), p.channel)
			w.CMPQ(p.channel, end)
		})
	})
}

// strips covers the channels. Without masks, the last strip overlaps the one before.
func (p *pass) strips(body func()) {
	if !w.HasMasks() {
		w.StripsIn(p.channel, p.Field("channels"), p.packed, w.Lanes, body)
		return
	}
	w.XORQ(p.channel, p.channel)
	w.Loop("strip", w.JL, func() {
		left, lanes := w.Copy(p.Field("channels")), w.GP64()
		w.SUBQ(p.channel, left)
		w.MOVQ(operand.U32(1<<w.Lanes-1), lanes)
		w.BZHIQ(left, lanes, lanes)
		p.mask = w.K()
		w.KMOVW(lanes.As32(), p.mask)
		body()
		w.ADDQ(x86.Imm(w.Lanes), p.channel)
		w.CMPQ(p.channel, p.Field("channels"))
	})
}

// channelOf addresses the strip in an array of channels.
func (p *pass) channelOf(array x86.Reg) x86.Mem { return x86.Indexed(array, p.channel, 4) }

func (p *pass) scattered(i int) x86.Mem {
	if pointer, ok := p.pointers[i].(x86.Reg); ok {
		return p.channelOf(pointer)
	}
	return p.channelOf(w.Copy(p.pointers[i]))
}

// nextPacked addresses the elements of the packed line, one after the other.
func (p *pass) nextPacked() x86.Mem {
	if p.packedUsed {
		w.ADDQ(p.step, p.packed)
	}
	p.packedUsed = true
	return x86.At(p.packed, 0)
}

func (p *pass) loadPacked(length int) []x86.Vec {
	line := make([]x86.Vec, length)
	for i := range line {
		line[i] = p.load(p.nextPacked())
	}
	return line
}

func (p *pass) load(from x86.Mem) x86.Vec {
	x := w.Vec()
	p.move(from, x)
	return x
}

func (p *pass) store(x x86.Vec, to x86.Mem) { p.move(x, to) }

func (p *pass) move(from, to x86.Op) {
	if p.mask != nil {
		w.MoveMasked(from, p.mask, to)
	} else {
		w.VMOVUPS(from, to)
	}
}
