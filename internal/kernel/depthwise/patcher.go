package depthwise

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

// patchKernels has the routines of the instruction sets that have the registers for patches.
// Each arithmetic has a tall patch, and then a wide one.
var patchKernels = kernel.Table[map[arithmetic][]patchKernel]{}

const (
	// maxPatchWindow is the most rows of taps whose input rows fit a schedule.
	maxPatchWindow = 15
	// bandCourses is enough that few input rows are loaded again by the next band.
	bandCourses = 10
)

// suitsPatches reports whether v has a shape that patches can compute.
func suitsPatches(v *kernel.Conv) bool {
	pixels := v.Op.Layout == ops.NHWC && v.Filters == v.Channels && v.Filters >= patchLanes
	window := slices.Contains(slides, slide{v.Window[1], v.Stride[1]}) && v.Window[0] <= maxPatchWindow
	steps := v.Stride == ops.HW{1, 1} || v.Stride[0] == v.Stride[1] && v.Dilation == ops.HW{1, 1}
	return pixels && window && steps && v.Op.PadMode == ops.PadConstant
}

// choosePatch returns the kernel for v, or nil if none takes it.
func choosePatch(v *kernel.Conv, isa *kernel.ISA) *patchKernel {
	kernels := patchKernels.For(isa)
	if kernels == nil || !suitsPatches(v) {
		return nil
	}
	wanted := floats
	if v.Input.DType != ops.Float32 {
		if form := requant.New(v).Form; form == requant.Sums || form == requant.Wide {
			return nil
		}
		wanted = widened
		if kernels[quads] != nil && fitInt8(v) {
			wanted = quads
		}
	}
	covered := func(k *patchKernel) int { return len(cut(&v.Geometry, 1, k.columns)) * k.columns }
	// The wide patch loads more for each output, and so must save an eighth of the columns.
	tall, wide := &kernels[wanted][0], &kernels[wanted][1]
	if 8*covered(wide) <= 7*covered(tall) {
		return wide
	}
	return tall
}

// patcher is a program whose tasks are a band of courses in a group of blocks.
type patcher struct {
	kernel  *patchKernel
	whole   patching // has every course and block
	workers []patchWorker
	bands   []interval // of courses
	groups  []interval // of blocks
	batch   int
	in, out strides

	team *parallel.Team
	log  *kernel.Log

	input, output []byte // during Run
}

type patchWorker struct {
	patching
	_ [kernel.CacheLine]byte // keeps the next thread off this cache line
}

func newPatcher(v *kernel.Conv, k *patchKernel, config kernel.Config) *patcher {
	element := v.Input.DType.Size()
	p := &patcher{
		kernel: k, batch: v.Batch, log: config.Log, team: parallel.NewTeam(threadsFor(v, config.Threads)),
		in: newStrides(ops.NHWC, v.Channels, v.In, element), out: newStrides(ops.NHWC, v.Filters, v.Out, element),
	}
	pixel, s := p.in.pixel, slide{v.Window[1], v.Stride[1]}
	a := &p.whole
	*a = patching{
		slide: uint8(slices.Index(slides, s)), strips: newStrips(&v.Geometry, k.columns, pixel),
		pixel: v.Dilation[1] * pixel, inputRow: v.Dilation[0] * p.in.row, outputRow: v.Dilation[0] * p.out.row,
		inputAhead: k.columns * s.stride * pixel, outputAhead: k.columns * pixel,
	}
	for b := range intmath.CeilDiv(v.Filters, patchLanes) {
		a.channels = append(a.channels, patchFilter(v.Filters, b, 0)*element)
	}
	rowCells := s.run
	if k.arithmetic == quads {
		rowCells = len(quadEnds(s))
	}
	var biasRows []uint32
	a.courses, biasRows = newCourses(&v.Geometry, k.rows, pixel, rowCells, k.arithmetic != floats)
	switch k.arithmetic {
	case floats:
		a.packFloats(v)
	case widened:
		a.packWidened(v, biasRows)
	case quads:
		a.packQuads(v, biasRows)
	}
	if v.Input.DType == ops.Int8 {
		a.flagStrips(signedBit)
	}
	p.divide(v)
	p.workers = slices.Repeat([]patchWorker{{patching: *a}}, p.team.Threads())
	return p
}

func (a *patching) flagStrips(bit uint32) {
	for i := range a.strips {
		a.strips[i].bits |= bit
	}
}

// divide chooses the bands and the groups. Tensors that come from memory are taken
// in the order of their addresses. Others are taken a few cache lines of each pixel at a time,
// whose weights and shared rows stay in the first-level cache on the way down a band.
func (p *patcher) divide(v *kernel.Conv) {
	a, k, threads := &p.whole, p.kernel, p.team.Threads()
	groups, bands := 1, len(a.courses)
	if outgrowsCaches(v.Batch*(p.in.image+p.out.image)) && v.Dilation[1] == 1 {
		a.flagStrips(fetchBit)
	} else {
		blocksPerLine := kernel.CacheLine / (patchLanes * p.in.channel)
		inputs := ((k.rows-1)*v.Stride[0] + v.Window[0]) * ((k.columns-1)*v.Stride[1] + v.Window[1])
		footprint := (inputs+k.rows*k.columns)*kernel.CacheLine + blocksPerLine*a.blockWeights
		// With one line, a patch would load from the cache sets to which the one before is still storing.
		lines := max(2, kernel.Caches.L1/2/footprint)
		groups = max(1, p.in.pixel/(lines*kernel.CacheLine))
		bands = intmath.CeilDiv(len(a.courses), bandCourses)
	}
	// Threads can share the rows of a small image only if they share no cache line of a pixel.
	byGroups := groups >= 2*threads && p.in.pixel%kernel.CacheLine == 0
	if v.Batch%threads != 0 && (bands > 1 || !byGroups) {
		bands = min(intmath.RoundUp(bands, threads), len(a.courses))
	}
	for i := range bands {
		p.bands = append(p.bands, part(i, bands, len(a.courses), 1))
	}
	for i := range groups {
		bytes, block := part(i, groups, p.in.pixel, kernel.CacheLine), patchLanes*p.in.channel
		p.groups = append(p.groups, interval{bytes.start / block, intmath.CeilDiv(bytes.end, block)})
	}
}

// Run implements [kernel.Program].
func (p *patcher) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.input, p.output = rawmem.Bytes(inputs[0]), rawmem.Bytes(output)
	p.log.Note(p.kernel.name)
	p.team.Run(p, p.batch*len(p.groups)*len(p.bands))
	p.input, p.output = nil, nil
	return nil
}

// Info implements [kernel.Program].
func (p *patcher) Info() kernel.Info { return kernel.Info{Kernels: []kernel.Name{p.kernel.name}} }

// Do implements [parallel.Job].
func (p *patcher) Do(thread, task int) {
	a, blocks := &p.workers[thread].patching, p.groups[task%len(p.groups)]
	task /= len(p.groups)
	band, image := p.bands[task%len(p.bands)], task/len(p.bands)
	a.courses, a.channels = p.whole.courses[band.start:band.end], p.whole.channels[blocks.start:blocks.end]
	a.weights = p.whole.weights[blocks.start*a.blockWeights/patchCellSize:]
	if a.scales != nil {
		a.scales = p.whole.scales[blocks.start:]
	}
	a.input, a.output = p.input[image*p.in.image:][:p.in.image], p.output[image*p.out.image:][:p.out.image]
	p.kernel.run(a)
	a.input, a.output = nil, nil
}
