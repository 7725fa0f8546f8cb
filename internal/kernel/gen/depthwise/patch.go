package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// arithmetic is how a patch sums. The package's type of that name describes the values.
type arithmetic string

const (
	floats  arithmetic = "Floats"
	widened arithmetic = "Widened"
	quads   arithmetic = "Quads"
)

// patcher emits one routine that does the work of a patching. The vectors hold
//
//	| sums of row 0 | sums of row 1 | … | inputs of one row | a weight |
type patcher struct {
	arithmetic
	rows, columns int
	slides        []slide
	slide         // in progress

	// These are where the strip starts in each tensor, and what the block has in the argument's slices.
	stripInput, stripOutput, stripColumns  x86.Mem
	blockChannel, blockWeights, blockScale x86.Mem
	// rare is code that follows the routine, out of the way of the usual path.
	rare []func()
}

// The general registers of a patcher.
var (
	// pixels[n] is the distance of n pixels.
	pixels                  = map[int]x86.Reg{1: reg.R8, 3: reg.R9, 5: reg.R10, 7: reg.R11}
	rowStart, rowMiddle     = reg.RSI, reg.RDI
	tapRow, schedule        = reg.RDX, reg.RCX
	stripBits               = reg.EBX
	course                  = x86.Struct{Base: reg.R12, Type: "course"}
	inputAhead, outputAhead = reg.R13, reg.R14
	temporary               = reg.R15
)

// The flags among a strip's bits, as the package declares them.
const (
	raggedBit = 24 + iota
	signedBit
	fetchBit
)

// scheduleBits is the bits that a course's schedule has for each input row.
const scheduleBits = 3

func patches() {
	arithmetics, sizes, unrolled := []arithmetic{floats, widened}, [][2]int{{1, 7}, {2, 4}}, slides[:4]
	if w.HasMasks() {
		arithmetics, sizes, unrolled = append(arithmetics, quads), [][2]int{{3, 7}, {2, 8}}, slides
	}
	for _, a := range arithmetics {
		for _, size := range sizes {
			p := patcher{arithmetic: a, rows: size[0], columns: size[1], slides: unrolled}
			p.emit()
		}
	}
}

func (p *patcher) sums(row int) []x86.Vec { return w.V[row*p.columns:][:p.columns] }

func (p *patcher) free() []x86.Vec { return w.V[p.rows*p.columns:] }

func (p *patcher) emit() {
	routine(fmt.Sprintf("patch%s%dx%d", p.arithmetic, p.rows, p.columns), "patching")
	p.stripInput, p.stripOutput, p.stripColumns = local(), local(), local()
	p.blockChannel, p.blockWeights, p.blockScale = local(), local(), local()
	w.MOVQ(args.Field("pixel"), pixels[1])
	for n := 3; n <= 7; n += 2 {
		w.LEAQ(x86.Indexed(pixels[n-2], pixels[1], 2), pixels[n])
	}
	if p.arithmetic == floats {
		p.eachStrip()
	} else {
		w.RoundingTowardZero(args.Field("form"), p.eachStrip)
	}
	w.Exit()
	for _, emit := range p.rare {
		emit()
	}
}

func (p *patcher) eachStrip() {
	stripAt, stripsLeft, coursesLeft := local(), local(), local()
	strip := x86.Struct{Base: rowStart, Type: "strip"}
	p.set(stripAt, args.Field("strips"))
	p.set(stripsLeft, args.Len("strips"))
	w.Repeat("strip", stripsLeft, func() {
		w.MOVQ(stripAt, strip.Base)
		p.set(p.stripInput, args.Field("input"), strip.Field("source"))
		p.set(p.stripOutput, args.Field("output"), strip.Field("target"))
		p.set(p.stripColumns, strip.Field("columns"))
		w.MOVL(strip.Field("bits"), stripBits)
		w.Next(strip)
		w.MOVQ(strip.Base, stripAt)
		w.MOVQ(args.Field("courses"), course.Base)
		p.set(coursesLeft, args.Len("courses"))
		w.Repeat("course", coursesLeft, func() {
			p.eachBlock()
			w.Next(course)
		})
	})
}

// eachBlock computes the patches where the course crosses the strip.
func (p *patcher) eachBlock() {
	blocksLeft := local()
	w.MOVQ(args.Field("inputAhead"), inputAhead)
	w.MOVQ(args.Field("outputAhead"), outputAhead)
	p.set(blocksLeft, args.Len("channels"))
	p.set(p.blockChannel, args.Field("channels"))
	p.set(p.blockWeights, args.Field("weights"))
	if p.arithmetic != floats {
		p.set(p.blockScale, args.Field("scales"))
	}
	w.Repeat("block", blocksLeft, func() {
		p.sum()
		p.store()
		w.ADDQ(x86.Imm(8), p.blockChannel)
		p.set(p.blockWeights, p.blockWeights, args.Field("blockWeights"))
		if p.arithmetic != floats {
			scale := scaleAt(temporary)
			w.MOVQ(p.blockScale, scale.Base)
			w.Next(scale)
			w.MOVQ(scale.Base, p.blockScale)
		}
	})
}

// blockBytes returns what a block takes of a pixel.
func (p *patcher) blockBytes() int {
	if p.arithmetic == floats {
		return w.Bytes
	}
	return w.Lanes
}

