package conv

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	maxPositions = 384
	// A block's input may grow up to maxStageBytes for the sake of minPositions,
	// which share the cost of fetching the weights.
	maxStageBytes = 1 << 20
	minPositions  = 64
	// minRows limits the share of staged rows that neighbouring blocks repeat.
	minRows = 4
)

var (
	// stageBytes leaves room for a panel beside a block's input in the level-2 cache.
	stageBytes = kernel.Caches.L2 * 3 / 8
	// planarStageBytes is what a block may take to keep its rows long.
	planarStageBytes = min(kernel.Caches.L2*5/4, maxStageBytes)
	// finishBytes keeps a block's output in the level-2 cache until its epilogue.
	finishBytes = kernel.Caches.L2 / 4
	// sumsBytes keeps a panel's sums in the level-1 cache on their way to the output.
	sumsBytes = kernel.Caches.L1 * 3 / 4
)

// axis is the rows or the columns of a convolution.
type axis struct {
	in, out, window, stride, dilation, before int
}

// axesOf returns the rows and the columns. A pointwise convolution is seen as
// one long row, which can be cut anywhere.
func axesOf(v *kernel.Conv) (rows, cols axis) {
	one := ops.HW{1, 1}
	if v.Window == one && v.Stride == one && !padded(v) && !v.Spaced() {
		area := v.In[0] * v.In[1]
		return axis{1, 1, 1, 1, 1, 0}, axis{area, area, 1, 1, 1, 0}
	}
	of := func(i int) axis { return axis{v.In[i], v.Out[i], v.Window[i], v.Stride[i], v.Dilation[i], v.Before[i]} }
	return of(0), of(1)
}

func padded(v *kernel.Conv) bool { return v.Before != ops.HW{} || v.After != ops.HW{} }

// span returns the length of the input that lies under n outputs.
func (a axis) span(n int) int { return (n-1)*a.stride + (a.window-1)*a.dilation + 1 }

// sparse reports whether the windows of n outputs, laid end to end, are shorter
// than their span. They are then staged that way, so that no stride or dilation
// can inflate the stage.
func (a axis) sparse(n int) bool { return n*a.window < a.span(n) }

// staged returns the length of the stage for n outputs.
func (a axis) staged(n int) int { return min(n*a.window, a.span(n)) }

// stagedAxis is an axis with the form that it has in the stage, where tap t of
// a block's output o is cell o·outputStep + t·tapStep.
type stagedAxis struct {
	axis
	gathered            bool
	outputStep, tapStep int
}

func (a axis) stage(gathered bool) stagedAxis {
	if gathered {
		return stagedAxis{a, true, a.window, 1}
	}
	return stagedAxis{a, false, a.stride, a.dilation}
}

func (a *stagedAxis) cells(outputs int) int {
	return (outputs-1)*a.outputStep + (a.window-1)*a.tapStep + 1
}

// source returns the input cell, or −1 for a zero, that a cell of the stage
// holds for the block that begins at output first.
func (a *stagedAxis) source(mode ops.PadMode, first, cell int) int {
	if a.gathered {
		cell = cell/a.window*a.stride + cell%a.window*a.dilation
	}
	return kernel.Source(mode, first*a.stride-a.before+cell, a.in)
}

// extent counts images, rows and columns of output.
type extent struct{ images, rows, cols int }

func (e extent) positions() int { return e.images * e.rows * e.cols }

// block is a box of output positions.
type block struct {
	image, row, col int
	extent
}

// blockExtent returns the size of the blocks, given the bytes of a staged pixel
// and the most positions wanted, which a tile takes tileRows at a time. It
// prefers whole images, then whole rows.
// Planar tensors are read and written in stretches no longer than a block's
// rows, and short ones defeat prefetching, so their rows are cut later.
func blockExtent(batch int, rows, cols axis, pixelBytes, positions, tileRows int, planar bool) extent {
	budget := float64(stageBytes)
	fits := func(e extent) bool {
		bytes := float64(e.images) * float64(rows.staged(e.rows)) * float64(cols.staged(e.cols)) * float64(pixelBytes)
		return e.positions() <= positions && (bytes <= budget || e.positions() <= minPositions && bytes <= maxStageBytes)
	}
	e := extent{min(batch, positions), min(rows.out, positions), min(cols.out, positions)}
	shrink := func(length *int, least int) {
		for *length > least && !fits(e) {
			*length--
		}
	}
	shrink(&e.images, 1)
	shrink(&e.rows, minRows)
	if planar {
		budget = float64(planarStageBytes)
	}
	shrink(&e.cols, 1)
	shrink(&e.rows, 1)

	even := func(total, most int) int { return intmath.CeilDiv(total, intmath.CeilDiv(total, most)) }
	most := e.cols
	e = extent{even(batch, e.images), even(rows.out, e.rows), even(cols.out, e.cols)}
	// Rows that are cut anyway are best cut into whole tiles and whole vectors.
	whole := 4 * tileRows
	if rounded := intmath.RoundUp(e.cols, whole); e.cols < cols.out && rounded <= most {
		e.cols = rounded
	}
	return e
}
