package conv

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

// The paths of the driver, which all instruction sets share.
var (
	pathInPlace  = kernel.Declare(kernel.Generic, "conv/in-place")
	pathStaged   = kernel.Declare(kernel.Generic, "conv/staged")
	pathGathered = kernel.Declare(kernel.Generic, "conv/gathered")
	pathThreads  = kernel.Declare(kernel.Generic, "conv/threads")
	pathMasked   = kernel.Declare(kernel.Generic, "conv/masked")
)

const (
	// threadWork is the multiply-adds that make another thread worth its start.
	threadWork = 100_000
	// tasksPerThread leaves work for a thread that finishes early to take over.
	tasksPerThread = 8
)

// format moves the elements of one type and layout in and out of the driver.
type format[X gemm.Operand, S gemm.Sum] interface {
	// Stage copies neighbouring pixels, the first at element at, into the stage.
	Stage(thread int, stage []X, pitch int, input []byte, at, pixels int)
	// Deliver turns sums[i·sumsPitch+f] into filter first+f of neighbouring
	// pixels, of which the first begins at element at.
	Deliver(thread int, output []byte, at int, sums []S, pixels, first, filters int)
}

// imageFormat is what a format adds whose scale and zero point change from image to image.
type imageFormat[X gemm.Operand, S gemm.Sum] interface {
	// Begin gives a thread's product what it needs for each position of its block.
	Begin(s *scratch[X, S])
	// Pad fills a part of the stage with an image's constant padding.
	Pad(part []X, image int)
}

// program is the driver. A task is one block with one slice of the panels.
type program[X gemm.Operand, S gemm.Sum] struct {
	format     format[X, S]
	padMode    ops.PadMode
	batch      int
	channels   int
	filters    int
	rows, cols stagedAxis
	in, out    kernel.View

	inPlace bool        // the kernels read the input itself
	direct  bool        // the kernels write whole panels to the output itself
	source  kernel.View // of what the kernels read
	panels  []panel[X, S]
	finish  func(start, end int) // the epilogue, or nil
	padding []X                  // a stretch of constant padding, unless that is 0

	images imageFormat[X, S] // nil unless each image is quantized by itself

	tileRows  int // the most of any panel
	sumsPitch int // holds the widest panel, in whole vectors

	extent extent // of a whole block
	blocks extent // how many there are along each axis
	slices int

	team    *parallel.Team
	threads []scratch[X, S]
	info    kernel.Info
	log     *kernel.Log

	input, output []byte
	mask          ops.AnyTensor
}

// scratch is a thread's memory, and the block that it holds.
type scratch[X gemm.Operand, S gemm.Sum] struct {
	gemm.Product[X, S]
	log     *kernel.Log
	index   int // of the block, or −1
	block   block
	stage   []X
	spans   []span  // of the columns of the block last staged
	spanned [2]int  // its first column and their number
	alive   []uint8 // for a row of the block, 1 where the mask is set; without one, everywhere
	sums    []S     // sumsPitch for each position of the block

	listing
	earlier listing // of another extent: whole blocks alternate with those that end a row
	_       [kernel.CacheLine]byte
}

// listing has, for each of a block's live positions, where its window, its output
// and its sums begin, counted from the block's first position. Without a mask,
// it serves all blocks of the extent listed.
type listing struct {
	listed                  extent
	live                    int
	windows, outputs, slots []int
}

// native says whether the input holds X, and the output S, just as the kernels take and give them.
type native struct{ input, output bool }

// newProgram plans a convolution, and leaves it to the caller to set the format
// and pack the panels.
func newProgram[X gemm.Operand, S gemm.Sum](
	v *kernel.Conv, config kernel.Config, kernels []gemm.Kernel[X, S], native native,
) *program[X, S] {
	rows, cols := axesOf(v)
	p := &program[X, S]{
		padMode: v.Op.PadMode, batch: v.Batch, channels: v.Channels, filters: v.Filters,
		in:     kernel.ViewOf(v.Op.Layout, ops.HW{rows.in, cols.in}, v.Channels),
		out:    kernel.ViewOf(v.Op.Layout, ops.HW{rows.out, cols.out}, v.Filters),
		panels: cutPanels(v, kernels), log: config.Log,
	}
	if v.Spaced() {
		p.out = v.OutputView()
	}
	for _, panel := range p.panels {
		p.tileRows = max(p.tileRows, panel.Rows)
		p.sumsPitch = max(p.sumsPitch, intmath.RoundUp(panel.Width, requant.Lanes))
	}
	p.inPlace = native.input && p.in.Channel == 1 && !padded(v)
	p.direct = native.output && p.out.Channel == 1
	if p.direct && !v.Spaced() && !v.Masked {
		p.finish = config.Epilogue.Take(v.OutputType(), v.Batch*rows.out*cols.out*v.Filters)
	}

	depth := v.Channels / v.Groups * v.Window[0] * v.Window[1]
	work := float64(v.Batch*rows.out*cols.out*v.Filters) * float64(depth)
	p.team = parallel.NewTeam(int(min(float64(config.Threads), work/threadWork)))
	p.cut(rows, cols)
	p.reserve(config.Scratch, p.runs(v.Groups), depth)
	for i := range p.threads { // In a network, the other layers have pushed the weights out of the near caches.
		p.threads[i].Prefetch = config.SharedBytes > float64(kernel.Caches.L2)
	}
	p.nameKernels()
	return p
}