// startRow points rowStart at the patch's first row in one of the tensors.
func (p *patcher) startRow(stripStart, courseStart x86.Mem) {
	w.MOVQ(p.blockChannel, rowStart)
	w.MOVQ(x86.At(rowStart, 0), rowStart)
	w.ADDQ(stripStart, rowStart)
	w.ADDQ(courseStart, rowStart)
}

// set stores the sum of some terms.
func (p *patcher) set(to, first x86.Mem, others ...x86.Mem) {
	w.MOVQ(first, temporary)
	for _, term := range others {
		w.ADDQ(term, temporary)
	}
	w.MOVQ(temporary, to)
}

func testBit(bit int) { w.TESTL(operand.U32(1<<bit), stripBits) }

// ifFlag emits two bodies, of which the first runs if the strip has a flag. That one is put out of the way.
func (p *patcher) ifFlag(bit int, flagged, usual func()) {
	there, back, s := w.NewLabel("flagged"), w.NewLabel("resume"), p.slide
	testBit(bit)
	w.JNZ(there)
	usual()
	w.Mark(back)
	p.rare = append(p.rare, func() {
		p.slide = s
		w.Mark(there)
		flagged()
		w.JMP(back)
	})
}

// byRaggedness emits body twice: for the usual strips, and for ragged ones.
func (p *patcher) byRaggedness(body func(ragged bool)) {
	p.ifFlag(raggedBit, func() { body(true) }, func() { body(false) })
}

// pixelAt addresses a column of the row at rowStart. From column 8 on it needs rowMiddle, which is that column.
func pixelAt(column int) x86.Mem {
	base := x86.Reg(rowStart)
	switch {
	case column > 16:
		w.LEAQ(x86.Indexed(rowMiddle, pixels[1], 8), temporary)
		base, column = temporary, column-16
	case column > 8:
		base, column = rowMiddle, column-8
	case column == 0:
		return x86.At(base, 0)
	}
	scale := column & -column
	return x86.Indexed(base, pixels[column/scale], scale)
}

// sum leaves the sums of a patch in their vectors.
func (p *patcher) sum() {
	w.MOVQ(p.blockWeights, tapRow)
	for row := range p.rows {
		bias := x86.At(tapRow, 0)
		if p.arithmetic != floats {
			w.MOVQ(course.Field("biases").Offset(8*row), temporary)
			bias = x86.Indexed(tapRow, temporary, 1)
		}
		sums := p.sums(row)
		w.VMOVUPS(bias, sums[0])
		for _, sum := range sums[1:] {
			w.VMOVAPS(sums[0], sum)
		}
	}
	w.ADDQ(course.Field("taps"), tapRow)
	p.startRow(p.stripInput, course.Field("source"))
	w.MOVQ(course.Field("schedule"), schedule)

	done := w.NewLabel("summed")
	w.MOVBLZX(args.Field("slide"), reg.R15L)
	for i, s := range p.slides {
		p.slide = s
		w.CMPL(reg.R15L, x86.Imm(i))
		w.Unless(w.JNE, func() {
			w.Comment(fmt.Sprintf("Runs of %d, stride %d", p.run, p.stride))
			w.Loop("row", w.JNZ, p.addRow)
			p.passShare(inputAhead, p.columns*p.stride)
			w.JMP(done)
		})
	}
	w.Mark(done)
}

// addRow adds one row of the input to the sums of each output row that the schedule names.
func (p *patcher) addRow() {
	p.prefetch(inputAhead, p.columns*p.stride)
	w.LEAQ(x86.Indexed(rowStart, pixels[1], 8), rowMiddle)
	taps := p.run
	if p.arithmetic == quads {
		taps = len(p.quadEnds())
		p.addQuads()
	} else {
		p.addTaps()
	}
	w.ADDQ(args.Field("inputRow"), rowStart)
	w.ADDQ(x86.Imm(taps*w.Bytes), tapRow)
	w.SHRQ(x86.Imm(scheduleBits), schedule)
}

// prefetch asks for this block's share of a row of the next strip. The blocks share it
// out in the order of its addresses, which suits memory better than the order of its use.
func (p *patcher) prefetch(ahead x86.Reg, columns int) {
	p.ifFlag(fetchBit, func() {
		for offset := 0; offset < columns*p.blockBytes(); offset += x86.CacheLine {
			w.PREFETCHT1(x86.Indexed(rowStart, ahead, 1).Offset(offset))
		}
	}, func() {})
}

// passShare moves on to the next block's share. rowStart will move by one column's worth of it.
func (p *patcher) passShare(ahead x86.Reg, columns int) {
	w.ADDQ(x86.Imm((columns-1)*p.blockBytes()), ahead)
}

// multiply adds some of a row's taps to the sums. input returns what a tap of an output column multiplies.
func (p *patcher) multiply(taps []int, rowTaps int, input func(tap, column int) x86.Vec) {
	weight := fromEnd(0)
	for row := range p.rows {
		w.TESTB(x86.Imm(1<<row), reg.CL)
		w.Unless(w.JZ, func() {
			for _, tap := range taps {
				w.VMOVUPS(x86.At(tapRow, (tap-row*p.stride*rowTaps)*w.Bytes), weight)
				for column, sum := range p.sums(row) {
					if p.arithmetic == quads {
						w.VPDPBUSD(weight, input(tap, column), sum)
					} else {
						w.VFMADD231PS(weight, input(tap, column), sum)
					}
				}
			}
		})
	}
}
