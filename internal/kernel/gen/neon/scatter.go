package main

// The vectors that hold the constants of the output type.
const (
	zeroPoint, leastCode, greatestCode, signBit = 28, 29, 30, 31

	scale = "R12"
)

func scatter() {
	begin("scatter", "scattering")
	load(tensorRow, "output")
	load(cellRow, "sums")
	broadcast(zeroPoint, "H8", "zeroPoint")
	broadcast(leastCode, "B8", "lo")
	broadcast(greatestCode, "B8", "hi")
	broadcast(signBit, "B8", "flip")
	for _, f := range []form{"Sums", "Fixed", "Shifted", "Float"} {
		layouts := []func(){f.scatterCodes, f.scatterPlanarCodes}
		if f == "Sums" {
			layouts = []func(){scatterSums, scatterPlanarSums}
		}
		when("form", "const_scatter"+f, func() {
			for planar, body := range layouts {
				variant("planar", planar, func() {
					eachBlock("outputRow", "sumsRow", "sumsBlock", func() { load(scale, "scales") }, body)
				})
			}
		})
	}
	op("RET")
}

func loadSums(low, high int) {
	op("FLDPQ.P %d(%s), (F%d, F%d)", cellSize, cellsAt, low, high)
}

func scatterSums() {
	eachPixel("target", func() {
		loadSums(0, 1)
		op("VST1.P %s, (%s)(%s)", list(0, 2, "S4"), tensorAt, pixel)
	})
}

func scatterPlanarSums() {
	eachSquare("target", func() {
		for i := range lanes {
			loadSums(i, lanes+i)
		}
		transposeCells()
		eachLane(func(lane int) { op("FMOVQ F%d, (%s)", lane, scratch) })
	})
}

func (f form) scatterCodes() {
	f.nextScale()
	eachPixel("target", func() {
		f.requantize(0)
		op("VST1.P [V0.B8], (%s)(%s)", tensorAt, pixel)
	})
}

// scatterPlanarCodes interleaves the codes of four columns, which gives a word for each lane.
func (f form) scatterPlanarCodes() {
	f.nextScale()
	eachSquare("target", func() {
		for i := range lanes {
			f.requantize(i)
		}
		op("VZIP1 V1.B16, V0.B16, V4.B16")
		op("VZIP1 V3.B16, V2.B16, V5.B16")
		op("VZIP1 V5.H8, V4.H8, V0.H8")
		op("VZIP2 V5.H8, V4.H8, V1.H8")
		eachLane(func(lane int) { op("VST1 V%d.S[%d], (%s)", lane/lanes, lane%lanes, scratch) })
	})
}

// nextScale loads the next block's scale.
func (f form) nextScale() {
	f.loadScale(scale)
	op("ADD $scale__size, %s", scale)
}

// requantize turns the next cell into eight codes, in a vector below V8.
func (f form) requantize(codes int) {
	const sums = 8
	loadSums(sums, sums+1)
	for half := range 2 {
		f.multiply(sums+half, half)
	}
	word("sqxtn v%d.4h, v%d.4s", codes, sums)
	word("sqxtn2 v%d.8h, v%d.4s", codes, sums+1)
	word("sqadd v%d.8h, v%[1]d.8h, v%d.8h", codes, zeroPoint)
	word("sqxtn v%d.8b, v%[1]d.8h", codes)
	word("smax v%d.8b, v%[1]d.8b, v%d.8b", codes, leastCode)
	word("smin v%d.8b, v%[1]d.8b, v%d.8b", codes, greatestCode)
	update("VEOR", "B8", signBit, codes)
}
