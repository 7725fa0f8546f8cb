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

func depthwiseRoutines() {
	gather()
	new(convolver).convolve()
	new(convolver).sweep()
	scatter()
}

// argument names the struct to which the one argument of the routine in progress points.
var argument string

func begin(name, structure string) {
	argument = structure
	routineOf(name, "args *"+argument)
	load(pixel, "pixel")
}

// field addresses a field of the argument; "ring+8" is the length of a slice.
func field(name string) string { return fmt.Sprintf("(%s_%s)(R0)", argument, name) }

func load(register, name string) { op("MOVD %s, %s", field(name), register) }

// advance adds a field, shifted left, to a register.
func advance(register, name string, shift int) {
	load(scratch, name)
	op("ADD %s<<%d, %s", scratch, shift, register)
}

// broadcast fills the lanes of a vector with a field of their size.
func broadcast(v int, arrangement, name string) {
	op("ADD $%s_%s, R0, %s", argument, name, scratch)
	op("VLD1R (%s), [V%d.%s]", scratch, v, arrangement)
}

// when emits a body that runs if the low byte of a field has a value.
func when(name string, value any, body func()) {
	op("MOVBU %s, %s", field(name), scratch)
	op("CMP $%v, %s", value, scratch)
	unless("BNE", body)
}

// variant is like when, for a body that does all the routine's work.
func variant(name string, value any, body func()) {
	when(name, value, func() {
		op("// %s is %v.", name, value)
		body()
		op("RET")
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
func eachBlock(tensorStep, rowStep, blockStep string, startRow, body func()) {
	load(rowsLeft, "rows")
	repeat("row", rowsLeft, func() {
		load(block, "blocks")
		load(blocksLeft, "blocks+8")
		op("MOVD %s, %s", cellRow, blockCells)
		startRow()
		repeat("block", blocksLeft, func() {
			body()
			op("ADD $block__size, %s", block)
			advance(blockCells, blockStep, cellShift)
		})
		advance(tensorRow, tensorStep, 0)
		advance(cellRow, rowStep, cellShift)
	})
}

// eachPixel runs a body for every column of a block in NHWC. The body moves
// tensorAt and cellsAt on. offsets is the block's field that places its lanes.
func eachPixel(offsets string, body func()) {
	op("MOVD block_%s(%s), %s", offsets, block, tensorAt)
	op("ADD %s, %s", tensorRow, tensorAt)
	op("MOVD %s, %s", blockCells, cellsAt)
	load(column, "columns")
	repeat("column", column, body)
}

// laneOffset names the register that holds the offset of a lane's plane.
func laneOffset(lane int) string { return fmt.Sprint("R", 19+lane) }

// eachSquare runs a body for every four columns of a block in NCHW, or for the
// first four if there are fewer.
func eachSquare(offsets string, body func()) {
	for lane := range cellLanes {
		op("MOVD (block_%s+%d)(%s), %s", offsets, 8*lane, block, laneOffset(lane))
	}
	load(lastColumn, "columns")
	op("SUBS $%d, %s", lanes, lastColumn)
	op("CSEL LT, ZR, %s, %[1]s", lastColumn)
	overlapping(column, lastColumn, lanes, func() {
		op("MADD %s, %s, %s, %s", pixel, tensorRow, column, tensorAt)
		op("ADD %s<<%d, %s, %s", column, cellShift, blockCells, cellsAt)
		body()
	})
}

// eachLane runs a body for every lane of a square, with its address in scratch.
func eachLane(body func(lane int)) {
	for lane := range cellLanes {
		op("ADD %s, %s, %s", laneOffset(lane), tensorAt, scratch)
		body(lane)
	}
}

// transposeCells turns four columns of eight lanes, in V0 to V7, into four
// cells whose halves are V(i) and V(4+i), or back. It overwrites V8 to V11.
func transposeCells() {
	transposeBy(0, cellLanes, "S4", "D2")
	transposeBy(lanes, cellLanes, "S4", "D2")
}
