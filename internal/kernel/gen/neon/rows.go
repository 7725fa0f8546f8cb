package main

import "math"

// In a routine of package rows, R0 points to the block. Results begin at V0, and what is loaded at V8.
const (
	rowsDst, rowsSrc = "R1", "R2"
	rowsAt, rowsLast = "R3", "R4" // the first element of a strip, and of the last one
	rowsRow          = "R5"
	rowsLoaded       = 8
	rowsCenter       = 16
	rowsConstant     = 31 // the Divisor or the Flip
)

// folding is a way to fold elements. Its name begins those of its routines.
type folding struct{ name, merge string }

func rowsRoutines() {
	for _, f := range []folding{{"sum", "fadd"}, {"squares", "fadd"}, {"max", "fmax"}} {
		f.along()
		f.down()
	}
	folding{"sumBytes", ""}.down()
	affineRows("affineAlong", []string{"Center", "Scale", "Bias"}, nil)
	affineRows("affineDown", nil, []string{"Center", "Scale", "Bias"})
	affineRows("standardize", []string{"Center", "Gain"}, []string{"Scale", "Bias"})
	blendTwoRows()
}

func beginBlock(name string) {
	routineOf(name, "b *Block")
	op("MOVD Block_Dst(R0), %s", rowsDst)
	op("MOVD Block_Src(R0), %s", rowsSrc)
}

// elementOf returns a register with the address of element i of some float32s, which a field or a register points to.
func elementOf(base, i string) string {
	if base[0] != 'R' {
		op("MOVD Block_%s(R0), %s", base, scratch)
		base = scratch
	}
	op("ADD %s<<2, %s, %s", i, base, scratch)
	return scratch
}

func eachBlockRow(body func()) {
	op("MOVD ZR, %s", rowsRow)
	op("MOVD Block_Rows(R0), R6")
	repeat("row", "R6", func() {
		body()
		op("ADD $1, %s", rowsRow)
	})
	op("RET")
}

func eachStrip(width int, body func()) {
	op("MOVD Block_N(R0), %s", rowsLast)
	op("SUB $%d, %s", width, rowsLast)
	overlapping(rowsAt, rowsLast, width, body)
}

func (f folding) divides() bool { return f.merge == "fadd" }

func (f folding) begin(direction string) {
	beginBlock(f.name + direction)
	if f.divides() {
		op("FMOVD Block_Divisor(R0), F%d", rowsConstant)
		op("FCVTDS F%d, F%[1]d", rowsConstant)
		op("VDUP V%d.S[0], V%[1]d.S4", rowsConstant)
	} else {
		op("MOVW Block_Flip(R0), %s", scratch)
		op("VDUP %s, V%d.S4", scratch, rowsConstant)
	}
}

func (f folding) reset(vectors int) {
	neutral := 0.0
	if f.name == "max" {
		neutral = math.Inf(-1)
	}
	for v := range vectors {
		splat(v, neutral)
	}
}

// take folds loaded vector v into result v.
func (f folding) take(v, center int) {
	x := rowsLoaded + v
	if !f.divides() {
		update("VEOR", "B16", rowsConstant, x)
	}
	switch f.name {
	case "squares":
		lanewise("fsub", x, x, center)
		lanewise("fmla", v, x, x)
	case "sumBytes":
		update("VADD", "S4", x, v)
	default:
		lanewise(f.merge, v, v, x)
	}
}

func (f folding) finish(v int) {
	if f.divides() {
		lanewise("fdiv", v, v, rowsConstant)
	} else if f.name == "max" {
		update("VEOR", "B16", rowsConstant, v)
	}
}

// along folds whole vectors, then their lanes, and then what is left into the first lane.
func (f folding) along() {
	f.begin("Along")
	eachBlockRow(func() {
		f.reset(4)
		if f.name == "squares" {
			op("VLD1R (%s), [V%d.S4]", elementOf("Center", rowsRow), rowsCenter)
		}
		op("MOVD %s, R7", rowsSrc)
		op("MOVD Block_N(R0), R8")
		for _, vectors := range []int{4, 1} {
			consume("R8", vectors*lanes, func() {
				op("VLD1.P %d(R7), %s", vectors*vectorSize, list(rowsLoaded, vectors, "S4"))
				for v := range vectors {
					f.take(v, rowsCenter)
				}
			})
		}
		for v := 1; v < 4; v++ {
			lanewise(f.merge, 0, 0, v)
		}
		for _, bytes := range []int{8, 4} {
			op("VEXT $%d, V0.B16, V0.B16, V1.B16", bytes)
			lanewise(f.merge, 0, 0, 1)
		}
		consume("R8", 1, func() {
			op("FMOVS.P 4(R7), F%d", rowsLoaded)
			f.take(0, rowsCenter)
		})
		f.finish(0)
		op("FMOVS.P F0, 4(%s)", rowsDst)
		addField("Block_SrcPitch", "R0", rowsSrc)
	})
}

