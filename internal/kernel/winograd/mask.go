package winograd

import (
	"iter"
	"math"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel/mask"
	"github.com/opexplorer/opexplorer/ops"
)

// readMask finds the live cells and tiles, and reports whether the tiles cost less than the cells alone.
func (p *program) readMask(m ops.AnyTensor) bool {
	direct := p.directCost * float64(mask.Read(p.live, m)) / float64(len(p.live))
	dead := len(p.order)
	p.liveTiles = 0
	for tile := range p.order {
		if p.anyLive(tile) {
			p.order[p.liveTiles] = int32(tile)
			p.liveTiles++
		} else {
			dead--
			p.order[dead] = int32(tile)
		}
	}
	return p.cost(p.Batch*p.liveTiles) < direct
}

func (p *program) anyLive(tile int) bool {
	for position := range p.positions(tile) {
		if p.live[position] {
			return true
		}
	}
	return false
}

// positions yields row·columns + column for each output of a tile.
func (t *tiling) positions(tile int) iter.Seq[int] {
	return func(yield func(int) bool) {
		rows, cols := t.spans(tile)
		for i := range rows.count {
			for j := range cols.count {
				if !yield((rows.first+i*t.rows.dilation)*t.Out[1] + cols.first + j*t.cols.dilation) {
					return
				}
			}
		}
	}
}

// findKept notes which outputs of a tile exist and are live.
func (p *program) findKept(g *grid, rows, cols span) {
	clear(g.keep[:])
	for i := range rows.count {
		first := (rows.first+i*p.rows.dilation)*p.Out[1] + cols.first
		for j := range cols.count {
			keep := uint32(math.MaxUint32)
			if p.isMasked {
				keep *= uint32(rawmem.Cast[uint8](p.live)[first+j*p.cols.dilation])
			}
			g.keep[i][j] = keep
		}
	}
}

// clearDead zeroes a block's share of the tiles without a live cell.
func (p *program) clearDead(block int) {
	dead := p.order[p.liveTiles:]
	all := p.Batch * len(dead)
	for i := block * all / p.blocks; i < (block+1)*all/p.blocks; i++ {
		image := p.output[i/len(dead)*p.outImage:]
		for position := range p.positions(int(dead[i%len(dead)])) {
			clear(image[position*p.Filters:][:p.Filters])
		}
	}
}
