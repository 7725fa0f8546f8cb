package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/reg"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// convolver emits one form of convolve.
// The sums of a strip are w.V[:strip], and those of a second block follow.
type convolver struct {
	slide
	strip   int
	paired  bool
	doubled bool // a narrow strip takes two blocks

	rows, x, top, outputRow, inputStep, blockStep x86.Mem
}

// widest is the most columns in a strip.
const widest = 8

// slide is a run of neighbouring taps, and the stride at which it moves.
type slide struct{ run, stride int }

// slides is the package's list of that name.
var slides = []slide{{3, 1}, {3, 2}, {5, 1}, {5, 2}, {7, 1}, {7, 2}}

// singleTap serves any stride.
var singleTap = slide{run: 1}

func convolve() {
	routine("convolve", "convolution")
	c := convolver{rows: local(), x: local(), top: local(), outputRow: local(), inputStep: local(), blockStep: local()}
	keep(args.Field("rows"), c.rows)
	keep(args.Field("top"), c.top)
	keep(args.Field("output"), c.outputRow)
	cells("stride", spare)
	w.MOVQ(spare, c.inputStep)
	cells("ringBlock", spare)
	w.MOVQ(spare, c.blockStep)
	// Small fields are compared by their low byte.
	for paired, kind := range []string{"Floats", "Pairs"} {
		c.paired = paired == 1
		ifByte("paired", paired, func() {
			c.variants(kind, []int{widest - 1, widest}, append(slides, singleTap), c.rectangle)
		})
	}
	w.RET()
}

// variants emits body for each strip and slide, behind the tests that choose them. A single tap is chosen last.
func (c *convolver) variants(kind string, strips []int, slides []slide, body func()) {
	for _, c.strip = range strips {
		ifByte("strip", c.strip, func() {
			for _, c.slide = range slides {
				comment := fmt.Sprintf("%s: strips of %d, runs of %d, stride %d", kind, c.strip, c.run, c.stride)
				if c.run == 1 {
					variant(comment, body)
					continue
				}
				ifByte("run", c.run, func() { ifByte("stride", c.stride, func() { variant(comment, body) }) })
			}
		})
	}
}

func (c *convolver) startFromBias(sums []x86.Vec, weights x86.Reg) {
	w.VMOVUPS(x86.At(weights, 0), sums[0])
	for _, sum := range sums[1:] {
		w.VMOVAPS(sums[0], sum)
	}
	w.ADDQ(x86.Imm(w.Bytes), weights)
}

// store writes a strip at output plus the target to which block points, and moves block on.
func (c *convolver) store(block x86.Reg, output x86.Op) {
	ifByte("rectify", 1, c.rectify)
	w.MOVQ(x86.At(block, 0), neighbours.First)
	w.ADDQ(output, neighbours.First)
	for i := range c.strip {
		target := w.Line(neighbours, i)
		for b := range c.blocks() {
			w.VMOVUPS(w.V[b*c.strip+i], target.Offset(b*w.Bytes))
		}
	}
	w.ADDQ(x86.Imm(8*c.blocks()), block)
}

// blocks returns the number of blocks that are computed at once.
func (c *convolver) blocks() int {
	if c.doubled && c.strip < widest-1 {
		return 2
	}
	return 1
}

// wrap brings an index of less than twice the ring's length back into it.
func (c *convolver) wrap(index x86.Reg) {
	w.MOVQ(index, spare)
	w.SUBQ(args.Len("ring"), spare)
	w.CMOVQGE(spare, index)
}

