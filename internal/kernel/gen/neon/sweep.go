package main

// In sweep, the next window begins at input column windowStart, which may lie
// in the padding, and room columns remain from there. At a border, the taps
// that touch the input are tapCount from firstTap on.
const (
	windowStart, room                   = "R14", "R15"
	firstTap, tapCount, tapsLeft        = "R16", "R19", "R20"
	rowWeights, nextBlockWeights, rowAt = "R21", "R22", "R23"
)

func (c *convolver) sweep() {
	c.begin("sweep")
	c.op("MOVD %s, %s", pixel, inputStep)
	c.load(columnsLeft, "columns")
	c.load(outputColumn, "output")
	c.load(inputColumn, "input")
	c.load(windowStart, "left")
	c.op("NEG %s, %[1]s", windowStart)
	c.op("MADD %s, %s, %s, %[2]s", pixel, inputColumn, windowStart)
	c.eachSlide(c.sweepRow)
	c.op("RET")
}

// sweepRow takes, again and again, the widest strip that lies within the input,
// or else one column at a border.
func (c *convolver) sweepRow() {
	next, border := c.newLabel("next"), c.newLabel("border")
	emit := func(columns int, row func()) {
		c.strip(columns, func() { c.sumRows(row) })
		c.op("ADD $%d, %s", columns*c.stride, windowStart)
		c.op("SUBS $%d, %s", columns, columnsLeft)
		c.op("BGT %s", next)
	}
	c.mark(next)
	c.load(room, "width")
	c.op("SUB %s, %s", windowStart, room)
	c.op("TBNZ $63, %s, %s", windowStart, border)
	for _, columns := range strips {
		c.op("CMP $%d, %s", columns, columnsLeft)
		c.op("CCMP GE, %s, $%d, $8 // fewer columns leave \"less\"", room, (columns-1)*c.stride+c.run)
		c.unless("BLT", func() {
			emit(columns, func() { c.accumulate(columns, c.slide) })
			c.op("RET")
		})
	}
	c.mark(border)
	c.op("NEGS %s, %s", windowStart, firstTap)
	c.op("CSEL LT, ZR, %s, %[1]s", firstTap)
	c.op("MOVD $%d, %s", c.run, tapCount)
	c.op("CMP %s, %s", tapCount, room)
	c.op("CSEL LT, %s, %s, %[2]s", room, tapCount)
	c.op("SUB %s, %s", firstTap, tapCount)
	emit(1, func() {
		c.op("ADD %s<<%d, %s", firstTap, cellShift, weights)
		c.op("MADD %s, %s, %s, %[2]s", pixel, inputAt, firstTap)
		c.op("MOVD %s, %s", tapCount, tapsLeft)
		c.repeat("tap", tapsLeft, func() { c.accumulate(1, singleTap) })
	})
}

// sumRows runs a body for each row of a block's taps, with weights and inputAt at its start.
func (c *convolver) sumRows(row func()) {
	c.op("SUB $%d, %s, %s", cellSize, weights, nextBlockWeights)
	c.advance(nextBlockWeights, "blockWeights", cellShift)
	c.op("MOVD %s, %s", weights, rowWeights)
	c.advance(rowWeights, "skipped", cellShift)
	c.op("MOVD (%s), %s", targets, rowAt)
	c.op("ADD %s, %s", inputColumn, rowAt)
	c.load(runsLeft, "tapRows")
	c.repeat("row", runsLeft, func() {
		c.op("MOVD %s, %s", rowWeights, weights)
		c.op("MOVD %s, %s", rowAt, inputAt)
		row()
		c.op("ADD $%d, %s", c.run*cellSize, rowWeights)
		c.advance(rowAt, "inputRow", 0)
	})
	c.op("MOVD %s, %s", nextBlockWeights, weights)
}
