package main

import "fmt"

// In the loop of a mode, operand i walks along a row in R(i), has its step in
// R(4+i), and fills the vectors from input(i) on. Results begin at V0, formulas
// may overwrite V4 to V7, and constants are counted down from V31.
const (
	unroll                          = 4 // vectors per turn of the main loop
	elemwiseTile, elemwiseDst       = "R8", "R9"
	elemwiseRow, elemwiseColumnsDue = "R10", "R11"
)

func input(operand int) int { return 8 + unroll*operand }

func elemwiseRoutines() {
	for _, m := range modes {
		m.generate()
	}
}

// lastConstant is the lowest vector that holds a constant of the loop in progress.
var lastConstant int

// constant returns a vector that holds a value throughout the loop.
func constant(value float64) int {
	lastConstant--
	splat(lastConstant, value)
	return lastConstant
}

// setting is constant for one of the tile's settings.
func setting(name string) int {
	lastConstant--
	op("ADD $(tile_settings+settings_%s), %s, R12", name, elemwiseTile)
	op("VLD1R (R12), [V%d.S4]", lastConstant)
	return lastConstant
}

func operandField(i int, name string) string {
	return fmt.Sprintf("(tile_src+%d*operand__size+operand_%s)(%s)", i, name, elemwiseTile)
}

func (m mode) generate() {
	routine(m.name, "t *tile")
	lastConstant = 32
	op("MOVD t+0(FP), %s", elemwiseTile)
	compute := m.prepare()
	if lastConstant < input(m.operands) {
		panic("too many constants")
	}
	op("MOVD tile_dst(%s), %s", elemwiseTile, elemwiseDst)
	op("MOVD ZR, %s", elemwiseRow)
	mark("row")
	for i := range m.operands {
		startOperand(i)
	}
	op("MOVD tile_n(%s), %s", elemwiseTile, elemwiseColumnsDue)
	for _, count := range []int{unroll * lanes, lanes, 1} {
		consume(elemwiseColumnsDue, count, func() { m.turn(count, compute) })
	}
	op("ADD $1, %s", elemwiseRow)
	op("MOVD tile_rows(%s), R12", elemwiseTile)
	op("CMP R12, %s", elemwiseRow)
	op("BLT row")
	op("RET")
}

// startOperand points an operand at its part of a row. A scalar is loaded here, once.
func startOperand(i int) {
	op("MOVD %s, R%d", operandField(i, "data"), i)
	op("MOVD %s, R12", operandField(i, "pitch"))
	op("MOVD %s, R%d", operandField(i, "step"), 4+i)
	op("MUL %s, R12", elemwiseRow)
	op("ADD R12<<2, R%d", i)
	unless(fmt.Sprintf("CBNZ R%d,", 4+i), func() {
		for u := range unroll {
			op("VLD1R (R%d), [V%d.S4]", i, input(i)+u)
		}
	})
}

// turn computes the next count outputs: one, or some whole vectors.
func (m mode) turn(count int, compute formula) {
	vectors := max(count/lanes, 1)
	for i := range m.operands {
		unless(fmt.Sprintf("CBZ R%d,", 4+i), func() {
			if count == 1 {
				op("FMOVS.P 4(R%d), F%d", i, input(i))
			} else {
				op("VLD1.P %d(R%d), %s", 4*count, i, list(input(i), vectors, "S4"))
			}
		})
	}
	for u := range vectors {
		compute(u, input(0)+u, input(1)+u, input(2)+u, input(3)+u)
	}
	if count == 1 {
		op("FMOVS.P F0, 4(%s)", elemwiseDst)
	} else {
		op("VST1.P %s, %d(%s)", list(0, vectors, "S4"), 4*count, elemwiseDst)
	}
}
