package elemwise

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// Rows is the loop of a mode of two operands, for another driver. It serves
// one thread at a time.
type Rows[T ops.Element] struct {
	loop loop
	log  *kernel.Log
	tile tile // here, since it would otherwise escape to the heap on every call
}

// NewRows returns the fastest loop of a mode that cannot fail. dtype names T.
func NewRows[T ops.Element](config kernel.Config, mode ops.ElemwiseMode, dtype ops.DType) Rows[T] {
	return Rows[T]{loop: chooseLoop(config.ISA, mode, dtype, dtype), log: config.Log}
}

// Name returns the loop's kernel name.
func (r *Rows[T]) Name() kernel.Name { return r.loop.name }

// Lanes returns the shortest row that repays a call.
func (r *Rows[T]) Lanes() int { return r.loop.lanes }

// Run sets dst[i·n + j] to the mode of a[i·aPitch + j] and b[i·bPitch + j], for
// i < rows and j < n. dst may be an operand whose pitch is n.
func (r *Rows[T]) Run(dst []T, rows, n int, a []T, aPitch int, b []T, bPitch int) {
	if aPitch == n && bPitch == n {
		rows, n = 1, rows*n
	}
	// The slicing proves the bounds for the assembly.
	t := &r.tile
	t.dst, t.rows, t.n = rawmem.Cast[byte](dst[:rows*n:len(dst)]), rows, n
	t.src[0] = operand{rawmem.Cast[byte](a[: (rows-1)*aPitch+n : len(a)]), aPitch, 1}
	t.src[1] = operand{rawmem.Cast[byte](b[: (rows-1)*bPitch+n : len(b)]), bPitch, 1}
	r.log.Note(r.loop.name)
	r.loop.run(t)
}

// Release forgets the memory of the last Run.
func (r *Rows[T]) Release() { r.tile = tile{} }
