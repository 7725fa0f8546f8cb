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
	if v.Input.DType == ops.Int8 {
		a.flagStrips(signedBit)
	}
	biasRows := p.divide(v)
	switch k.arithmetic {
	case floats:
		p.packFloats(v)
	case widened:
		p.packWidened(v, biasRows)
	case quads:
		p.packQuads(v, biasRows)
	}
	p.workers = slices.Repeat([]patchWorker{{patching: *a}}, p.team.Threads())
	return p
}

func (a *patching) flagStrips(bit uint32) {
	for i := range a.strips {
		a.strips[i].bits |= bit
	}
}

// divide chooses the courses, the bands and the groups, and returns the biasRows of newCourses.
// Tensors that come from memory are taken in the order of their addresses, a course at a time.
func (p *patcher) divide(v *kernel.Conv) (biasRows []uint32) {
	a, threads := &p.whole, p.team.Threads()
	groups, bands := p.countGroups(v), intmath.CeilDiv(v.Out[0], bandRows)
	if outgrowsCaches(v.Batch * (p.in.image + p.out.image)) {
		groups, bands = 1, v.Out[0]
		if v.Dilation[1] == 1 { // A dilated strip is not one run of addresses.
			a.flagStrips(fetchBit)
		}
	}
	for i := range groups {
		bytes, block := part(i, groups, p.in.pixel, kernel.CacheLine), p.kernel.lanes*p.in.channel
		p.groups = append(p.groups, interval{bytes.start / block, intmath.CeilDiv(bytes.end, block)})
	}

	// Threads take different images if they can, or else groups that share no cache line, or else rows.
	shares := threads
	if v.Batch%threads == 0 || bands == 1 && groups >= 2*threads && p.in.pixel%kernel.CacheLine == 0 {
		shares = 1
	}
	a.courses, biasRows = newCourses(&v.Geometry, p.kernel, p.in.pixel, shares)
	bands = min(intmath.RoundUp(bands, shares), len(a.courses))
	for i := range bands {
		p.bands = append(p.bands, part(i, bands, len(a.courses), 1))
	}
	return biasRows
}

// countGroups gives a group as many cache lines of each pixel as let its
// weights, and the rows that courses share, stay in the first-level cache.
func (p *patcher) countGroups(v *kernel.Conv) int {
	k := p.kernel
	inputs := ((k.rows-1)*v.Stride[0] + v.Window[0]) * ((k.columns-1)*v.Stride[1] + v.Window[1])
	weights := v.Window[0] * k.tapRowBytes(&v.Geometry) / (k.lanes * p.in.channel)
	footprint := (inputs + weights + k.rows*k.columns) * kernel.CacheLine
	// With one line, a patch would load from the cache sets to which the one before is still storing.
	lines := max(2, kernel.Caches.L1/2/footprint)
	return max(1, p.in.pixel/(lines*kernel.CacheLine))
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