func (c *convolver) rectangle() {
	column, output, block := reg.RBX, reg.RDI, reg.RDX
	w.Repeat("row", c.rows, func() {
		strips(c.x, spare, c.strip, func() {
			w.MOVQ(c.x, column)
			w.MOVQ(column, output)
			w.IMULQ(c.inputStep, column)
			w.ADDQ(args.Field("ring"), column)
			w.IMULQ(args.Field("pixel"), output)
			w.ADDQ(c.outputRow, output)
			w.MOVQ(args.Field("weights"), weightPointer)
			w.MOVQ(args.Field("targets"), block)
			w.MOVQ(args.Len("targets"), reg.R13)
			w.Repeat("block", reg.R13, func() {
				c.sum(column)
				spaceNeighbours(args.Field("pixel"))
				c.store(block, output)
				w.ADDQ(c.blockStep, column)
			})
		})
		w.MOVQ(args.Field("outputRow"), spare)
		w.ADDQ(spare, c.outputRow)
		w.MOVQ(c.top, inputPointer)
		w.ADDQ(args.Field("ringStep"), inputPointer)
		c.wrap(inputPointer)
		w.MOVQ(inputPointer, c.top)
	})
}

// sum computes a strip of one block, whose first window starts at column in ring row 0.
func (c *convolver) sum(column x86.Reg) {
	run, runs := reg.R11, reg.R12
	c.startFromBias(w.V[:c.strip], weightPointer)
	if c.run == 1 {
		spaceNeighbours(c.inputStep)
	}
	w.MOVQ(args.Field("runs"), run)
	w.MOVQ(args.Len("runs"), runs)
	w.Repeat("run", runs, func() {
		w.MOVQ(x86.At(run, 0), inputPointer)
		w.ADDQ(c.top, inputPointer)
		c.wrap(inputPointer)
		w.SHLQ(x86.Imm(w.Log), inputPointer)
		w.ADDQ(column, inputPointer)
		if c.run == 1 {
			w.VMOVUPS(x86.At(weightPointer, 0), w.V[widest])
			for i := range c.strip {
				c.multiplyAdd(w.Line(neighbours, i), w.V[widest], w.V[i])
			}
		} else {
			c.addRun(w.V[:c.strip], w.V[c.strip:], weightPointer, func(column int, use func(x86.Mem)) {
				use(x86.At(inputPointer, column*w.Bytes))
			})
		}
		w.ADDQ(x86.Imm(c.run*w.Bytes), weightPointer)
		w.ADDQ(x86.Imm(8), run)
	})
}

// inputs returns the number of columns, or for a stencil of rows, under a strip.
func (c *convolver) inputs() int { return (c.strip-1)*c.stride + c.run }

// visitor supplies the address of an input column.
type visitor func(column int, use func(x86.Mem))

// addRun loads each input once, and adds it to every sum whose run of taps covers it.
func (c *convolver) addRun(sums, free []x86.Vec, taps x86.Reg, visit visitor) {
	input, free := fromEnd(0), free[:len(free)-1]
	if c.paired { // multiplyAdd takes another
		free = free[:len(free)-1]
	}
	weights := make([]x86.Op, c.run)
	for q := range weights {
		weights[q] = x86.At(taps, q*w.Bytes)
		if q < len(free) {
			w.VMOVUPS(weights[q], free[q])
			weights[q] = free[q]
		}
	}
	for column := range c.inputs() {
		visit(column, func(address x86.Mem) {
			w.VMOVUPS(address, input)
			for i := range c.strip {
				if q := column - i*c.stride; q >= 0 && q < c.run {
					c.multiplyAdd(weights[q], input, sums[i])
				}
			}
		})
	}
}

func (c *convolver) multiplyAdd(a x86.Op, b, sum x86.Reg) {
	if !c.paired {
		w.VFMADD231PS(a, b, sum)
		return
	}
	w.VPMADDWD(a, b, fromEnd(1))
	w.VPADDD(fromEnd(1), sum, sum)
}

func (c *convolver) rectify() {
	zero, ceiling := fromEnd(1), fromEnd(0)
	w.VPXOR(zero, zero, zero)
	if c.paired {
		for _, sum := range w.V[:c.strip] {
			w.VPMAXSD(sum, zero, sum)
		}
		return
	}
	w.VBROADCASTSS(args.Field("ceiling"), ceiling)
	for _, sum := range w.V[:c.blocks()*c.strip] {
		w.Clamp(sum, zero, ceiling, sum)
	}
}
