// Package volume computes convolutions over three axes as batches of two-dimensional ones.
//
// The input slices under an output slice's depth taps are woven into one image, so
// that the taps become more channels, and every planar kernel applies, Winograd's too:
//
//	slice 0  a0 a1 a2
//	slice 1  b0 b1 b2   →   a0 b0 c0 a1 b1 c1 a2 b2 c2
//	slice 2  c0 c1 c2
//
// A piece such as a0 is a pixel's channels of one group, or with channels first, a
// channel's plane. A depthwise convolution weaves whole rows, and so stays depthwise.
package volume

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

var (
	pathWoven     = kernel.Declare(kernel.Generic, "volume/woven")
	pathInPlace   = kernel.Declare(kernel.Generic, "volume/in-place")
	pathScattered = kernel.Declare(kernel.Generic, "volume/scattered")
)

// A batch of woven images stays within a few level-2 caches, unless it must be larger
// to repay fetching the weights. Those grow up to fourfold in Winograd's form.
var batchBytes = 2 * kernel.Caches.L2

const (
	bytesPerWeightByte = 8
	// threadBytes of copying make another thread worth its start.
	threadBytes = 32 << 10
)

// Planner prepares an operator of two axes.
type Planner[Op any] func(op Op, input, output ops.Spec, config kernel.Config) kernel.Program

// program computes the output's slices, part after part.
type program struct {
	sizes         spatial.Sizes
	layout        ops.Layout
	input, output ops.Spec
	in, out       stack
	parts         []*part
	woven, result []byte // of one batch

	team *parallel.Team
	copy copying
	info kernel.Info
	log  *kernel.Log
}

// stack places the slices of a tensor, in bytes. Each is some pieces:
//
//	offset(n, slice, piece) = n·image + slice·slice + piece·pitch
type stack struct {
	image, slice         int
	pieces, piece, pitch int
}

// stackOf cuts a slice whose channels come last into so many pieces. Otherwise each channel is one.
func stackOf(spec ops.Spec, layout ops.Layout, pieces int) stack {
	batch, channels, size := spatial.Split(spec.Shape, layout)
	image := spec.Shape.Len() / batch * spec.DType.Size()
	slice := image / size[0]
	if layout == ops.NHWC {
		return stack{image, slice, pieces, slice / pieces, slice / pieces}
	}
	return stack{image, slice / channels, channels, slice / channels, image / channels}
}

// part is the output slices that one set of weights gives, in every image.
type part struct {
	outputs, taps int
	target        func(output int) int      // the slice that it is
	source        func(output, tap int) int // the slice that it reads, or −1 for padding
	// These say that the input's slices, or the output's, are the planar images as they lie.
	reads, writes bool

	whole, rest batch // the rest may have no images
}

// batch is a planar convolution of some images.
type batch struct {
	kernel.Program
	images int
	inputs [1]ops.AnyTensor
	output ops.AnyTensor
}

func newProgram(op ops.Operator, layout ops.Layout, input, output ops.Spec, config kernel.Config) *program {
	p := &program{layout: layout, input: input, output: output, log: config.Log}
	p.sizes, _ = spatial.Of(op, input)
	p.in = stackOf(input, layout, p.sizes.In()[1:].Len()*p.sizes.Groups)
	p.out = stackOf(output, layout, 1)
	p.team = parallel.NewTeam(min(config.Threads, (p.in.image+p.out.image)*p.sizes.Batch/threadBytes))
	return p
}

// add prepares a part. Its woven images have so many channels and rows, and plan prepares their convolution.
func (p *program) add(part *part, channels, rows, weightBytes int, config kernel.Config,
	plan func(input, output ops.Spec, config kernel.Config) kernel.Program,
) {
	depth, g := p.sizes.Axes[0], p.sizes.Geometry()
	part.writes = p.layout == ops.NHWC && part.outputs == depth.Out
	part.reads = p.layout == ops.NHWC && part.outputs == depth.In && part.taps == 1
	for o := range part.outputs {
		part.reads = part.reads && part.source(o, 0) == o
	}
	if !part.writes {
		config.Epilogue = nil // The results have yet to be scattered.
	}
	images := g.Batch * part.outputs
	most := images
	if copied := p.wovenBytes(part) + p.resultBytes(part); copied > 0 {
		most = batchOf(images, max(batchBytes, bytesPerWeightByte*weightBytes)/copied)
	}
	prepare := func(b *batch, images int) func() {
		return func() {
			if images == 0 {
				return
			}
			input, output := p.input, p.output
			input.Shape = spatial.Join(p.layout, images, channels, rows, g.In[1])
			output.Shape = spatial.Join(p.layout, images, g.Filters, g.Out[:]...)
			*b = batch{plan(input, output, config), images, [1]ops.AnyTensor{rawmem.Over(input, nil)}, rawmem.Over(output, nil)}
			p.info.Include(b.Info())
		}
	}
	config.Scratch.Share(prepare(&part.whole, most), prepare(&part.rest, images%most))
	p.parts = append(p.parts, part)
	p.info.Add(part.path())
	if !part.writes {
		p.info.Add(pathScattered)
	}
}

// batchOf returns how many images to take at a time, up to about most. A divisor saves packing the weights twice.
func batchOf(images, most int) int {
	most = min(max(most, 1), images)
	for n := most; 2*n > most; n-- {
		if images%n == 0 {
			return n
		}
	}
	return most
}

// wovenBytes and resultBytes are the scratch memory for each image of a batch.
func (p *program) wovenBytes(part *part) int {
	if part.reads {
		return 0
	}
	return p.in.pieces * part.taps * p.in.piece
}

func (p *program) resultBytes(part *part) int {
	if part.writes {
		return 0
	}
	return p.out.pieces * p.out.piece
}

// reserve follows the last add.
func (p *program) reserve(arena *kernel.Arena) {
	woven, result := 0, 0
	for _, part := range p.parts {
		woven = max(woven, part.whole.images*p.wovenBytes(part))
		result = max(result, part.whole.images*p.resultBytes(part))
	}
	kernel.Reserve(arena, &p.woven, woven)
	kernel.Reserve(arena, &p.result, result)
}

func (p *part) path() kernel.Name {
	if p.reads {
		return pathInPlace
	}
	return pathWoven
}

// Info implements [kernel.Program].
func (p *program) Info() kernel.Info { return p.info }
