package winograd

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

// The paths of the driver, which all instruction sets share.
var (
	pathPlanar   = kernel.Declare(kernel.Generic, "winograd/planar")
	pathThreads  = kernel.Declare(kernel.Generic, "winograd/threads")
	pathMasked   = kernel.Declare(kernel.Generic, "winograd/masked")
	pathRepeated = kernel.Declare(kernel.Generic, "winograd/repeated-directly")
)

const (
	// threadCycles is the work that makes another thread worth its start.
	threadCycles = 8000
	// evenTasks is how many tasks each thread needs for one more or less not to matter.
	evenTasks = 12
)

// program is the driver. A task is one block of tiles with one band of a group.
type program struct {
	*tiling
	guard
	weights, bias []float32
	limits        [2]float32
	batches       []batch
	zeros         []float32 // a pixel of padding, and the bias of the products
	outImage      int       // the elements from one image of the output to the next
	direct        kernel.Program
	directCost    float64  // in cycles, on one thread
	squares       *squares // nil if the tiles read the input as it is
	planar        *planar  // nil if channels come last

	team    *parallel.Team
	threads []scratch
	log     *kernel.Log

	// The current run, with channels last.
	input, output []float32
	isMasked      bool
	live          []bool  // for each position of an image, under a mask
	order         []int32 // an image's tiles, those with a live cell first
	liveTiles     int     // in an image
	blocks        int
}

func newProgram(v *kernel.Conv, config kernel.Config, t *tiling, weights []float32) *program {
	tiles := t.Batch * t.perImage()
	t.strips = min(t.strips, intmath.CeilDiv(tiles, t.stripRows))
	p := &program{
		log: config.Log, tiling: t, guard: newGuard(v, t),
		weights: weights, batches: t.batches(),
		bias: make([]float32, t.Filters), zeros: make([]float32, mostChannels),
		team: parallel.NewTeam(int(min(float64(config.Threads), t.cost(tiles)/threadCycles))),
	}
	p.outImage = v.OutputView().Image
	_, p.limits[0], p.limits[1] = v.Limits()
	for f := range p.bias {
		p.bias[f] = float32(v.Bias(f))
	}
	return p
}

// reserve prepares the memory of the tiled route, for the convolution as the caller sees it.
func (p *program) reserve(v *kernel.Conv, config kernel.Config) {
	kernel.Reserve(config.Scratch, &p.needed, p.Filters)
	kernel.Reserve(config.Scratch, &p.window, p.Window[0]*p.Window[1]*p.depth)
	if v.Masked {
		kernel.Reserve(config.Scratch, &p.live, p.Out[0]*p.Out[1])
		kernel.Reserve(config.Scratch, &p.order, p.perImage())
	}
	if p.squares != nil {
		kernel.Reserve(config.Scratch, &p.squares.pixels, p.squares.elements())
	}
	if v.Op.Layout == ops.NCHW {
		p.planar = newPlanar(v, config, p.squares == nil)
	}
	p.threads = make([]scratch, p.team.Threads())
	for i := range p.threads {
		p.threads[i].reserve(p.tiling, config.Scratch)
	}
}

// Run implements [kernel.Program].
func (p *program) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.isMasked, p.liveTiles = len(inputs) > 1, p.perImage()
	if p.isMasked && !p.readMask(inputs[1]) {
		return p.direct.Run(output, inputs)
	}
	input := kernel.Data[float32](inputs[0])
	if p.squares != nil {
		p.log.Note(pathSquares)
		input = p.squares.gather(p.team, input)
	}
	p.convolve(kernel.Data[float32](output), input)
	if p.accurate(input) {
		return nil
	}
	p.log.Note(pathRepeated) // The tiles cannot be trusted.
	return p.direct.Run(output, inputs)
}

func (p *program) convolve(output, input []float32) {
	p.input, p.output = input, output
	if p.isMasked {
		p.log.Note(pathMasked)
	}
	if p.planar != nil {
		p.log.Note(pathPlanar)
		p.output = p.planar.output
		if p.squares == nil {
			p.input = p.planar.gather(p.team, input, output)
		}
	}
	for i := range p.threads {
		p.threads[i].reset(p)
	}
	p.blocks = p.countBlocks()
	tasks := p.blocks * p.Groups * len(p.bands)
	if min(tasks, len(p.threads)) > 1 {
		p.log.Note(pathThreads)
	}
	p.team.Run(p, tasks)
	if p.planar != nil {
		p.planar.scatter(p.team, output)
	}
	p.input, p.output = nil, nil
	for i := range p.threads {
		p.threads[i].first.scattered, p.threads[i].last.scattered = nil, nil
	}
}

// countBlocks returns the fewest that hold the live tiles, or some more if that evens out the threads' work.
func (p *program) countBlocks() int {
	strips, threads := intmath.CeilDiv(p.Batch*p.liveTiles, p.stripRows), len(p.threads)
	blocks := intmath.CeilDiv(strips, p.strips)
	if tasks := blocks * p.Groups * len(p.bands); tasks%threads != 0 && tasks < evenTasks*threads {
		return min(intmath.RoundUp(blocks, threads), strips)
	}
	return blocks
}

// Info implements [kernel.Program].
func (p *program) Info() kernel.Info {
	info := kernel.Info{Kernels: []kernel.Name{p.rows.names[0], p.cols.names[1]}, Winograd: true}
	for _, b := range p.bands {
		for _, panel := range b.panels {
			info.Add(panel.Name)
		}
	}
	if p.squares != nil {
		info.Add(pathSquares)
	}
	if p.planar != nil {
		info.Add(pathPlanar)
	}
	if len(p.threads) > 1 {
		info.Add(pathThreads)
	}
	return info
}
