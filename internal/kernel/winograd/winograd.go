// Package winograd computes float32 convolutions with fewer multiplications.
// With a scheme for each axis, a tile of outputs comes from its inputs d as
//
//	y = Aᵀ·[Σ over channels (G·w·Gᵀ) ⊙ (Bᵀ·d·B)]·A
//
// which is one matrix product for each point of the tile. A dilation only
// spaces out the cells of a tile.
//
// Tiles are transformed a block at a time. Each band of filters is then
// multiplied with the block and transformed back. No tile's arithmetic depends
// on the blocks or the threads.
//
//	block                    weights                           products
//	[point][tile][channel] × [panel][point][channel][filter] → [tile][point][filter]
//
// Rounding errors scale with the products at the points, which may dwarf the
// outputs: when a large input meets a large weight only outside the image or
// under a dead cell of a mask. So a run notes each filter's largest product, and
// is repeated on the direct kernels if that is too large or not finite.
package winograd

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/conv"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// leastDepth is the fewest channels in a group. With fewer, an output has too
	// few terms to be sure of dwarfing the transforms' errors.
	leastDepth = 8
	// leastGain is the speed that is worth the larger errors.
	leastGain = 1.1
)

// New prepares a convolution, on the direct kernels if the algorithm does not apply
// or would not pay. If Run is given a second input, that is the mask of an [ops.MaskConv].
func New(v *kernel.Conv, config kernel.Config) kernel.Program {
	if config.Direct || v.Input.DType != ops.Float32 || v.Window == (ops.HW{1, 1}) {
		return conv.New(v, config)
	}
	directCost := conv.Cycles(v, config.ISA) * float64(v.Batch*v.Out[0]*v.Out[1])
	tiled, budget := v, directCost
	squares := newSquares(v)
	if squares != nil {
		tiled = squares.convert(v)
		budget -= squareCycles * float64(squares.elements())
	}
	if t := cheapestTiling(tiled, config, budget/leastGain); t != nil {
		if weights, ok := t.pack(tiled); ok {
			config.Epilogue = nil // The direct kernels only stand by.
			p := newProgram(tiled, config, t, weights)
			p.squares, p.directCost = squares, directCost
			config.Scratch.Share(func() { p.reserve(v, config) }, func() { p.direct = conv.New(v, config) })
			return p
		}
	}
	return conv.New(v, config)
}

// cheapestTiling returns nil if none costs less than the least so far.
func cheapestTiling(v *kernel.Conv, config kernel.Config, least float64) (best *tiling) {
	set := table.For(config.ISA)
	if v.Window == (ops.HW{1, 1}) || v.Channels/v.Groups < leastDepth || v.Filters/v.Groups < set.least {
		return nil
	}
	rows, cols := axesOf(v, set, 0), axesOf(v, set, 1)
	if len(rows) == 0 || len(cols) == 0 {
		return nil
	}
	filters := cutFilters(v, set, config.ISA)
	for _, row := range rows {
		for _, col := range cols {
			t := newTiling(v, set, filters, row, col)
			t.sharedBytes = config.SharedBytes
			if cost := t.cost(v.Batch * t.perImage()); cost < least {
				best, least = t, cost
			}
		}
	}
	return best
}
