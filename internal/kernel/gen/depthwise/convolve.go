package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// convolver emits one form of convolveAVX2. The sums of a strip are y[:strip], and those of a second block follow.
type convolver struct {
	*asm
	paired, twoBlocks  bool
	strip, run, stride int

	rows, x, top, outputRow, inputStep, blockStep operand.Mem
}

var (
	weightPointer = reg.RSI
	inputPointer  = reg.RCX
	spare         = reg.R8
	// neighbours addresses the inputs of a strip under one tap, and later its outputs.
	neighbours = stepper{first: inputPointer, fifth: spare, step: reg.R9, triple: reg.R10}
)

// slides is the package's list of that name, and then the run of one tap.
var slides = []struct{ run, stride int }{{3, 1}, {3, 2}, {5, 1}, {7, 1}, {1, 0}}

func (a *asm) convolve() {
	a.routine("convolveAVX2", "convolution")
	c := convolver{
		asm: a, rows: a.AllocLocal(8), x: a.AllocLocal(8), top: a.AllocLocal(8),
		outputRow: a.AllocLocal(8), inputStep: a.AllocLocal(8), blockStep: a.AllocLocal(8),
	}
	a.MOVQ(a.field("rows"), spare)
	a.MOVQ(spare, c.rows)
	a.MOVQ(a.field("top"), spare)
	a.MOVQ(spare, c.top)
	a.MOVQ(a.field("output"), spare)
	a.MOVQ(spare, c.outputRow)
	a.cells("stride", spare)
	a.MOVQ(spare, c.inputStep)
	a.cells("ringBlock", spare)
	a.MOVQ(spare, c.blockStep)
	// Small fields are compared by their low byte.
	for paired, kind := range []string{"Floats", "Pairs"} {
		a.ifByte("paired", paired, func() {
			for _, strip := range []int{lanes - 1, lanes} {
				a.ifByte("strip", strip, func() {
					for _, s := range slides {
						c.paired, c.strip, c.run, c.stride = paired == 1, strip, s.run, s.stride
						c.form(kind)
					}
				})
			}
		})
	}
	a.RET()
}

func (c convolver) form(kind string) {
	comment := fmt.Sprintf("%s: strips of %d", kind, c.strip)
	if c.run == 1 {
		c.variant(comment+", single taps", c.rectangle)
		return
	}
	c.ifSlide(comment, c.rectangle)
}

// ifSlide emits the variant for the convolver's run and stride.
func (c convolver) ifSlide(comment string, body func()) {
	c.ifByte("run", c.run, func() {
		c.ifByte("stride", c.stride, func() { c.variant(fmt.Sprint(comment, ", runs of ", c.run, ", stride ", c.stride), body) })
	})
}

func (c convolver) startFromBias(sums []reg.VecPhysical, weights reg.Register) {
	c.VMOVUPS(at(weights, 0), sums[0])
	for _, sum := range sums[1:] {
		c.VMOVAPS(sums[0], sum)
	}
	c.ADDQ(operand.U8(cellSize), weights)
}

// store writes a strip at output plus the target to which block points, and moves block on.
func (c convolver) store(block reg.Register, output operand.Op) {
	c.ifByte("rectify", 1, c.rectify)
	c.MOVQ(at(block, 0), neighbours.first)
	c.ADDQ(output, neighbours.first)
	for i := range c.strip {
		target := neighbours.at(c.asm, i)
		for b := range c.blocks() {
			c.VMOVUPS(y[b*c.strip+i], target.Offset(b*cellSize))
		}
	}
	c.ADDQ(operand.U8(8*c.blocks()), block)
}

// blocks returns the number of blocks that are computed at once.
func (c convolver) blocks() int {
	if c.twoBlocks {
		return 2
	}
	return 1
}

// wrap brings an index of less than twice the ring's length back into it.
func (c convolver) wrap(index reg.Register) {
	c.MOVQ(index, spare)
	c.SUBQ(c.length("ring"), spare)
	c.CMOVQGE(spare, index)
}

