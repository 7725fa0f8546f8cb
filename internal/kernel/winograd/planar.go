package winograd

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/conv"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
)

const (
	// bandPixels is how many pixels one task transposes.
	bandPixels = 256
	// planesAtOnce are written together. More might all fall into one cache set.
	planesAtOnce = 8
)

// planar holds channels-last copies of an NCHW input and output.
type planar struct {
	input, output []float32
	in, out       transposition
}

// transposition is the job of moving images between the two layouts.
type transposition struct {
	transpose             func(dst []float32, dstPitch int, src []float32, srcPitch, rows, cols int)
	batch, area, channels int
	toPlanes              bool
	planes, pixels        []float32
}

func newPlanar(v *kernel.Conv, config kernel.Config, gathers bool) *planar {
	in := transposition{transpose: conv.Transposer(config), batch: v.Batch}
	p := &planar{in: in, out: in}
	p.in.area, p.in.channels = v.In[0]*v.In[1], v.Channels
	p.out.area, p.out.channels, p.out.toPlanes = v.Out[0]*v.Out[1], v.Filters, true
	inputs, outputs := v.Batch*p.in.area*v.Channels, v.Batch*p.out.area*v.Filters
	kernel.Reserve(config.Scratch, &p.output, outputs)
	if gathers && inputs > outputs {
		kernel.Reserve(config.Scratch, &p.input, inputs)
	}
	return p
}

// gather returns the input with channels last. If it fits, the copy lies in the
// caller's output, which is idle until scatter: that leaves more in the cache.
func (p *planar) gather(team *parallel.Team, input, output []float32) []float32 {
	pixels := p.input
	if pixels == nil {
		pixels = output
	}
	p.in.run(team, input, pixels)
	return pixels
}

// scatter writes the output as planes.
func (p *planar) scatter(team *parallel.Team, output []float32) { p.out.run(team, output, p.output) }

func (t *transposition) run(team *parallel.Team, planes, pixels []float32) {
	t.planes, t.pixels = planes, pixels
	team.Run(t, t.batch*intmath.CeilDiv(t.area, bandPixels))
	t.planes, t.pixels = nil, nil
}

// Do implements [parallel.Job].
func (t *transposition) Do(_, task int) {
	bands := intmath.CeilDiv(t.area, bandPixels)
	image, first := task/bands*t.area*t.channels, task%bands*bandPixels
	planes, pixels, count := t.planes[image+first:], t.pixels[image+first*t.channels:], min(bandPixels, t.area-first)
	if !t.toPlanes {
		t.transpose(pixels, t.channels, planes, t.area, t.channels, count)
		return
	}
	for c := 0; c < t.channels; c += planesAtOnce {
		from := max(min(c, t.channels-planesAtOnce), 0)
		t.transpose(planes[from*t.area:], t.area, pixels[from:], t.channels, count, min(planesAtOnce, t.channels))
	}
}
