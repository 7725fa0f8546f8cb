package winograd

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/conv"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/internal/kernel/mask"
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
	// maxGrowth is how far a filter's largest product may exceed its largest
	// output. The bound of 2e-5 is 335 roundings of that output or more, which
	// leaves 20 roundings of the product. Ordinary data grows about threefold.
	maxGrowth = 16
)

// route is how a run was computed.
type route uint8

const (
	tiled  route = iota
	masked       // by tiles, under a mask
	sparse       // directly, since few cells were live
)

// program is the driver. A task is one block of tiles with one panel.
type program struct {
	*tiling
	padMode ops.PadMode
	weights []float32
	zeros   []float32 // a pixel of padding, and the bias of the products
	direct  kernel.Program
	planar  *planar // nil if channels come last

	team    *parallel.Team
	threads []scratch
	route   route
	log     *kernel.Log

	// The current run, with channels last.
	input, output []float32
	live          []bool  // for each position of an image, under a mask
	order         []int32 // an image's tiles, those with a live cell first
	liveTiles     int     // in an image
	blocks        int
}

// scratch is a thread's memory, and the block that it holds.
type scratch struct {
	gemm.Product[float32, float32] // of the block's tiles, with a batch of points

	held     int // block·groups + group, or −1
	tiles    []float32
	products []float32
	outputs  []target // for each tile
	pixels   [maxPoints]*float32
	finishes []finish  // for each panel
	peaks    []uint32  // of all finishes
	discard  []float32 // a pixel for outputs beyond the image
	spill    target    // a tile for a panel with unused lanes,
	spilled  []float32 // and its memory
	_        [kernel.CacheLine]byte
}

func newProgram(v *kernel.Conv, config kernel.Config, t *tiling, weights []float32) *program {
	tiles := t.Batch * t.perImage()
	t.strips = min(t.strips, intmath.CeilDiv(tiles, t.multiplier.Rows))
	p := &program{
		log: config.Log, tiling: t, padMode: v.Op.PadMode, weights: weights,
		zeros: make([]float32, max(t.depth, t.multiplier.Width)),
		team:  parallel.NewTeam(int(min(float64(config.Threads), t.cost(tiles)/threadCycles))),
	}
	config.Scratch.Share(func() { p.reserve(v, config) }, func() { p.direct = conv.New(v, config) })
	return p
}

// reserve prepares the memory of the tiled routes.
func (p *program) reserve(v *kernel.Conv, config kernel.Config) {
	arena := config.Scratch
	kernel.Reserve(arena, &p.live, p.Out[0]*p.Out[1])
	kernel.Reserve(arena, &p.order, p.perImage())
	if v.Op.Layout == ops.NCHW {
		p.planar = newPlanar(v, config)
	}
	finishes := p.finishes(v)
	p.threads = make([]scratch, p.team.Threads())
	for i := range p.threads {
		s := &p.threads[i]
		s.Runs, s.Depth, s.Bias, s.Prefetch = []int{0}, p.depth, p.zeros, true
		s.Batch, s.InPitch, s.OutPitch = p.points(), p.pointPitch(), p.set.width
		s.outputs, s.finishes = make([]target, p.perBlock()), slices.Clone(finishes)
		kernel.Reserve(arena, &s.Starts, p.perBlock()+p.multiplier.Rows)
		kernel.Reserve(arena, &s.Targets, p.perBlock()+p.multiplier.Rows)
		kernel.Reserve(arena, &s.tiles, p.points()*p.pointPitch())
		kernel.Reserve(arena, &s.products, p.perBlock()*p.productSize())
		kernel.Reserve(arena, &s.peaks, len(finishes)*2*p.set.width)
		kernel.Reserve(arena, &s.discard, p.Filters)
		kernel.Reserve(arena, &s.spilled, len(s.spill.pixels)*p.set.width)
	}
}