func (c convolver) rectangle() {
	column, output, block := reg.RBX, reg.RDI, reg.RDX
	c.repeat("row", c.rows, func() {
		c.strips(c.x, spare, c.strip, func() {
			c.MOVQ(c.x, column)
			c.MOVQ(column, output)
			c.IMULQ(c.inputStep, column)
			c.ADDQ(c.field("ring"), column)
			c.IMULQ(c.field("pixel"), output)
			c.ADDQ(c.outputRow, output)
			c.MOVQ(c.field("weights"), weightPointer)
			c.MOVQ(c.field("targets"), block)
			c.MOVQ(c.length("targets"), reg.R13)
			c.repeat("block", reg.R13, func() {
				c.sum(column)
				c.MOVQ(c.field("pixel"), neighbours.step)
				neighbours.prepare(c.asm)
				c.store(block, output)
				c.ADDQ(c.blockStep, column)
			})
		})
		c.MOVQ(c.field("outputRow"), spare)
		c.ADDQ(spare, c.outputRow)
		c.MOVQ(c.top, inputPointer)
		c.ADDQ(c.field("ringStep"), inputPointer)
		c.wrap(inputPointer)
		c.MOVQ(inputPointer, c.top)
	})
}

// sum computes a strip of one block, whose first window starts at column in ring row 0.
func (c convolver) sum(column reg.Register) {
	run, runs := reg.R11, reg.R12
	c.startFromBias(y[:c.strip], weightPointer)
	if c.run == 1 {
		c.MOVQ(c.inputStep, neighbours.step)
		neighbours.prepare(c.asm)
	}
	c.MOVQ(c.field("runs"), run)
	c.MOVQ(c.length("runs"), runs)
	c.repeat("run", runs, func() {
		c.MOVQ(at(run, 0), inputPointer)
		c.ADDQ(c.top, inputPointer)
		c.wrap(inputPointer)
		c.SHLQ(cellLog, inputPointer)
		c.ADDQ(column, inputPointer)
		if c.run == 1 {
			c.VMOVUPS(at(weightPointer, 0), y[lanes])
			for i := range c.strip {
				c.multiplyAdd(neighbours.at(c.asm, i), y[lanes], y[i])
			}
		} else {
			c.slide(y[:c.strip], y[c.strip:15], weightPointer, func(column int, use func(operand.Mem)) { use(at(inputPointer, column*cellSize)) })
		}
		c.ADDQ(operand.U32(c.run*cellSize), weightPointer)
		c.ADDQ(operand.U8(8), run)
	})
}

// slide loads each input once, and adds it to every sum whose run of taps covers it.
// visit supplies the address of each input column.
func (c convolver) slide(sums, free []reg.VecPhysical, taps reg.Register, visit func(column int, use func(operand.Mem))) {
	input := y[15]
	if c.paired {
		free = free[:len(free)-1]
	}
	weights := make([]operand.Op, c.run)
	for q := range weights {
		weights[q] = at(taps, q*cellSize)
		if q < len(free) {
			c.VMOVUPS(weights[q], free[q])
			weights[q] = free[q]
		}
	}
	for column := range (c.strip-1)*c.stride + c.run {
		visit(column, func(address operand.Mem) {
			c.VMOVUPS(address, input)
			for i := range c.strip {
				if q := column - i*c.stride; q >= 0 && q < c.run {
					c.multiplyAdd(weights[q], input, sums[i])
				}
			}
		})
	}
}

func (c convolver) multiplyAdd(a operand.Op, b, sum reg.Register) {
	if !c.paired {
		c.VFMADD231PS(a, b, sum)
		return
	}
	c.VPMADDWD(a, b, y[14])
	c.VPADDD(y[14], sum, sum)
}

func (c convolver) rectify() {
	zero, ceiling := y[14], y[15]
	c.VPXOR(zero, zero, zero)
	if c.paired {
		for _, sum := range y[:c.strip] {
			c.VPMAXSD(sum, zero, sum)
		}
		return
	}
	c.VBROADCASTSS(c.field("ceiling"), ceiling)
	for _, sum := range y[:c.blocks()*c.strip] {
		// Given a NaN, these return the operand that Go writes first.
		c.VMAXPS(sum, zero, sum)
		c.VMINPS(sum, ceiling, sum)
	}
}
