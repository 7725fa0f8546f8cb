package move

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/conv"
	"github.com/opexplorer/opexplorer/internal/kernel/pad"
)

const (
	// leastSide is that of the squares which are transposed in registers.
	leastSide = 8
	// A leaf writes so many bytes for each of so many columns of the input.
	leafRowBytes, leafColumns = 512, 64
)

var squaresName = kernel.Declare(kernel.Generic, "move/squares")

// planSquares serves a copy of 1 or 4 bytes in which the input runs along one axis, and the output along another.
func planSquares(s strided, config kernel.Config) *nest {
	last := len(s.axes) - 1
	across := slices.IndexFunc(s.axes[:last], func(a axis) bool { return a.src == s.unit })
	if across < 0 || s.unit != 1 && s.unit != 4 {
		return nil
	}
	rows, cols := s.axes[last], s.axes[across] // of the input
	if min(rows.n, cols.n) < leastSide || rows.dst != s.unit || rows.src <= 0 {
		return nil
	}
	n := &nest{
		name:  squaresName,
		loops: around(without(s.axes[:last], across), newLoop(cols, leafColumns, 1), newLoop(rows, leafRowBytes/s.unit, 0)),
	}
	if s.unit == 1 {
		n.kernel = transposing(conv.ByteTransposer(config), cols.dst, rows.src)
	} else {
		n.kernel = transposing(conv.Transposer(config), cols.dst/s.unit, rows.src/s.unit)
	}
	return n
}

func transposing[T any](
	transpose func(dst []T, dstPitch int, src []T, srcPitch, rows, cols int), dstPitch, srcPitch int,
) func(*pad.Copier, []byte, []byte, leaf) {
	return func(_ *pad.Copier, dst, src []byte, l leaf) {
		transpose(rawmem.Cast[T](dst[l.dst:]), dstPitch, rawmem.Cast[T](src[l.src:]), srcPitch, l.sides[0], l.sides[1])
	}
}
