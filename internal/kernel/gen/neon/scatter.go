package main

// scatterer emits scatterNEON.
type scatterer struct {
	structured
	form string
}

// The vectors that hold a block's scale, with lanes in their natural order, and
// the constants of the output type.
const (
	leftShift, factor, addend, threshold, rightShift = 16, 18, 20, 24, 26
	zeroPoint, leastCode, greatestCode, signBit      = 28, 29, 30, 31

	scale = "R12"
)

func (s scatterer) generate() {
	s.begin("scatterNEON")
	s.load(tensorRow, "output")
	s.load(cellRow, "sums")
	s.broadcast(zeroPoint, "H8", "zeroPoint")
	s.broadcast(leastCode, "B8", "lo")
	s.broadcast(greatestCode, "B8", "hi")
	s.broadcast(signBit, "B8", "flip")
	for _, s.form = range []string{"scatterSums", "scatterFixed", "scatterShifted", "scatterFloat"} {
		layouts := []func(){s.codes, s.planarCodes}
		if s.form == "scatterSums" {
			layouts = []func(){s.sums, s.planarSums}
		}
		s.when("form", "const_"+s.form, func() {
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

// loadScale loads the next block's scale, which is stored for vectors that
// multiply the even and the odd lanes apart.
func (s scatterer) loadScale() {
	cell := func(name string, v int) { s.op("FLDPQ (scale_%s)(%s), (F%d, F%d)", name, scale, v, v+1) }
	cell("factor", factor)
	if s.form == "scatterShifted" {
		cell("left", leftShift)
	}
	if s.form != "scatterFloat" {
		cell("addend", 0)
		cell("addend+32", 2)
		cell("threshold", threshold)
		cell("right", rightShift)
		for half := range 2 {
			for i := range 2 {
				s.op("VZIP%d V%d.D2, V%d.D2, V%d.D2", 1+i, 2+half, half, addend+2*half+i)
			}
			for _, v := range []int{threshold + half, rightShift + half} {
				s.op("VEXT $8, V%d.B16, V%[1]d.B16, V4.B16", v)
				s.op("VZIP1 V4.S4, V%d.S4, V%[1]d.S4", v)
			}
			s.lanewise("neg", rightShift+half, rightShift+half) // sshl shifts right by a negative count
		}
	}
	s.op("ADD $scale__size, %s", scale)
}

// requantize turns the next cell into eight codes, in a vector below V8.
func (s scatterer) requantize(codes int) {
	const sums = 8
	s.loadCell(sums, sums+1)
	for half := range 2 {
		if s.form == "scatterFloat" {
			s.scaleByFloat(sums+half, factor+half)
		} else {
			s.fixedPoint(sums+half, half)
		}
	}
	s.word("sqxtn v%d.4h, v%d.4s", codes, sums)
	s.word("sqxtn2 v%d.8h, v%d.4s", codes, sums+1)
	s.word("sqadd v%d.8h, v%[1]d.8h, v%d.8h", codes, zeroPoint)
	s.word("sqxtn v%d.8b, v%[1]d.8h", codes)
	s.word("smax v%d.8b, v%[1]d.8b, v%d.8b", codes, leastCode)
	s.word("smin v%d.8b, v%[1]d.8b, v%d.8b", codes, greatestCode)
	s.op("VEOR V%d.B8, V%d.B8, V%[2]d.B8", signBit, codes)
}

// fixedPoint applies the formula of package depthwise's scale to half a cell.
func (s scatterer) fixedPoint(v, half int) {
	const low, high, below = 10, 11, 12
	if s.form == "scatterShifted" {
		s.lanewise("sshl", v, v, leftShift+half)
	}
	s.word("umull v%d.2d, v%d.2s, v%d.2s", low, v, factor+half)
	s.word("umull2 v%d.2d, v%d.4s, v%d.4s", high, v, factor+half)
	s.word("addhn v%d.2s, v%d.2d, v%d.2d", v, low, addend+2*half)
	s.word("addhn2 v%d.4s, v%d.2d, v%d.2d", v, high, addend+2*half+1)
	s.lanewise("cmgt", below, threshold+half, v)
	s.op("VADD V%d.S4, V%d.S4, V%[2]d.S4", below, v)
	s.lanewise("sshl", v, v, rightShift+half)
}
