package main

import "fmt"

// elemwise emits the loop of one mode. Operand i walks along a row in R(i), has
// its step in R(4+i), and fills the vectors from input(i) on. Results begin at
// V0, formulas may overwrite V4 to V7, and constants are counted down from V31.
type elemwise struct {
	*asm
	operands  int
	constants int
}

const (
	unroll                          = 4 // vectors per turn of the main loop
	elemwiseTile, elemwiseDst       = "R8", "R9"
	elemwiseRow, elemwiseColumnsDue = "R10", "R11"
)

func input(operand int) int { return 8 + unroll*operand }

func elemwiseRoutines(a *asm) {
	for _, m := range modes {
		(&elemwise{asm: a, operands: m.operands}).generate(m)
	}
}

// constant returns a vector that holds a value throughout the loop.
func (e *elemwise) constant(value float64) int {
	e.constants++
	v := 32 - e.constants
	if v < input(e.operands) {
		panic("too many constants")
	}
	e.splat(v, value)
	return v
}

func operandField(i int, name string) string {
	return fmt.Sprintf("(tile_src+%d*operand__size+operand_%s)(%s)", i, name, elemwiseTile)
}

func (e *elemwise) generate(m mode) {
	e.routine(m.name, "t *tile")
	compute := m.prepare(e)
	e.op("MOVD t+0(FP), %s", elemwiseTile)
	e.op("MOVD tile_dst(%s), %s", elemwiseTile, elemwiseDst)
	e.op("MOVD ZR, %s", elemwiseRow)
	e.mark("row")
	for i := range e.operands {
		e.start(i)
	}
	e.op("MOVD tile_n(%s), %s", elemwiseTile, elemwiseColumnsDue)
	for _, count := range []int{unroll * lanes, lanes, 1} {
		e.consume(elemwiseColumnsDue, count, func() { e.turn(count, compute) })
	}
	e.op("ADD $1, %s", elemwiseRow)
	e.op("MOVD tile_rows(%s), R12", elemwiseTile)
	e.op("CMP R12, %s", elemwiseRow)
	e.op("BLT row")
	e.op("RET")
}

// start points an operand at its part of a row. A scalar is loaded here, once.
func (e *elemwise) start(i int) {
	e.op("MOVD %s, R%d", operandField(i, "data"), i)
	e.op("MOVD %s, R12", operandField(i, "pitch"))
	e.op("MOVD %s, R%d", operandField(i, "step"), 4+i)
	e.op("MUL %s, R12", elemwiseRow)
	e.op("ADD R12<<2, R%d", i)
	e.unless(fmt.Sprintf("CBNZ R%d,", 4+i), func() {
		for u := range unroll {
			e.op("VLD1R (R%d), [V%d.S4]", i, input(i)+u)
		}
	})
}

// turn computes the next count outputs: one, or some whole vectors.
func (e *elemwise) turn(count int, compute formula) {
	vectors := max(count/lanes, 1)
	for i := range e.operands {
		e.unless(fmt.Sprintf("CBZ R%d,", 4+i), func() {
			if count == 1 {
				e.op("FMOVS.P 4(R%d), F%d", i, input(i))
			} else {
				e.op("VLD1.P %d(R%d), %s", 4*count, i, list(input(i), vectors, "S4"))
			}
		})
	}
	for u := range vectors {
		compute(u, input(0)+u, input(1)+u, input(2)+u, input(3)+u)
	}
	if count == 1 {
		e.op("FMOVS.P F0, 4(%s)", elemwiseDst)
	} else {
		e.op("VST1.P %s, %d(%s)", list(0, vectors, "S4"), 4*count, elemwiseDst)
	}
}
