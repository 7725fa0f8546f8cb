package main

// convolver emits convolveNEON and sweepNEON. The cells of a run's weights
// begin at V0, those of a strip's sums at V16, and an input lies between them.
type convolver struct {
	paired bool
	slide
}

// slide is a run of neighbouring taps at a stride.
type slide struct{ run, stride int }

var (
	// slides is package depthwise's list of that name.
	slides = []slide{{3, 1}, {3, 2}, {5, 1}, {5, 2}, {7, 1}, {7, 2}}
	// singleTap serves any stride, which then goes into inputStep.
	singleTap = slide{1, 1}
	// strips are the numbers of columns that are summed at once.
	strips = []int{8, 4, 2, 1}
)

const (
	inputCell, sumCells = 14, 16

	columnsLeft, inputColumn, outputColumn = "R4", "R5", "R6"
	weights, targets, inputAt, inputStep   = "R7", "R8", "R9", "R10"
	runAt, runsLeft, blockAt               = "R11", "R12", "R13"
)

// eachSlide emits a variant of the routine for every slide.
func (c *convolver) eachSlide(body func()) {
	for _, c.slide = range slides {
		when("run", c.run, func() { variant("stride", c.stride, body) })
	}
}

// loadCell loads inputs or weights. Pairs are split into the upper row's eight
// values and the lower row's.
func (c *convolver) loadCell(v int, address string) {
	if c.paired {
		op("VLD2.P %s, %s", address, list(v, 2, "H8"))
	} else {
		op("VLD1.P %s, %s", address, list(v, 2, "S4"))
	}
}

// accumulate adds a run of taps to the sums of a strip, loading each input once.
func (c *convolver) accumulate(strip int, s slide) {
	for q := range s.run {
		c.loadCell(2*q, "32("+weights+")")
	}
	for x := range (strip-1)*s.stride + s.run {
		c.loadCell(inputCell, "("+inputAt+")("+inputStep+")")
		for part := range 2 {
			for i := range strip {
				q, sum := x-i*s.stride, sumCells+2*i
				switch {
				case q < 0 || q >= s.run:
				case c.paired:
					word("smlal v%d.4s, v%d.4h, v%d.4h", sum, inputCell+part, 2*q+part)
					word("smlal2 v%d.4s, v%d.8h, v%d.8h", sum+1, inputCell+part, 2*q+part)
				default:
					lanewise("fmla", sum+part, inputCell+part, 2*q+part)
				}
			}
		}
	}
}

// strip computes some columns of every block, and moves on to the next columns.
// sum finds the weights just past a block's bias, and leaves them at the next block.
func (c *convolver) strip(columns int, sum func()) {
	load(weights, "weights")
	load(targets, "targets")
	load(blocksLeft, "targets+8")
	repeat("block", blocksLeft, func() {
		op("VLD1.P %d(%s), %s", cellSize, weights, list(sumCells, 2, "S4"))
		for i := 2; i < 2*columns; i++ {
			move(sumCells+i, sumCells+i%2)
		}
		sum()
		when("rectify", 1, func() { c.rectify(columns) })
		op("MOVD.P 8(%s), %s", targets, scratch)
		op("ADD %s, %s", outputColumn, scratch)
		for i := range columns {
			op("VST1.P %s, (%s)(%s)", list(sumCells+2*i, 2, "S4"), scratch, pixel)
		}
	})
	skip(outputColumn, columns, pixel)
	skip(inputColumn, columns*c.stride, inputStep)
}

// skip adds a multiple of one register to another.
func skip(register string, count int, step string) {
	op("MOVD $%d, %s", count, scratch)
	op("MADD %s, %s, %s, %[2]s", step, register, scratch)
}

func (c *convolver) rectify(columns int) {
	const zero, ceiling = 0, 1
	op("VMOVI $0, V%d.B16", zero)
	if !c.paired {
		broadcast(ceiling, "S4", "ceiling")
	}
	for sum := sumCells; sum < sumCells+2*columns; sum++ {
		if c.paired {
			lanewise("smax", sum, sum, zero)
		} else {
			clamp(sum, sum, zero, ceiling)
		}
	}
}

// These registers follow convolve's row through the ring and the output.
const ringTop, ringLength, outputRow = "R14", "R15", "R16"

func (c *convolver) convolve() {
	begin("convolve", "convolution")
	load(rowsLeft, "rows")
	load(ringTop, "top")
	load(ringLength, "ring+8")
	load(outputRow, "output")
	op("MOVD $%d, %s", cellSize, inputStep)
	for paired := range 2 {
		c.paired = paired == 1
		when("paired", paired, func() {
			c.eachSlide(c.rectangle)
			c.slide = singleTap
			load(inputStep, "stride")
			op("LSL $%d, %s", cellShift, inputStep)
			c.rectangle()
			op("RET")
		})
	}
	op("RET")
}

// wrap brings an index of less than twice the ring's length back into it.
func wrap(index string) {
	op("SUBS %s, %s, %s", ringLength, index, scratch)
	op("CSEL GE, %s, %s, %[2]s", scratch, index)
}

func (c *convolver) rectangle() {
	repeat("row", rowsLeft, func() {
		load(columnsLeft, "columns")
		load(inputColumn, "ring")
		op("MOVD %s, %s", outputRow, outputColumn)
		for _, columns := range strips {
			consume(columnsLeft, columns, func() {
				op("MOVD %s, %s", inputColumn, blockAt)
				c.strip(columns, func() { c.sumRuns(columns) })
			})
		}
		advance(outputRow, "outputRow", 0)
		advance(ringTop, "ringStep", 0)
		wrap(ringTop)
	})
}

func (c *convolver) sumRuns(columns int) {
	load(runAt, "runs")
	load(runsLeft, "runs+8")
	repeat("run", runsLeft, func() {
		op("MOVD.P 8(%s), %s", runAt, inputAt)
		op("ADD %s, %s", ringTop, inputAt)
		wrap(inputAt)
		op("ADD %s<<%d, %s, %[1]s", inputAt, cellShift, blockAt)
		c.accumulate(columns, c.slide)
	})
	advance(blockAt, "ringBlock", cellShift)
}
