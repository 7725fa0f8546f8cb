package depthwise

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

// patcher is a program whose tasks are a band of courses in a group of blocks.
type patcher struct {
	kernel         *patchKernel
	whole          patching // has every course and block
	workers        []patchWorker
	bands          []interval // of courses
	groups         []interval // of blocks
	batch, filters int
	in, out        strides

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
		kernel: k, batch: v.Batch, filters: v.Filters,
		log: config.Log, team: parallel.NewTeam(threadsFor(v, config.Threads)),
		in: newStrides(ops.NHWC, v.Channels, v.In, element), out: newStrides(ops.NHWC, v.Filters, v.Out, element),
	}
	pixel, s := p.in.pixel, slide{v.Window[1], v.Stride[1]}
	a := &p.whole
	*a = patching{
		slide: uint8(slices.Index(slides, s)), strips: newStrips(&v.Geometry, k.columns, pixel),
		pixel: v.Dilation[1] * pixel, inputRow: v.Dilation[0] * p.in.row, outputRow: v.Dilation[0] * p.out.row,
		inputAhead: k.columns * s.stride * pixel, outputAhead: k.columns * pixel,
	}
	for b := range intmath.CeilDiv(v.Filters, k.lanes) {
		a.channels = append(a.channels, p.filterOf(b, 0)*element)
	}
	vector, rowVectors := 4*k.lanes, s.run
	if k.arithmetic == quads {
		rowVectors = len(quadEnds(s))
	}
	var biasRows []uint32
	a.courses, biasRows = newCourses(&v.Geometry, k.rows, pixel, vector, rowVectors*vector, k.arithmetic != floats)
	switch k.arithmetic {
	case floats:
		p.packFloats(v)
	case widened:
		p.packWidened(v, biasRows)
	case quads:
		p.packQuads(v, biasRows)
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
	if outgrowsCaches(v.Batch * (p.in.image + p.out.image)) {
		if v.Dilation[1] == 1 { // A dilated strip is not one run of addresses.
			a.flagStrips(fetchBit)
		}
	} else {
		blocksPerLine := kernel.CacheLine / (k.lanes * p.in.channel)
		inputs := ((k.rows-1)*v.Stride[0] + v.Window[0]) * ((k.columns-1)*v.Stride[1] + v.Window[1])
		footprint := (inputs+k.rows*k.columns)*kernel.CacheLine + blocksPerLine*a.blockWeights
		// With one line, a patch would load from the cache sets to which the one before is still storing.
		lines := max(2, kernel.Caches.L1/2/footprint)
		groups = max(1, p.in.pixel/(lines*kernel.CacheLine))
		bands = intmath.CeilDiv(v.Out[0], bandRows)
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
		bytes, block := part(i, groups, p.in.pixel, kernel.CacheLine), k.lanes*p.in.channel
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
	a.weights = p.whole.weights[blocks.start*a.blockWeights/4:]
	a.scales = p.whole.scales[blocks.start*(len(p.whole.scales)/len(p.whole.channels)):]
	a.input, a.output = p.input[image*p.in.image:][:p.in.image], p.output[image*p.out.image:][:p.out.image]
	p.kernel.run(a)
	a.input, a.output = nil, nil
}
