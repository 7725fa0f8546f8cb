package main

import "fmt"

// A cell of package depthwise fills two neighbouring vectors.
const (
	cellLanes = 2 * lanes
	cellShift = 5
	cellSize  = 1 << cellShift
)

// These registers mean the same in all depthwise routines. R0 points to the arguments.
const rowsLeft, blocksLeft, pixel = "R1", "R2", "R3"

func depthwiseRoutines(a *asm) {
	gatherer{structured{a, "gathering"}}.generate()
	(&convolver{structured: structured{a, "convolution"}}).convolve()
	(&convolver{structured: structured{a, "sweep"}}).sweep()
	scatterer{structured: structured{a, "scattering"}}.generate()
}

// structured emits a routine whose one argument points to a struct.
type structured struct {
	*asm
	argument string // the name of the struct
}

func (s structured) begin(name string) {
	s.routineOf(name, "args *"+s.argument)
	s.load(pixel, "pixel")
}

// field addresses a field of the argument; "ring+8" is the length of a slice.
func (s structured) field(name string) string { return fmt.Sprintf("(%s_%s)(R0)", s.argument, name) }

func (s structured) load(register, name string) { s.op("MOVD %s, %s", s.field(name), register) }

// advance adds a field, shifted left, to a register.
func (s structured) advance(register, name string, shift int) {
	s.load(scratch, name)
	s.op("ADD %s<<%d, %s", scratch, shift, register)
}

// broadcast fills the lanes of a vector with a field of their size.
func (s structured) broadcast(v int, arrangement, name string) {
	s.op("ADD $%s_%s, R0, %s", s.argument, name, scratch)
	s.op("VLD1R (%s), [V%d.%s]", scratch, v, arrangement)
}

// when emits a body that runs if the low byte of a field has a value.
func (s structured) when(name string, value any, body func()) {
	s.op("MOVBU %s, %s", s.field(name), scratch)
	s.op("CMP $%v, %s", value, scratch)
	s.unless("BNE", body)
}

// variant is like when, for a body that does all the routine's work.
func (s structured) variant(name string, value any, body func()) {
	s.when(name, value, func() {
		s.op("// %s is %v.", name, value)
		body()
		s.op("RET")
	})
}

// These registers walk a rectangle in gather and scatter, which copy between
// a tensor and cells.
const (
	tensorRow, cellRow, blockCells, block = "R4", "R5", "R6", "R7"
	tensorAt, cellsAt, column, lastColumn = "R8", "R9", "R10", "R11"
)

// eachBlock runs a body for every block of every row. The fields that it is
// given hold the steps of tensorRow, cellRow and blockCells.
func (s structured) eachBlock(tensorStep, rowStep, blockStep string, startRow, body func()) {
	s.load(rowsLeft, "rows")
	s.repeat("row", rowsLeft, func() {
		s.load(block, "blocks")
		s.load(blocksLeft, "blocks+8")
		s.op("MOVD %s, %s", cellRow, blockCells)
		startRow()
		s.repeat("block", blocksLeft, func() {
			body()
			s.op("ADD $block__size, %s", block)
			s.advance(blockCells, blockStep, cellShift)
		})
		s.advance(tensorRow, tensorStep, 0)
		s.advance(cellRow, rowStep, cellShift)
	})
}

// eachPixel runs a body for every column of a block in NHWC. The body moves
// tensorAt and cellsAt on. offsets is the block's field that places its lanes.
func (s structured) eachPixel(offsets string, body func()) {
	s.op("MOVD block_%s(%s), %s", offsets, block, tensorAt)
	s.op("ADD %s, %s", tensorRow, tensorAt)
	s.op("MOVD %s, %s", blockCells, cellsAt)
	s.load(column, "columns")
	s.repeat("column", column, body)
}

// laneOffset names the register that holds the offset of a lane's plane.
func laneOffset(lane int) string { return fmt.Sprint("R", 19+lane) }

// eachSquare runs a body for every four columns of a block in NCHW, or for the
// first four if there are fewer.
func (s structured) eachSquare(offsets string, body func()) {
	for lane := range cellLanes {
		s.op("MOVD (block_%s+%d)(%s), %s", offsets, 8*lane, block, laneOffset(lane))
	}
	s.load(lastColumn, "columns")
	s.op("SUBS $%d, %s", lanes, lastColumn)
	s.op("CSEL LT, ZR, %s, %[1]s", lastColumn)
	s.overlapping(column, lastColumn, lanes, func() {
		s.op("MADD %s, %s, %s, %s", pixel, tensorRow, column, tensorAt)
		s.op("ADD %s<<%d, %s, %s", column, cellShift, blockCells, cellsAt)
		body()
	})
}

// transposeCells turns four columns of eight lanes, in V0 to V7, into four
// cells whose halves are V(i) and V(4+i), or back. It overwrites V8 to V11.
func (a *asm) transposeCells() {
	a.transposeBy(0, cellLanes, "S4", "D2")
	a.transposeBy(lanes, cellLanes, "S4", "D2")
}
