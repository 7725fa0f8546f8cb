package main

import "fmt"

func gemmRoutines() {
	for _, g := range []gemm{{4}, {2}, {1}} {
		g.generate()
	}
}

// gemm emits a micro-kernel. Package gemm's routine defines its arguments; it prefetches nothing.
//
// For row i of a tile, R(i) points into the window, V(i) holds the next
// few inputs, and R(19+i) is the window's start. V6 and V7 hold weights, and
// the sums begin at V8.
type gemm struct {
	vectors int // in a panel
}

const (
	tileHeight  = 6
	firstWeight = 6
	firstSum    = 8
	floatShift  = 2 // a float takes 1 << floatShift bytes
)

const (
	gemmOut, gemmTargets, gemmIn, gemmStarts, gemmCount = "R6", "R7", "R8", "R9", "R10"
	gemmRun, gemmRunsLeft, gemmDepthLeft, gemmWeights   = "R11", "R12", "R13", "R14"
	gemmPanel, gemmBatch                                = "R25", "R26"
)

func (g gemm) generate() {
	parameters := "out *float32, targets *int, in *float32, starts *int, count int, " +
		"runs *int, runCount, depth int, weights *float32, bias, limits *float32, " +
		"batch, outPitch, inPitch, panelPitch, pace, unused int"
	routine(fmt.Sprint("gemm", g.vectors*lanes), parameters)
	op("MOVD out+0(FP), %s", gemmOut)
	op("MOVD in+16(FP), %s", gemmIn)
	op("MOVD weights+64(FP), %s", gemmPanel)
	op("MOVD batch+88(FP), %s", gemmBatch)
	repeat("batch", gemmBatch, func() {
		op("MOVD targets+8(FP), %s", gemmTargets)
		op("MOVD starts+24(FP), %s", gemmStarts)
		op("MOVD count+32(FP), %s", gemmCount)
		mark("tile")
		op("MOVD bias+72(FP), R15")
		beginTile(floatShift, g.vectors)
		op("MOVD runs+40(FP), %s", gemmRun)
		op("MOVD runCount+48(FP), %s", gemmRunsLeft)
		op("MOVD %s, %s", gemmPanel, gemmWeights)
		repeat("run", gemmRunsLeft, func() { multiplyRun(floatShift, 1, g.vectors, "fmla v%d.4s, v%d.4s, v%d.s[%d]") })
		g.clamp()
		storeTile(g.vectors)
		op("SUBS $%d, %s", tileHeight, gemmCount)
		op("BGT tile")
		op("MOVD outPitch+96(FP), R15")
		op("ADD R15, %s", gemmOut)
		op("MOVD inPitch+104(FP), R15")
		op("ADD R15, %s", gemmIn)
		op("MOVD panelPitch+112(FP), R15")
		op("ADD R15, %s", gemmPanel)
	})
	op("RET")
}

func (g gemm) clamp() {
	op("MOVD limits+80(FP), R15")
	unless("CBZ R15,", func() {
		op("VLD2R (R15), %s", list(0, 2, "S4"))
		for i := range tileHeight * g.vectors {
			clamp(firstSum+i, firstSum+i, 0, 1)
		}
	})
}

// beginTile finds the windows, whose elements take 1<<shift bytes, and starts the sums from the bias at R15.
func beginTile(shift, vectors int) {
	for i := range tileHeight {
		op("MOVD.P 8(%s), R16", gemmStarts)
		op("ADD R16<<%d, %s, R%d", shift, gemmIn, 19+i)
		op("VLD1 (R15), %s", list(firstSum+i*vectors, vectors, "S4"))
	}
}

// loads has the instructions that load 4, 8 or 16 bytes, and zero the rest of the vector.
var loads = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}

// multiplyRun adds the products of the next run: four steps at a time, then one. A step takes perStep
// inputs. The formats multiply a vector of weights by a lane of inputs, each for one vector of sums.
func multiplyRun(shift, perStep, vectors int, formats ...string) {
	op("MOVD.P 8(%s), R16", gemmRun)
	for i := range tileHeight {
		op("ADD R16<<%d, R%d, R%d", shift, 19+i, i)
	}
	op("MOVD depth+56(FP), %s", gemmDepthLeft)
	for _, steps := range []int{lanes, 1} {
		consume(gemmDepthLeft, steps*perStep, func() {
			size := steps * perStep << shift
			for i := range tileHeight {
				if size == 2 {
					op("VLD1R.P 2(R%d), [V%[1]d.H4]", i)
				} else {
					op("%s.P %d(R%d), F%[3]d", loads[size], size, i)
				}
			}
			for lane := range steps {
				multiplyStep(vectors, lane, formats)
			}
		})
	}
}

// multiplyStep multiplies the next row of the panel by one lane of the inputs.
func multiplyStep(vectors, lane int, formats []string) {
	for v := range vectors {
		weight := firstWeight + v/len(formats)%2
		if v%len(formats) == 0 {
			op("FMOVQ.P %d(%s), F%d", vectorSize, gemmWeights, weight)
		}
		for i := range tileHeight {
			word(formats[v%len(formats)], firstSum+i*vectors+v, weight, i, lane)
		}
	}
}

func storeTile(vectors int) {
	for i := range tileHeight {
		op("MOVD.P 8(%s), R16", gemmTargets)
		op("ADD R16<<2, %s, R16", gemmOut)
		op("VST1 %s, (R16)", list(firstSum+i*vectors, vectors, "S4"))
	}
}
