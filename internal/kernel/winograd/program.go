package winograd

import (
	"math"
	"slices"
	"unsafe"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/conv"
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
	padMode    ops.PadMode
	weights    []float32
	zeros      []float32 // a pixel of padding
	direct     kernel.Program
	directCost float64
	planar     *planar // nil if channels come last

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
	held     int // block·groups + group, or −1
	count    int // of tiles in it
	tiles    []float32
	products []float32
	targets  []target
	pixels   [maxPoints]*float32
	finishes []finish  // for each panel
	discard  []float32 // a pixel for outputs beyond the image
	spill    target    // a tile for a panel with unused lanes
	_        [64]byte
}

func newProgram(v *kernel.Conv, config kernel.Config, t *tiling, weights []float32) *program {
	tiles := t.Batch * t.perImage()
	t.strips = min(t.strips, intmath.CeilDiv(tiles, stripTiles))
	p := &program{
		log: config.Log, tiling: t, padMode: v.Op.PadMode, weights: weights, zeros: make([]float32, t.depth),
		direct: conv.New(v, config), directCost: t.set.directCost(v),
		team: parallel.NewTeam(int(min(float64(config.Threads), t.cost(tiles)/threadCycles))),
		live: make([]bool, t.Out[0]*t.Out[1]), order: make([]int32, t.perImage()),
	}
	if v.Op.Layout == ops.NCHW {
		p.planar = newPlanar(v, config)
	}
	finishes := t.finishes(v.Op)
	p.threads = make([]scratch, p.team.Threads())
	for i := range p.threads {
		s := &p.threads[i]
		s.tiles = rawmem.Aligned[float32](t.points() * t.pitch())
		s.products = rawmem.Aligned[float32](t.strips * stripTiles * productSize)
		s.targets, s.finishes = make([]target, t.strips*stripTiles), slices.Clone(finishes)
		s.discard = rawmem.Aligned[float32](t.Filters)
		spill := rawmem.Aligned[float32](len(s.spill.pixels) * panelWidth)
		for cell := range s.spill.pixels {
			s.spill.pixels[cell] = &spill[cell*panelWidth]
		}
	}
	return p
}

// pitch returns the distance between the points of a block: an odd number of
// cache lines, so that they do not compete for a few sets.
func (t *tiling) pitch() int {
	const line = 16
	return (t.strips*t.stripSize()/line | 1) * line
}

func (t *tiling) finishes(op *ops.Conv2D) []finish {
	inf := float32(math.Inf(1))
	limits := [...][2]float32{ops.ActivationNone: {-inf, inf}, ops.ActivationReLU: {0, inf}, ops.ActivationReLU6: {0, 6}}
	finishes := make([]finish, t.Groups*t.panels)
	for panel := range finishes {
		finishes[panel].limits = limits[op.Activation]
		first, filters := t.filtersOf(panel)
		if op.Bias != nil {
			copy(finishes[panel].bias[:filters], kernel.Data[float32](op.Bias)[first:])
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
	direct := p.directCost * float64(mask.Count(m)) / float64(len(p.live))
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
		s := &p.threads[i]
		s.held = -1
		for panel := range s.finishes {
			clear(s.finishes[panel].peaks[:])
		}
	}
	p.blocks = intmath.CeilDiv(p.Batch*p.liveTiles, p.strips*stripTiles)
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
		clear(p.threads[i].targets)
	}
}

// accurate reports whether the last run met only finite values, and kept every
// filter within maxGrowth.
func (p *program) accurate() bool {
	for panel := range p.Groups * p.panels {
		for lane := range panelWidth {
			var product, output uint32
			for i := range p.threads {
				peaks := &p.threads[i].finishes[panel].peaks
				product, output = max(product, peaks[0][lane]), max(output, peaks[1][lane])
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
	s, direct := &p.threads[0], p.direct.Info()
	perThread := 4*(len(s.tiles)+len(s.products)+len(s.discard)) +
		len(s.targets)*int(unsafe.Sizeof(target{})) + len(s.finishes)*int(unsafe.Sizeof(finish{}))
	info := kernel.Info{
		Kernels: []kernel.Name{p.name}, Winograd: true,
		Workspace: direct.Workspace + len(p.threads)*perThread + len(p.live) + 4*len(p.order),
	}
	if p.planar != nil {
		info.Kernels = append(info.Kernels, pathPlanar)
		info.Workspace += 4 * (len(p.planar.input) + len(p.planar.output))
	}
	if len(p.threads) > 1 {
		info.Kernels = append(info.Kernels, pathThreads)
	}
	return info
}
