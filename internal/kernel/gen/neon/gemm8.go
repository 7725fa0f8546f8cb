package main

import "fmt"

func gemm8Routines() {
	for _, bytes := range []bool{true, false} {
		gemm8{4, bytes}.generate()
		gemm8{2, bytes}.generate()
	}
	totals()
}

// gemm8 emits an 8-bit micro-kernel, with the registers of a gemm. Package gemm8's
// routine defines its arguments; it stores every column, and prefetches nothing.
type gemm8 struct {
	vectors int  // in a panel
	bytes   bool // SDOT on bytes, in place of SMLAL on words
}

const gemm8Totals, gemm8Epilogue, gemm8LastRun = "R25", "R26", "R12"

func (g gemm8) sum(row, vector int) int { return firstSum + row*g.vectors + vector }

func (g gemm8) generate() {
	kind, element, shift, perStep := "words", "int16", 1, 1
	formats := []string{"smlal v%d.4s, v%d.4h, v%d.h[%d]", "smlal2 v%d.4s, v%d.8h, v%d.h[%d]"}
	if g.bytes {
		kind, element, shift, perStep = "bytes", "uint8", 0, 4
		formats = []string{"sdot v%d.4s, v%d.16b, v%d.4b[%d]"}
	}
	parameters := "out *byte, targets *int, in *%[1]s, starts *int, count int, runs, lastRun *int, depth int, " +
		"weights *%[1]s, totals *int32, e *epilogue, columns uint64, ahead *%[1]s, pace int, scales *float32"
	routine(fmt.Sprint(kind, g.vectors*lanes), fmt.Sprintf(parameters, element))
	for i, argument := range []string{"out", "targets", "in", "starts", "count"} {
		op("MOVD %s+%d(FP), R%d", argument, 8*i, 6+i)
	}
	op("MOVD lastRun+48(FP), %s", gemm8LastRun)
	op("MOVD totals+72(FP), %s", gemm8Totals)
	op("MOVD e+80(FP), %s", gemm8Epilogue)
	mark("tile")
	op("MOVD epilogue_bias(%s), R15", gemm8Epilogue)
	beginTile(shift, g.vectors)
	if g.bytes {
		unless("CBZ "+gemm8Totals+",", g.addTotals)
	}
	op("MOVD weights+64(FP), %s", gemmWeights)
	op("MOVD runs+40(FP), %s", gemmRun)
	mark("run")
	multiplyRun(shift, perStep, g.vectors, formats...)
	op("CMP %s, %s", gemm8LastRun, gemmRun)
	op("BLS run")
	g.finish()
	op("SUBS $%d, %s", tileHeight, gemmCount)
	op("BGT tile")
	op("RET")
}

// addTotals adds each row's total times each column's excess.
func (g gemm8) addTotals() {
	const total, excess = 0, 1
	op("MOVD epilogue_excess(%s), R15", gemm8Epilogue)
	op("VLD1 (R15), %s", list(excess, g.vectors, "S4"))
	for row := range tileHeight {
		op("VLD1R.P 4(%s), %s", gemm8Totals, list(total, 1, "S4"))
		for v := range g.vectors {
			lanewise("mla", g.sum(row, v), total, excess+v)
		}
	}
}

// finish requantizes the sums in their registers, by the epilogue's form, and stores them.
func (g gemm8) finish() {
	op("MOVBU epilogue_form(%s), R16", gemm8Epilogue)
	op("MOVD epilogue_scales(%s), R15", gemm8Epilogue)
	when := func(f form, body func()) {
		op("CMP $%d, R16", f.number())
		unless("BNE", body)
	}
	when("Sums", func() {
		g.storeSums()
		op("B stored")
	})
	when("Real", func() {
		g.storeReals()
		op("B stored")
	})
	when("Float", func() {
		g.scale("Float")
		op("B scaled")
	})
	when("Shifted", func() {
		for v := range g.vectors {
			op("FMOVQ (%d*scale__size+scale_Left+%d)(R15), F0", v/2, v%2*vectorSize)
			for row := range tileHeight {
				lanewise("sshl", g.sum(row, v), g.sum(row, v), 0)
			}
		}
	})
	g.scale("Fixed")
	mark("scaled")
	g.storeCodes()
	mark("stored")
}

// scale multiplies and rounds the sums, by the scales at R15.
func (g gemm8) scale(f form) {
	h := halfScale{form: f, factor: 0, addend: 1, threshold: 3, right: 4, scratch: 5}
	for v := range g.vectors {
		if v == 2 {
			op("ADD $scale__size, R15")
		}
		h.load("R15", v%2)
		for row := range tileHeight {
			h.multiply(g.sum(row, v))
		}
	}
}