// reset readies the memory for a run with panels of a width.
func (s *scratch) reset(width int) {
	s.held = -1
	clear(s.peaks)
	for panel := range s.finishes {
		s.finishes[panel].peaks = s.peaks[panel*2*width:][:2*width]
	}
	for cell := range s.spill.pixels {
		s.spill.pixels[cell] = &s.spilled[cell*width]
	}
}

func (t *tiling) finishes(v *kernel.Conv) []finish {
	_, lo, hi := v.Limits()
	finishes := make([]finish, t.Groups*t.panels)
	for panel := range finishes {
		finishes[panel] = finish{bias: make([]float32, t.set.width), limits: [2]float32{lo, hi}}
		first, filters := t.filtersOf(panel)
		for lane := range filters {
			finishes[panel].bias[lane] = float32(v.Bias(first + lane))
		}
	}
	return finishes
}

// Run implements [kernel.Program].
func (p *program) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.route, p.liveTiles = tiled, p.perImage()
	if len(inputs) > 1 {
		p.route = p.readMask(inputs[1])
	}
	if p.route != sparse {
		p.convolve(kernel.Data[float32](output), kernel.Data[float32](inputs[0]))
		if p.accurate() {
			return nil
		}
		p.log.Note(pathRepeated) // The tiles cannot be trusted.
	}
	return p.direct.Run(output, inputs)
}

// readMask finds the live cells and tiles, and chooses the cheaper route.
func (p *program) readMask(m ops.AnyTensor) route {
	direct := p.directCost() * float64(mask.Count(m)) / float64(len(p.live))
	mask.Read(p.live, m)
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
	if direct <= p.cost(p.Batch*p.liveTiles) {
		return sparse
	}
	return masked
}

func (p *program) anyLive(tile int) bool {
	for position := range p.positions(tile) {
		if p.live[position] {
			return true
		}
	}
	return false
}

func (p *program) convolve(output, input []float32) {
	p.input, p.output = input, output
	if p.route == masked {
		p.log.Note(pathMasked)
	}
	if p.planar != nil {
		p.log.Note(pathPlanar)
		p.input, p.output = p.planar.gather(p.team, input, output), p.planar.output
	}
	for i := range p.threads {
		p.threads[i].reset(p.set.width)
	}
	p.blocks = intmath.CeilDiv(p.Batch*p.liveTiles, p.perBlock())
	tasks := p.blocks * p.Groups * p.panels
	if min(tasks, len(p.threads)) > 1 {
		p.log.Note(pathThreads)
	}
	p.team.Run(p, tasks)
	if p.planar != nil {
		p.planar.scatter(p.team, output)
	}
	p.input, p.output = nil, nil
	for i := range p.threads {
		clear(p.threads[i].pixels[:])
		clear(p.threads[i].outputs)
	}
}

// accurate reports whether the last run met only finite values, and kept every
// filter within maxGrowth.
func (p *program) accurate() bool {
	for panel := range p.Groups * p.panels {
		for lane := range p.set.width {
			var product, output uint32
			for i := range p.threads {
				peaks := p.threads[i].finishes[panel].peaks
				product, output = max(product, peaks[lane]), max(output, peaks[p.set.width+lane])
			}
			largest := math.Float32frombits(output)
			if ok := largest <= math.MaxFloat32 && math.Float32frombits(product)/maxGrowth <= largest; !ok {
				return false
			}
		}
	}
	return true
}

// Info implements [kernel.Program].
func (p *program) Info() kernel.Info {
	s := &p.threads[0]
	perThread := len(s.outputs)*rawmem.SizeOf[target]() + len(s.finishes)*rawmem.SizeOf[finish]()
	info := kernel.Info{
		Kernels: []kernel.Name{p.name, p.multiplier.Name}, Winograd: true, Workspace: len(p.threads) * perThread,
	}
	if p.planar != nil {
		info.Kernels = append(info.Kernels, pathPlanar)
	}
	if len(p.threads) > 1 {
		info.Kernels = append(info.Kernels, pathThreads)
	}
	return info
}
