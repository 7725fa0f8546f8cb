package elemwise

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// loop computes one mode for one element type.
type loop struct {
	name    kernel.Name
	run     func(*tile)
	lanes   int // rows are best cut at multiples
	rowCost int // how many elements could be expanded in the time that it takes to start a row
	// check, if set, returns the first output that divides by zero, or −1.
	check func(*tile) int
}

const (
	portableLanes                    = 8 // of the Go twins
	assemblyRowCost, portableRowCost = 8, 16
)

// float32Loops has a table for each mode, so that an instruction set need not
// have them all. The Go twins take the place of the entry for Generic.
var float32Loops = map[ops.ElemwiseMode]kernel.Table[loop]{}

// declareFloat32 registers an instruction set's assembly.
func declareFloat32(isa *kernel.ISA, lanes int, routines map[ops.ElemwiseMode]func(*tile)) {
	for mode, run := range routines {
		if float32Loops[mode] == nil {
			float32Loops[mode] = kernel.Table[loop]{}
		}
		name := kernel.Declare(isa, "elemwise/"+mode.String()+"-f32")
		float32Loops[mode][isa] = loop{name: name, run: run, lanes: lanes, rowCost: assemblyRowCost}
	}
}

var goNames = func() (names []kernel.Name) {
	for mode := ops.Add; mode <= ops.HSwish; mode++ {
		names = append(names, kernel.Declare(kernel.Generic, "elemwise/"+mode.String()))
	}
	return names
}()

// chooseLoop returns the fastest loop for a mode, the type of its first operand
// and that of its output. Only Where lets the two types differ.
func chooseLoop(isa *kernel.ISA, mode ops.ElemwiseMode, first, dtype ops.DType) loop {
	if l := float32Loops[mode].For(isa); l.run != nil && first == ops.Float32 && dtype == ops.Float32 {
		return l
	}
	l := [...]func(ops.ElemwiseMode, int) loop{
		ops.Float32: floatLoop[float32], ops.Float64: floatLoop[float64],
		ops.Int8: integerLoop[int8], ops.Uint8: integerLoop[uint8], ops.Bool: integerLoop[uint8],
		ops.Int16: integerLoop[int16], ops.Int32: integerLoop[int32], ops.Int64: integerLoop[int64],
	}[first](mode, dtype.Size())
	l.name, l.lanes, l.rowCost = goNames[mode], portableLanes, portableRowCost
	return l
}

// row is an operand's part of one row of a tile.
type row[T any] struct {
	data []T
	mask int // all ones for a vector, 0 for a scalar
}

func (r row[T]) at(i int) T { return r.data[i&r.mask] }

func rowOf[T any](o *operand, r int) row[T] {
	return row[T]{rawmem.Cast[T](o.data)[r*o.pitch:], -o.step}
}

// byRows makes a loop from a function that computes one row. Operands that the
// mode lacks are empty.
func byRows[A, T any](compute func(y []T, a row[A], b, c, d row[T])) loop {
	return loop{run: func(t *tile) {
		y := rawmem.Cast[T](t.dst)
		for r := range t.rows {
			compute(y[r*t.n:][:t.n],
				rowOf[A](&t.src[0], r), rowOf[T](&t.src[1], r), rowOf[T](&t.src[2], r), rowOf[T](&t.src[3], r))
		}
	}}
}
