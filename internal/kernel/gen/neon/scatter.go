package main

// scatterer emits scatterNEON.
type scatterer struct {
	structured
	form string
}

// The vectors that hold the constants of the output type.
const (
	zeroPoint, leastCode, greatestCode, signBit = 28, 29, 30, 31

	scale = "R12"
)

func (s scatterer) generate() {
	s.begin("scatter")
	s.load(tensorRow, "output")
	s.load(cellRow, "sums")
	s.broadcast(zeroPoint, "H8", "zeroPoint")
	s.broadcast(leastCode, "B8", "lo")
	s.broadcast(greatestCode, "B8", "hi")
	s.broadcast(signBit, "B8", "flip")
	for _, s.form = range []string{"Sums", "Fixed", "Shifted", "Float"} {
		layouts := []func(){s.codes, s.planarCodes}
		if s.form == "Sums" {
			layouts = []func(){s.sums, s.planarSums}
		}
		s.when("form", "const_scatter"+s.form, func() {
			for planar, body := range layouts {
				s.variant("planar", planar, func() {
					s.eachBlock("outputRow", "sumsRow", "sumsBlock", func() { s.load(scale, "scales") }, body)
				})
			}
		})
	}
	s.op("RET")
}

func (s scatterer) loadCell(low, high int) {
	s.op("FLDPQ.P %d(%s), (F%d, F%d)", cellSize, cellsAt, low, high)
}

func (s scatterer) sums() {
	s.eachPixel("target", func() {
		s.loadCell(0, 1)
		s.op("VST1.P %s, (%s)(%s)", list(0, 2, "S4"), tensorAt, pixel)
	})
}

func (s scatterer) planarSums() {
	s.eachSquare("target", func() {
		for i := range lanes {
			s.loadCell(i, lanes+i)
		}
		s.transposeCells()
		for lane := range cellLanes {
			s.op("ADD %s, %s, %s", laneOffset(lane), tensorAt, scratch)
			s.op("FMOVQ F%d, (%s)", lane, scratch)
		}
	})
}

func (s scatterer) codes() {
	s.loadScale()
	s.eachPixel("target", func() {
		s.requantize(0)
		s.op("VST1.P [V0.B8], (%s)(%s)", tensorAt, pixel)
	})
}

// planarCodes interleaves the codes of four columns, which gives a word for each lane.
func (s scatterer) planarCodes() {
	s.loadScale()
	s.eachSquare("target", func() {
		for i := range lanes {
			s.requantize(i)
		}
		s.op("VZIP1 V1.B16, V0.B16, V4.B16")
		s.op("VZIP1 V3.B16, V2.B16, V5.B16")
		s.op("VZIP1 V5.H8, V4.H8, V0.H8")
		s.op("VZIP2 V5.H8, V4.H8, V1.H8")
		for lane := range cellLanes {
			s.op("ADD %s, %s, %s", laneOffset(lane), tensorAt, scratch)
			s.op("VST1 V%d.S[%d], (%s)", lane/lanes, lane%lanes, scratch)
		}
	})
}

// loadScale loads the next block's scale.
func (s scatterer) loadScale() {
	requantizer{s.asm, s.form}.loadScale(scale)
	s.op("ADD $scale__size, %s", scale)
}

// requantize turns the next cell into eight codes, in a vector below V8.
func (s scatterer) requantize(codes int) {
	const sums = 8
	s.loadCell(sums, sums+1)
	for half := range 2 {
		requantizer{s.asm, s.form}.multiply(sums+half, half)
	}
	s.word("sqxtn v%d.4h, v%d.4s", codes, sums)
	s.word("sqxtn2 v%d.8h, v%d.4s", codes, sums+1)
	s.word("sqadd v%d.8h, v%[1]d.8h, v%d.8h", codes, zeroPoint)
	s.word("sqxtn v%d.8b, v%[1]d.8h", codes)
	s.word("smax v%d.8b, v%[1]d.8b, v%d.8b", codes, leastCode)
	s.word("smin v%d.8b, v%[1]d.8b, v%d.8b", codes, greatestCode)
	s.op("VEOR V%d.B8, V%d.B8, V%[2]d.B8", signBit, codes)
}
