package main

import "fmt"

func gemmRoutines() {
	for _, g := range []gemm{{4, false}, {2, false}, {1, false}, {4, true}, {2, true}} {
		g.generate()
	}
}

// gemm emits a micro-kernel. Package gemm's routine defines its arguments; it prefetches nothing.
//
// For row i of a tile, R(i) points into the window, V(i) holds the next
// few inputs, and R(19+i) is the window's start. V6 and V7 hold weights, and
// the sums begin at V8.
type gemm struct {
	vectors int  // in a panel
	integer bool // int16 into int32, in place of float32
}

const (
	tileHeight  = 6
	firstWeight = 6
	firstSum    = 8
)

func (g gemm) sum(row, vector int) int { return firstSum + row*g.vectors + vector }

// inputShift returns the logarithm of the size of an input.
func (g gemm) inputShift() int {
	if g.integer {
		return 1
	}
	return 2
}

const (
	gemmOut, gemmTargets, gemmIn, gemmStarts, gemmCount = "R6", "R7", "R8", "R9", "R10"
	gemmRun, gemmRunsLeft, gemmDepthLeft, gemmWeights   = "R11", "R12", "R13", "R14"
	gemmPanel, gemmBatch                                = "R25", "R26"
)

func (g gemm) generate() {
	kind, x, s := "", "float32", "float32"
	if g.integer {
		kind, x, s = "Int16", "int16", "int32"
	}
	parameters := "out *%[2]s, targets *int, in *%[1]s, starts *int, count int, " +
		"runs *int, runCount, depth int, weights *%[1]s, bias, limits *%[2]s, " +
		"batch, outPitch, inPitch, panelPitch, pace, unused int"
	routine(fmt.Sprint("gemm", g.vectors*lanes, kind), fmt.Sprintf(parameters, x, s))
	op("MOVD out+0(FP), %s", gemmOut)
	op("MOVD in+16(FP), %s", gemmIn)
	op("MOVD weights+64(FP), %s", gemmPanel)
	op("MOVD batch+88(FP), %s", gemmBatch)
	repeat("batch", gemmBatch, func() {
		op("MOVD targets+8(FP), %s", gemmTargets)
		op("MOVD starts+24(FP), %s", gemmStarts)
		op("MOVD count+32(FP), %s", gemmCount)
		mark("tile")
		g.begin()
		repeat("run", gemmRunsLeft, g.run)
		g.store()
		op("SUBS $%d, %s", tileHeight, gemmCount)
		op("BGT tile")
		op("MOVD outPitch+96(FP), R15")
		op("ADD R15, %s", gemmOut)
		op("MOVD inPitch+104(FP), R15")
		op("ADD R15, %s", gemmIn)
		op("MOVD %s, %s", gemmWeights, gemmPanel) // A tile has read to the end of its panel.
	})
	op("RET")
}

// begin finds the windows, and starts the sums from the bias.
func (g gemm) begin() {
	op("MOVD bias+72(FP), R15")
	for i := range tileHeight {
		op("MOVD.P 8(%s), R16", gemmStarts)
		op("ADD R16<<%d, %s, R%d", g.inputShift(), gemmIn, 19+i)
		op("VLD1 (R15), %s", list(g.sum(i, 0), g.vectors, "S4"))
	}
	op("MOVD runs+40(FP), %s", gemmRun)
	op("MOVD runCount+48(FP), %s", gemmRunsLeft)
	op("MOVD %s, %s", gemmPanel, gemmWeights)
}

// run adds the products of one run: four inputs at a time, then one.
func (g gemm) run() {
	op("MOVD.P 8(%s), R16", gemmRun)
	for i := range tileHeight {
		op("ADD R16<<%d, R%d, R%d", g.inputShift(), 19+i, i)
	}
	op("MOVD depth+56(FP), %s", gemmDepthLeft)
	for _, steps := range []int{lanes, 1} {
		consume(gemmDepthLeft, steps, func() {
			size := steps << g.inputShift()
			for i := range tileHeight {
				if size == 2 {
					op("VLD1R.P 2(R%d), [V%[1]d.H4]", i)
				} else {
					op("%s.P %d(R%d), F%[3]d", map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}[size], size, i)
				}
			}
			for lane := range steps {
				g.step(lane)
			}
		})
	}
}

// step multiplies the next row of the panel by one lane of the inputs.
func (g gemm) step(lane int) {
	perWeight := 4 >> g.inputShift() // vectors of sums that a vector of weights serves
	for v := range g.vectors {
		weight := firstWeight + v/perWeight%2
		if v%perWeight == 0 {
			op("FMOVQ.P %d(%s), F%d", vectorSize, gemmWeights, weight)
		}
		format := "fmla v%d.4s, v%d.4s, v%d.s[%d]"
		if g.integer {
			format = [...]string{"smlal v%d.4s, v%d.4h, v%d.h[%d]", "smlal2 v%d.4s, v%d.8h, v%d.h[%d]"}[v%2]
		}
		for i := range tileHeight {
			word(format, g.sum(i, v), weight, i, lane)
		}
	}
}

func (g gemm) store() {
	if !g.integer {
		op("MOVD limits+80(FP), R15")
		unless("CBZ R15,", func() {
			op("VLD2R (R15), %s", list(0, 2, "S4"))
			for sum := firstSum; sum < g.sum(tileHeight, 0); sum++ {
				clamp(sum, sum, 0, 1)
			}
		})
	}
	for i := range tileHeight {
		op("MOVD.P 8(%s), R16", gemmTargets)
		op("ADD R16<<2, %s, R16", gemmOut)
		op("VST1 %s, (R16)", list(g.sum(i, 0), g.vectors, "S4"))
	}
}