// splatFields fills the vectors from 0 on with neighbouring fields of the epilogue, of 4 bytes each.
func splatFields(first string, count int) {
	op("ADD $epilogue_%s, %s, R15", first, gemm8Epilogue)
	op("VLD%dR (R15), %s", count, list(0, count, "S4"))
}

func (g gemm8) storeSums() {
	const lo, hi = 0, 1
	splatFields("lo", 2)
	for sum := firstSum; sum < g.sum(tileHeight, 0); sum++ {
		lanewise("smax", sum, sum, lo)
		lanewise("smin", sum, sum, hi)
	}
	storeTile(g.vectors)
}

// storeReals turns the sums into floats, by the scales of their rows and columns, and adds the bias.
func (g gemm8) storeReals() {
	const scale, bias, lo, hi = 0, 1, 0, 1
	op("MOVD scales+112(FP), R15")
	for row := range tileHeight {
		op("VLD1R.P 4(R15), %s", list(scale, 1, "S4"))
		for v := range g.vectors {
			lanewise("scvtf", g.sum(row, v), g.sum(row, v))
			lanewise("fmul", g.sum(row, v), g.sum(row, v), scale)
		}
	}
	op("MOVD R15, scales+112(FP)")
	op("MOVD epilogue_reals(%s), R15", gemm8Epilogue)
	for v := range g.vectors {
		op("FMOVQ %d(R15), F%d", v*vectorSize, scale)
		op("FMOVQ %d(R15), F%d", (g.vectors+v)*vectorSize, bias)
		for row := range tileHeight {
			lanewise("fmul", g.sum(row, v), g.sum(row, v), scale)
			lanewise("fadd", g.sum(row, v), g.sum(row, v), bias)
		}
	}
	splatFields("lo", 2)
	for sum := firstSum; sum < g.sum(tileHeight, 0); sum++ {
		clamp(sum, sum, lo, hi)
	}
	storeTile(g.vectors)
}

func (g gemm8) storeCodes() {
	const raise, span, least = 0, 1, 2
	splatFields("raise", 3)
	for row := range tileHeight {
		codes := g.sum(row, 0)
		for half := range g.vectors / 2 {
			y := codes + 2*half
			word("sqxtn v%d.4h, v%[1]d.4s", y)
			word("sqxtn2 v%d.8h, v%d.4s", y, y+1)
			word("sqadd v%d.8h, v%[1]d.8h, v%d.8h", y, raise)
			word([...]string{"sqxtun v%d.8b, v%d.8h", "sqxtun2 v%d.16b, v%d.8h"}[half], codes, y)
		}
		update("VUMIN", "B16", span, codes)
		update("VADD", "B16", least, codes)
		op("MOVD.P 8(%s), R16", gemmTargets)
		op("ADD %s, R16", gemmOut)
		op("VST1 %s, (R16)", list(codes, 1, fmt.Sprint("B", g.vectors*lanes)))
	}
}

// totals emits package gemm8's totaller.
func totals() {
	routineOf("totals", "totals *int32, in *uint8, starts *int, count int, runs, lastRun *int, depth int")
	const totals, in, starts, count, runs, lastRun, depth = "R0", "R1", "R2", "R3", "R4", "R5", "R6"
	const window, run, at, left = "R7", "R8", "R9", "R10"
	const ones, sum, x = 0, 1, 2
	op("VMOVI $1, V%d.B16", ones)
	repeat("row", count, func() {
		op("MOVD.P 8(%s), %s", starts, window)
		op("ADD %s, %s", in, window)
		op("MOVD %s, %s", runs, run)
		op("VMOVI $0, V%d.B16", sum)
		mark("run")
		op("MOVD.P 8(%s), %s", run, at)
		op("ADD %s, %s", window, at)
		op("MOVD %s, %s", depth, left)
		for _, size := range []int{vectorSize, 4, 1} {
			consume(left, size, func() {
				if size == 1 {
					op("MOVBU.P 1(%s), %s", at, scratch)
					op("FMOVS %s, F%d", scratch, x)
				} else {
					op("%s.P %d(%s), F%d", loads[size], size, at, x)
				}
				word("sdot v%d.4s, v%d.16b, v%d.4b[0]", sum, x, ones)
			})
		}
		op("CMP %s, %s", lastRun, run)
		op("BLS run")
		op("VADDV V%d.S4, V%[1]d", sum)
		op("FMOVS.P F%d, 4(%s)", sum, totals)
	})
	op("RET")
}