// cut sets the blocks, the tasks and the layout of the stage.
func (p *program[X, S]) cut(rows, cols axis) {
	// Pixels a large power of two apart would compete for a few cache sets.
	pitch := p.channels
	if pitch*rawmem.SizeOf[X]()%(8*kernel.CacheLine) == 0 {
		pitch += kernel.CacheLine / rawmem.SizeOf[X]()
	}
	tasks, positions := 1, maxPositions
	if !p.direct {
		positions = min(max(sumsBytes/(p.sumsPitch*rawmem.SizeOf[S]()), maxPositions/2), maxPositions)
	}
	if p.finish != nil {
		positions = min(positions, max(finishBytes/(p.filters*rawmem.SizeOf[S]()), maxPositions/4))
	}
	if threads := p.team.Threads(); threads > 1 {
		tasks = threads * tasksPerThread
		// Threads that share a block each stage it, so prefer a block for each,
		// unless the weights that they would all fetch are the larger part.
		if all := p.batch * rows.out * cols.out; all > p.filters {
			positions = min(positions, max(intmath.CeilDiv(all, threads), p.tileRows))
		}
	}
	planar := p.in.Channel != 1 && rows.out > 1
	all, pixelBytes := extent{p.batch, rows.out, cols.out}, pitch*rawmem.SizeOf[X]()
	if p.direct && rawmem.SizeOf[S]() == 1 {
		positions = max(positions, min(codePositions(pixelBytes), all.positions()/tasks))
	}
	e := p.balanced(all, positions, tasks, func(positions int) extent {
		return blockExtent(p.batch, rows, cols, pixelBytes, positions, p.tileRows, planar)
	})
	p.extent, p.blocks = e, all.blocksOf(e)
	p.slices = p.slicesFor(p.blocks.positions(), tasks)

	p.rows, p.cols = rows.stage(!p.inPlace && rows.sparse(e.rows)), cols.stage(!p.inPlace && cols.sparse(e.cols))
	p.source = p.in
	if !p.inPlace {
		row := p.cols.cells(e.cols) * pitch
		p.source = kernel.View{Image: p.rows.cells(e.rows) * row, Row: row, Pixel: pitch, Channel: 1}
	}
}

// runs returns where the stretches of consecutive elements begin in a window:
// one for each row if its taps adjoin, which matters with few channels, and
// otherwise one for each tap. The runs set the order of a folded kernel's sums,
// so their number must not depend on the blocks.
func (p *program[X, S]) runs(groups int) []int {
	perRow := p.cols.window
	if groups == 1 && p.cols.dilation == 1 && p.source.Pixel == p.channels {
		perRow = 1
	}
	var runs []int
	for i := range p.rows.window {
		for j := range perRow {
			runs = append(runs, p.source.Offset(0, i*p.rows.tapStep, j*p.cols.tapStep))
		}
	}
	return runs
}

// reserve prepares the threads, for windows of so many elements.
func (p *program[X, S]) reserve(arena *kernel.Arena, runs []int, window int) {
	positions := p.extent.positions()
	p.threads = make([]scratch[X, S], p.team.Threads())
	for i := range p.threads {
		s := &p.threads[i]
		s.log, s.Runs, s.Depth, s.Batch = p.log, runs, window/len(runs), 1
		kernel.Reserve(arena, &s.alive, p.extent.cols)
		for _, l := range []*listing{&s.listing, &s.earlier} {
			for _, list := range []*[]int{&l.windows, &l.outputs, &l.slots} {
				kernel.Reserve(arena, list, positions+p.tileRows)
			}
		}
		kernel.Reserve(arena, &s.sums, positions*p.sumsPitch)
		if !p.inPlace {
			// A depth that was rounded up reads past the last pixel, against zero weights.
			kernel.Reserve(arena, &s.stage, p.extent.images*p.source.Image+p.panels[0].Step-1)
			kernel.Reserve(arena, &s.spans, p.cols.cells(p.extent.cols))
		}
	}
}

// path names the way in which the input reaches the kernels.
func (p *program[X, S]) path() kernel.Name {
	switch {
	case p.inPlace:
		return pathInPlace
	case p.rows.gathered || p.cols.gathered:
		return pathGathered
	}
	return pathStaged
}

// shared reports whether several threads are offered the tasks.
func (p *program[X, S]) shared() bool { return p.team.Threads() > 1 && p.tasks() > 1 }

func (p *program[X, S]) nameKernels() {
	for _, panel := range p.panels {
		p.info.Add(panel.Name)
	}
	p.info.Add(p.path())
	if p.shared() {
		p.info.Add(pathThreads)
	}
}

func (p *program[X, S]) tasks() int { return p.blocks.positions() * p.slices }

// Info implements [kernel.Program].
func (p *program[X, S]) Info() kernel.Info { return p.info }
