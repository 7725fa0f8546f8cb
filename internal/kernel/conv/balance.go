package conv

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
)

// codePositions returns the positions that suit a block whose kernels write 8-bit codes, given the bytes of a
// staged pixel. Few channels take so little time that only a large block repays its calls of Go functions.
func codePositions(pixelBytes int) int { return min(kernel.Caches.L1/pixelBytes, 4*maxPositions) }

// blocksOf returns how many blocks of extent e cover each axis.
func (all extent) blocksOf(e extent) extent {
	return extent{
		intmath.CeilDiv(all.images, e.images), intmath.CeilDiv(all.rows, e.rows), intmath.CeilDiv(all.cols, e.cols),
	}
}

// slicesFor returns the parts into which the panels are cut, for so many blocks to make so many tasks.
func (p *program[X, S]) slicesFor(blocks, tasks int) int {
	return min(len(p.panels), intmath.CeilDiv(tasks, blocks))
}

// balanced returns the extent of at most so many positions that leaves the busiest thread least to do.
// Wide panels make few tasks, and of three equal ones, one of two threads would do twice the other's work.
func (p *program[X, S]) balanced(all extent, positions, tasks int, extentOf func(positions int) extent) extent {
	const extraBlocks = 4 // the most that are tried
	threads := p.team.Threads()
	busiest := func(e extent) float64 {
		blocks := all.blocksOf(e).positions()
		slices := p.slicesFor(blocks, tasks)
		// Fetching the weights again and ending on a partial tile cost a block about two tiles.
		return float64(intmath.CeilDiv(blocks*slices, threads)*(e.positions()+2*p.tileRows)) / float64(slices)
	}
	best := extentOf(positions)
	fewest := all.blocksOf(best).positions()
	if threads == 1 || fewest*len(p.panels) >= 2*tasks {
		return best
	}
	for blocks := fewest + 1; blocks <= fewest+extraBlocks; blocks++ {
		if e := extentOf(intmath.CeilDiv(all.positions(), blocks)); busiest(e) < busiest(best) {
			best = e
		}
	}
	return best
}
