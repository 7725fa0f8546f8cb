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
	settings
}

// compute runs the loop on a tile whose operands are set.
func (l *loop) compute(t *tile) {
	t.settings = l.settings
	l.run(t)
}

const (
	portableLanes                    = 8 // of the Go twins
	assemblyRowCost, portableRowCost = 8, 16
)

// family is the assembly for one kind of data. It has a table for each mode, so that an
// instruction set need not have them all. The Go twins take the place of the entry for Generic.
type family struct {
	suffix string // of its kernels' names
	tables map[ops.ElemwiseMode]kernel.Table[loop]
}

func newFamily(suffix string) family {
	return family{suffix, map[ops.ElemwiseMode]kernel.Table[loop]{}}
}

var (
	float32Loops = newFamily("f32")
	clampedLoops = newFamily("clamp-f32") // with an activation
)

// routines is the assembly of one instruction set.
type routines map[ops.ElemwiseMode]func(*tile)

// declare registers assembly.
func (f family) declare(isa *kernel.ISA, lanes int, all routines) {
	for mode, run := range all {
		if f.tables[mode] == nil {
			f.tables[mode] = kernel.Table[loop]{}
		}
		name := kernel.Declare(isa, "elemwise/"+mode.String()+"-"+f.suffix)
		f.tables[mode][isa] = loop{name: name, run: run, lanes: lanes, rowCost: assemblyRowCost}
	}
}

func (f family) find(isa *kernel.ISA, mode ops.ElemwiseMode) (loop, bool) {
	l := f.tables[mode].For(isa)
	return l, l.run != nil
}

// goNames lacks Mean, which is a sum and then a division.
var goNames = func() (names [ops.Round + 1]kernel.Name) {
	for mode := ops.Add; mode <= ops.Round; mode++ {
		if mode != ops.Mean {
			names[mode] = kernel.Declare(kernel.Generic, "elemwise/"+mode.String())
		}
	}
	return names
}()

// chooseLoop returns the fastest loop for an operator's mode, given the type of its
// first operand and of its last. Only Where lets the two types differ.
func chooseLoop(isa *kernel.ISA, op *ops.Elemwise, first, last ops.DType) loop {
	if l, ok := float32Loops.find(isa, op.Mode); ok && first == ops.Float32 && last == ops.Float32 {
		l.alpha, l.beta = coefficients(op)
		return l
	}
	return [...]func(*ops.Elemwise, int) loop{
		ops.Float32: floatLoop[float32], ops.Float64: floatLoop[float64],
		ops.Int8: integerLoop[int8], ops.Uint8: integerLoop[uint8], ops.Bool: integerLoop[uint8],
		ops.Int16: integerLoop[int16], ops.Int32: integerLoop[int32], ops.Int64: integerLoop[int64],
	}[first](op, last.Size()).inGo(goNames[op.Mode])
}

// inGo completes a portable loop.
func (l loop) inGo(name kernel.Name) loop {
	l.name, l.lanes, l.rowCost = name, portableLanes, portableRowCost
	return l
}

// coefficients returns α and β, with the default of ELU's β.
func coefficients(op *ops.Elemwise) (alpha, beta float32) {
	if op.Mode == ops.ELU && op.Beta == 0 {
		return op.Alpha, 1
	}
	return op.Alpha, op.Beta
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
