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
	begin("sweep", "sweep")
	op("MOVD %s, %s", pixel, inputStep)
	load(columnsLeft, "columns")
	load(outputColumn, "output")
	load(inputColumn, "input")
	load(windowStart, "left")
	op("NEG %s, %[1]s", windowStart)
	op("MADD %s, %s, %s, %[2]s", pixel, inputColumn, windowStart)
	c.eachSlide(c.sweepRow)
	op("RET")
}

// sweepRow takes, again and again, the widest strip that lies within the input,
// or else one column at a border.
func (c *convolver) sweepRow() {
	next, border := newLabel("next"), newLabel("border")
	emit := func(columns int, row func()) {
		c.strip(columns, func() { c.sumRows(row) })
		op("ADD $%d, %s", columns*c.stride, windowStart)
		op("SUBS $%d, %s", columns, columnsLeft)
		op("BGT %s", next)
	}
	mark(next)
	load(room, "width")
	op("SUB %s, %s", windowStart, room)
	op("TBNZ $63, %s, %s", windowStart, border)
	for _, columns := range strips {
		op("CMP $%d, %s", columns, columnsLeft)
		op("CCMP GE, %s, $%d, $8 // fewer columns leave \"less\"", room, (columns-1)*c.stride+c.run)
		unless("BLT", func() {
			emit(columns, func() { c.accumulate(columns, c.slide) })
			op("RET")
		})
	}
	mark(border)
	op("NEGS %s, %s", windowStart, firstTap)
	op("CSEL LT, ZR, %s, %[1]s", firstTap)
	op("MOVD $%d, %s", c.run, tapCount)
	op("CMP %s, %s", tapCount, room)
	op("CSEL LT, %s, %s, %[2]s", room, tapCount)
	op("SUB %s, %s", firstTap, tapCount)
	emit(1, func() {
		op("ADD %s<<%d, %s", firstTap, cellShift, weights)
		op("MADD %s, %s, %s, %[2]s", pixel, inputAt, firstTap)
		op("MOVD %s, %s", tapCount, tapsLeft)
		repeat("tap", tapsLeft, func() { c.accumulate(1, singleTap) })
	})
}

// sumRows runs a body for each row of a block's taps, with weights and inputAt at its start.
func (c *convolver) sumRows(row func()) {
	op("SUB $%d, %s, %s", cellSize, weights, nextBlockWeights)
	advance(nextBlockWeights, "blockWeights", cellShift)
	op("MOVD %s, %s", weights, rowWeights)
	advance(rowWeights, "skipped", cellShift)
	op("MOVD (%s), %s", targets, rowAt)
	op("ADD %s, %s", inputColumn, rowAt)
	load(runsLeft, "tapRows")
	repeat("row", runsLeft, func() {
		op("MOVD %s, %s", rowWeights, weights)
		op("MOVD %s, %s", rowAt, inputAt)
		row()
		op("ADD $%d, %s", c.run*cellSize, rowWeights)
		advance(rowAt, "inputRow", 0)
	})
	op("MOVD %s, %s", nextBlockWeights, weights)
}
