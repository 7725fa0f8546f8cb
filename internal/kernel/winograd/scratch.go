package winograd

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/internal/kernel/winograd/scheme"
)

// Between its two passes, a tile has its rows midPitch apart on the way out, and its columns on the way in.
const midPitch = scheme.MostPoints * mostChannels

var midGrid = func() (g grid) {
	g.along.setEvenly(scheme.MostPoints, 0, midPitch)
	g.across.setEvenly(scheme.MostPoints, 0, mostChannels)
	return g
}()

// scratch is a thread's memory, and the block that it holds. A tile takes this way:
//
//	input ─first→ mid ─second→ tiles ─Product→ products ─third→ mid ─last→ output
type scratch struct {
	gemm.Product[float32, float32] // of the block's tiles, with a batch of points
	first, second, third, last     pass

	held                      int // block·groups + group, or −1
	inputs                    grid
	outputs                   []grid // for each tile
	mid, tiles, products      []float32
	discard                   []float32 // a pixel for outputs beyond the image
	productPeaks, outputPeaks []uint32  // for each filter
	_                         [kernel.CacheLine]byte
}

func (s *scratch) reserve(t *tiling, arena *kernel.Arena) {
	kernel.Reserve(arena, &s.Starts, t.perBlock()+t.stripRows)
	kernel.Reserve(arena, &s.Targets, t.perBlock()+t.stripRows)
	kernel.Reserve(arena, &s.outputs, t.perBlock())
	kernel.Reserve(arena, &s.mid, scheme.MostPoints*midPitch)
	kernel.Reserve(arena, &s.tiles, t.points()*t.pointPitch())
	kernel.Reserve(arena, &s.products, t.perBlock()*t.productPitch())
	kernel.Reserve(arena, &s.discard, mostChannels)
	kernel.Reserve(arena, &s.productPeaks, t.Filters)
	kernel.Reserve(arena, &s.outputPeaks, t.Filters)
	s.Runs, s.Depth, s.Prefetch = []int{0}, t.depth, true
	s.InPitch, s.OutPitch = t.pointPitch(), t.width
}

// reset readies the memory for a run, and sets what the passes of all tiles have in common.
func (s *scratch) reset(p *program) {
	s.held, s.Bias = -1, p.zeros
	clear(s.productPeaks)
	clear(s.outputPeaks)
	rows, cols := &p.rows, &p.cols
	s.first = pass{
		grid: &s.inputs, spare: p.zeros, packed: s.mid, step: mostChannels, pitch: midPitch, lines: cols.Points,
		ahead: cols.Outputs * cols.Stride * cols.dilation * cols.inStep,
	}
	s.second = pass{
		grid: &midGrid, scattered: s.mid, spare: p.zeros, step: s.InPitch, pitch: cols.Points * s.InPitch, lines: rows.Points,
	}
	s.third = pass{
		grid: &midGrid, scattered: s.mid, spare: s.discard, step: cols.Points * p.width, pitch: p.width, lines: cols.Points,
	}
	s.last = pass{
		spare: s.discard, packed: s.mid, step: mostChannels, pitch: midPitch, lines: rows.Outputs,
		ahead: cols.Outputs * cols.dilation * cols.outStep, limits: p.limits,
	}
}