// down takes four vectors of columns at once, if there are as many.
func (f folding) down() {
	f.begin("Down")
	op("MOVD Block_SrcPitch(R0), R9")
	columns := func(vectors int) {
		eachStrip(vectors*lanes, func() {
			f.reset(vectors)
			if f.name == "squares" {
				op("VLD1 (%s), %s", elementOf("Center", rowsAt), list(rowsCenter, vectors, "S4"))
			}
			f.foldColumns(vectors)
			for v := range vectors {
				f.finish(v)
			}
			op("VST1 %s, (%s)", list(0, vectors, "S4"), elementOf(rowsDst, rowsAt))
		})
		op("RET")
	}
	op("MOVD Block_N(R0), R8")
	op("CMP $%d, R8", 4*lanes)
	unless("BLT", func() { columns(4) })
	columns(1)
}

func (f folding) foldColumns(vectors int) {
	if f.name == "sumBytes" {
		op("ADD %s, %s, R7", rowsAt, rowsSrc)
	} else {
		op("ADD %s<<2, %s, R7", rowsAt, rowsSrc)
	}
	op("MOVD Block_Rows(R0), R6")
	repeat("row", "R6", func() {
		if f.name != "sumBytes" {
			op("VLD1 (R7), %s", list(rowsLoaded, vectors, "S4"))
		}
		for v := range vectors {
			if x := rowsLoaded + v; f.name == "sumBytes" {
				op("FMOVS %d(R7), F%d", v*lanes, x)
				op("VUXTL V%d.B8, V%[1]d.H8", x)
				op("VUXTL V%d.H4, V%[1]d.S4", x)
			}
			f.take(v, rowsCenter+v)
		}
		op("ADD R9, R7")
	})
}

// affineRows takes some coefficients for each row, and the others for each column.
func affineRows(name string, ofRow, ofColumn []string) {
	register := map[string]int{"Center": 1, "Gain": 2, "Scale": 3, "Bias": 4}
	beginBlock(name)
	eachBlockRow(func() {
		for _, field := range ofRow {
			op("VLD1R (%s), [V%d.S4]", elementOf(field, rowsRow), register[field])
		}
		eachStrip(lanes, func() {
			op("VLD1 (%s), [V%d.S4]", elementOf(rowsSrc, rowsAt), rowsLoaded)
			for _, field := range ofColumn {
				op("VLD1 (%s), [V%d.S4]", elementOf(field, rowsAt), register[field])
			}
			lanewise("fsub", rowsLoaded, rowsLoaded, register["Center"])
			if len(ofRow)+len(ofColumn) == len(register) {
				lanewise("fmul", rowsLoaded, rowsLoaded, register["Gain"])
			}
			move(0, register["Bias"])
			lanewise("fmla", 0, rowsLoaded, register["Scale"])
			op("VST1 [V0.S4], (%s)", elementOf(rowsDst, rowsAt))
		})
		addField("Block_SrcPitch", "R0", rowsSrc)
		addField("Block_DstPitch", "R0", rowsDst)
	})
}

func blendTwoRows() {
	beginBlock("blendTwo")
	op("MOVD Block_Offsets(R0), R9")
	op("MOVD Block_Weights(R0), R10")
	eachBlockRow(func() {
		op("LDP.P 16(R9), (R7, R8)")
		op("ADD %s, R7", rowsSrc)
		op("ADD %s, R8", rowsSrc)
		op("VLD2R.P 8(R10), [V1.S4, V2.S4]")
		eachStrip(lanes, func() {
			op("VLD1 (%s), [V0.S4]", elementOf("R7", rowsAt))
			op("VLD1 (%s), [V%d.S4]", elementOf("R8", rowsAt), rowsLoaded)
			lanewise("fmul", 0, 0, 1)
			lanewise("fmla", 0, rowsLoaded, 2)
			op("VST1 [V0.S4], (%s)", elementOf(rowsDst, rowsAt))
		})
		addField("Block_DstPitch", "R0", rowsDst)
	})
}
