package main

// gatherer emits gatherNEON.
type gatherer struct{ structured }

const (
	shuffle, keptBits, flippedBits = 16, 18, 19 // vectors; shuffle is a cell
	lowerRow, lowerAt              = "R12", "R13"
)

func (g gatherer) generate() {
	g.begin("gather")
	g.load(tensorRow, "input")
	g.advance(tensorRow, "source", 0)
	g.load(cellRow, "ring")
	g.advance(cellRow, "target", cellShift)
	g.load(lowerRow, "lower")
	g.op("MOVWU %s, %s", g.field("drop"), scratch)
	g.op("MVNW %s, %[1]s", scratch)
	g.op("VDUP %s, V%d.S4", scratch, keptBits)
	g.broadcast(flippedBits, "S4", "flip")
	form := func(name string, body func()) {
		g.variant("form", "const_"+name, func() { g.eachBlock("sourceRow", "ringRow", "ringBlock", func() {}, body) })
	}
	form("gatherFloats", g.floats)
	form("gatherRepeatedFloats", g.repeatedFloats)
	form("gatherCodes", g.codes)
	form("gatherPlanarFloats", func() { g.planar(g.planeOfFloats) })
	form("gatherPlanarCodes", func() { g.planar(g.planeOfCodes) })
	g.op("RET")
}

func (g gatherer) storeCell(low, high int) {
	g.op("FSTPQ.P (F%d, F%d), %d(%s)", low, high, cellSize, cellsAt)
}

func (g gatherer) loadShuffle() {
	g.op("FLDPQ block_shuffle(%s), (F%d, F%d)", block, shuffle, shuffle+1)
}

// pick fills V2 and V3 with the bytes that the shuffle names in the first vectors.
func (g gatherer) pick(vectors int) {
	for half := range 2 {
		g.op("VTBL V%d.B16, %s, V%d.B16", shuffle+half, list(0, vectors, "B16"), 2+half)
	}
}

func (g gatherer) loadFloats() { g.op("VLD1.P (%s)(%s), %s", tensorAt, pixel, list(0, 2, "S4")) }

func (g gatherer) floats() {
	g.eachPixel("source", func() {
		g.loadFloats()
		g.storeCell(0, 1)
	})
}

// repeatedFloats first turns the index of each float into those of its bytes.
func (g gatherer) repeatedFloats() {
	g.loadShuffle()
	g.splatBits(0, 0x04040404)
	g.splatBits(1, 0x03020100)
	for _, half := range []int{shuffle, shuffle + 1} {
		g.lanewise("mul", half, half, 0)
		g.op("VADD V1.S4, V%d.S4, V%[1]d.S4", half)
	}
	g.eachPixel("source", func() {
		g.loadFloats()
		g.pick(2)
		g.storeCell(2, 3)
	})
}

// adjust drops and flips the bits of four pairs.
func (g gatherer) adjust(v int) {
	g.op("VAND V%d.B16, V%d.B16, V%[2]d.B16", keptBits, v)
	g.op("VEOR V%d.B16, V%d.B16, V%[2]d.B16", flippedBits, v)
}

func (g gatherer) codes() {
	g.loadShuffle()
	g.eachPixel("source", func() {
		g.op("ADD %s, %s, %s", lowerRow, tensorAt, lowerAt)
		g.op("VLD1.P (%s)(%s), [V0.B8]", tensorAt, pixel)
		g.op("VLD1 (%s), V0.D[1]", lowerAt)
		g.pick(1)
		g.adjust(2)
		g.adjust(3)
		g.storeCell(2, 3)
	})
}

// planar gathers from NCHW. plane loads four columns of a lane into V(lane).
func (g gatherer) planar(plane func(lane int)) {
	g.eachSquare("source", func() {
		for lane := range cellLanes {
			g.op("ADD %s, %s, %s", laneOffset(lane), tensorAt, scratch)
			plane(lane)
		}
		g.transposeCells()
		for i := range lanes {
			g.storeCell(i, lanes+i)
		}
	})
}

func (g gatherer) planeOfFloats(lane int) { g.op("FMOVQ (%s), F%d", scratch, lane) }

func (g gatherer) planeOfCodes(lane int) {
	g.op("FMOVS (%s), F%d", scratch, lane)
	g.op("FMOVS (%s)(%s), F8", scratch, lowerRow)
	g.op("VZIP1 V8.B8, V%d.B8, V%[1]d.B8", lane)
	g.op("VUXTL V%d.B8, V%[1]d.H8", lane)
	g.adjust(lane)
}
