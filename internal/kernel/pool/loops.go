package pool

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// loop is one routine, and the work that it takes.
type loop[Work any] struct {
	name kernel.Name
	run  func(*Work)
}

// loops has the routines for one kind of pooling and one element type.
type loops struct {
	average bool
	size    int  // the bytes of an element
	vector  int  // the elements of a vector, a power of two
	masks   bool // fold takes any n. Otherwise, n is less than a vector or a multiple of one.

	fold *loop[box]
	// fold can do the work of the other two, which may be nil.
	reduce *loop[box] // for n = 1 and one row of taps that lie end to end
	sweep  *loop[sweep]
}

// The assembly, which is for float32. The Go twin takes the place of the entry for Generic.
var maxLoops, sumLoops = kernel.Table[loops]{}, kernel.Table[loops]{}

// quad is the 8-bit codes that take the place of one float32, in the assembly for their maximum.
const quad = 4

// quadLoops has that assembly, for pixels of whole quads.
var quadLoops = map[ops.DType]kernel.Table[loops]{ops.Int8: {}, ops.Uint8: {}}

// declareQuads registers that of one type. Call declare first.
func declareQuads(isa *kernel.ISA, dtype ops.DType, fold func(*box)) {
	floats, name := maxLoops[isa], kernel.Declare(isa, "pool/fold-max-"+dtype.String())
	quadLoops[dtype][isa] = loops{size: quad, vector: floats.vector, masks: floats.masks, fold: &loop[box]{name, fold}}
}

// routines is the assembly of one kind of pooling.
type routines struct {
	fold, reduce func(*box)
	sweep        func(*sweep)
}

// declare registers an instruction set's assembly.
func declare(isa *kernel.ISA, vector int, masks bool, maximum, sum routines) {
	entry := func(kind string, r routines) loops {
		return loops{
			vector: vector, masks: masks,
			fold:   &loop[box]{kernel.Declare(isa, "pool/fold-"+kind), r.fold},
			reduce: &loop[box]{kernel.Declare(isa, "pool/reduce-"+kind), r.reduce},
			sweep:  &loop[sweep]{kernel.Declare(isa, "pool/sweep-"+kind), r.sweep},
		}
	}
	maxLoops[isa], sumLoops[isa] = entry("max", maximum), entry("sum", sum)
}

func chooseLoops(isa *kernel.ISA, dtype ops.DType, average bool) loops {
	table := maxLoops
	if average {
		table = sumLoops
	}
	l := table.For(isa)
	if l.fold == nil || dtype != ops.Float32 {
		l = loops{vector: 1, fold: portable(dtype, average)}
	}
	l.average, l.size = average, dtype.Size()
	return l
}
