package pool

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
)

const (
	// taskBytes of input take a few microseconds, the least worth giving to a thread.
	taskBytes = 64 << 10
	// pieceBytes is the least part of a pixel worth giving to a thread.
	pieceBytes = 512
	// storeCost is what a vector costs on its way through scratch memory, in taps.
	storeCost = 4
)

// pass pools an array, a block of output rows at a time. It folds whole windows
// straight from the input, or else separately: first each window's rows into
// one, and then the columns of that.
type pass struct {
	shape
	loops
	pixel, inRow, outRow int // in bytes
	separate             bool
	patterns             []pattern // if set, the columns are folded by sweeps

	// A block is some rows of one plane, or some whole planes. It is one task, or is cut by lanes into pieces.
	blockPlanes, blockRows int
	blocksDown             int // in a plane
	pieceLanes, pieces     int
	tasks                  int

	team     *parallel.Team
	workers  []worker
	log      *kernel.Log
	dst, src []byte // of the current run
}

// worker is one thread's scratch memory.
type worker struct {
	// The arguments of the loops are here, since they would otherwise escape to the heap.
	box   box
	sweep sweep

	folded     []byte    // a row for each output row of the block, between two margins
	rowsCounts []float32 // what each of those rows counts toward a divisor
	_          [kernel.CacheLine]byte
}

func newPass(s shape, l loops, config kernel.Config) *pass {
	p := &pass{shape: s, loops: l, pixel: s.lanes * l.size, log: config.Log}
	p.inRow, p.outRow = s.across.in*p.pixel, s.across.out*p.pixel
	if l.sweep != nil && p.repaysSweep() {
		p.patterns = patternsOf(&s.across, s.lanes, l.vector)
	}
	p.separate = p.patterns != nil || p.cheaperSeparately()
	threads := min(config.Threads, s.planes*max(s.down.in, s.down.out)*p.inRow/taskBytes)
	p.team = parallel.NewTeam(threads)
	p.cut(p.team.Threads())
	p.workers = make([]worker, p.team.Threads())
	for thread := range p.workers {
		w, rows := &p.workers[thread], p.blockPlanes*p.blockRows
		if p.separate {
			kernel.Reserve(config.Scratch, &w.folded, margin+rows*p.inRow+margin)
		}
		if p.patterns != nil && p.average {
			kernel.Reserve(config.Scratch, &w.rowsCounts, rows)
		}
	}
	return p
}

// cheaperSeparately counts the vectors that either way folds for an output row.
func (p *pass) cheaperSeparately() bool {
	if p.down.taps == 1 || p.lanes == 1 && p.across.whole() && p.down.dilation == 1 {
		return false // The taps are in one line.
	}
	outputs := p.across.out * intmath.CeilDiv(p.lanes, p.vector)
	inputs := intmath.CeilDiv(p.across.in*p.lanes, p.vector)
	return inputs*(p.down.taps+storeCost)+outputs*p.across.taps < outputs*p.down.taps*p.across.taps
}

// cut sizes the blocks and the pieces. Folded rows stay in the first-level cache.
func (p *pass) cut(threads int) {
	rows := taskBytes / (p.inRow * min(p.down.stride, p.down.in))
	if p.down.out == 1 {
		rows = taskBytes / (p.inRow * p.down.in)
	}
	if p.separate {
		rows = min(rows, kernel.Caches.L1/4/p.inRow)
	}
	p.blockRows = min(max(rows, 1), p.down.out)
	p.blockPlanes = min(max(rows/p.down.out, 1), p.planes)
	p.blocksDown = intmath.CeilDiv(p.down.out, p.blockRows)
	blocks := intmath.CeilDiv(p.planes, p.blockPlanes) * p.blocksDown

	p.pieceLanes = p.lanes
	if !p.separate && blocks < threads && p.pixel >= 2*pieceBytes {
		p.pieceLanes = intmath.RoundUp(intmath.CeilDiv(p.lanes, threads), pieceBytes/p.size)
	}
	p.pieces = intmath.CeilDiv(p.lanes, p.pieceLanes)
	p.tasks = blocks * p.pieces
}

// describe adds the pass's kernels and tables to info.
func (p *pass) describe(info *kernel.Info) {
	info.Add(p.fold.name)
	if p.patterns != nil {
		info.Add(p.sweep.name)
	}
	for i := range p.patterns {
		info.Workspace += p.patterns[i].bytes()
	}
}

func (p *pass) run(dst, src []byte) {
	p.dst, p.src = dst, src
	p.team.Run(p, p.tasks)
	p.dst, p.src = nil, nil
	for thread := range p.workers {
		w := &p.workers[thread]
		w.box.dst, w.box.src, w.sweep.dst = nil, nil, nil
	}
}
