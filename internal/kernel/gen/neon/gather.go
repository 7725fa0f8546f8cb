package main

const (
	shuffle, keptBits, flippedBits = 16, 18, 19 // vectors; shuffle is a cell
	lowerRow, lowerAt              = "R12", "R13"
)

func gather() {
	begin("gather", "gathering")
	load(tensorRow, "input")
	advance(tensorRow, "source", 0)
	load(cellRow, "ring")
	advance(cellRow, "target", cellShift)
	load(lowerRow, "lower")
	op("MOVWU %s, %s", field("drop"), scratch)
	op("MVNW %s, %[1]s", scratch)
	op("VDUP %s, V%d.S4", scratch, keptBits)
	broadcast(flippedBits, "S4", "flip")
	emit := func(name string, body func()) {
		variant("form", "const_"+name, func() { eachBlock("sourceRow", "ringRow", "ringBlock", func() {}, body) })
	}
	emit("gatherFloats", gatherFloats)
	emit("gatherRepeatedFloats", gatherRepeatedFloats)
	emit("gatherCodes", gatherCodes)
	emit("gatherPlanarFloats", func() { gatherPlanar(planeOfFloats) })
	emit("gatherPlanarCodes", func() { gatherPlanar(planeOfCodes) })
	op("RET")
}

func storeCell(low, high int) {
	op("FSTPQ.P (F%d, F%d), %d(%s)", low, high, cellSize, cellsAt)
}

func loadShuffle() {
	op("FLDPQ block_shuffle(%s), (F%d, F%d)", block, shuffle, shuffle+1)
}

// pick fills V2 and V3 with the bytes that the shuffle names in the first vectors.
func pick(vectors int) {
	for half := range 2 {
		op("VTBL V%d.B16, %s, V%d.B16", shuffle+half, list(0, vectors, "B16"), 2+half)
	}
}

func loadFloats() { op("VLD1.P (%s)(%s), %s", tensorAt, pixel, list(0, 2, "S4")) }

func gatherFloats() {
	eachPixel("source", func() {
		loadFloats()
		storeCell(0, 1)
	})
}

// gatherRepeatedFloats first turns the index of each float into those of its bytes.
func gatherRepeatedFloats() {
	loadShuffle()
	splatBits(0, 0x04040404)
	splatBits(1, 0x03020100)
	for _, half := range []int{shuffle, shuffle + 1} {
		lanewise("mul", half, half, 0)
		update("VADD", "S4", 1, half)
	}
	eachPixel("source", func() {
		loadFloats()
		pick(2)
		storeCell(2, 3)
	})
}

// adjust drops and flips the bits of four pairs.
func adjust(v int) {
	update("VAND", "B16", keptBits, v)
	update("VEOR", "B16", flippedBits, v)
}

func gatherCodes() {
	loadShuffle()
	eachPixel("source", func() {
		op("ADD %s, %s, %s", lowerRow, tensorAt, lowerAt)
		op("VLD1.P (%s)(%s), [V0.B8]", tensorAt, pixel)
		op("VLD1 (%s), V0.D[1]", lowerAt)
		pick(1)
		adjust(2)
		adjust(3)
		storeCell(2, 3)
	})
}

// gatherPlanar gathers from NCHW. plane loads four columns of a lane into V(lane).
func gatherPlanar(plane func(lane int)) {
	eachSquare("source", func() {
		eachLane(plane)
		transposeCells()
		for i := range lanes {
			storeCell(i, lanes+i)
		}
	})
}

func planeOfFloats(lane int) { op("FMOVQ (%s), F%d", scratch, lane) }

func planeOfCodes(lane int) {
	op("FMOVS (%s), F%d", scratch, lane)
	op("FMOVS (%s)(%s), F8", scratch, lowerRow)
	update("VZIP1", "B8", 8, lane)
	op("VUXTL V%d.B8, V%[1]d.H8", lane)
	adjust(lane)
}
