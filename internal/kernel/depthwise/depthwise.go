// Package depthwise runs convolutions in which every filter reads one channel.
//
// All layouts and types meet in one form. Eight filters make a block, and a
// block's eight values at one pixel make a cell, which fills a vector. The
// image is cut into tiles, down which three routines take turns:
//
//	gather    copies input rows into a ring of padded rows of cells, which stays in cache
//	convolve  slides the window over the ring, a strip of neighbouring outputs at a time
//	scatter   requantizes the sums, or turns them back to NCHW; other sums go straight to the output
//
// The ring of a tile of two blocks, with c(i,j) the cell of padded row i and column j:
//
//	       block 0               block 1
//	row 0  c(3,0) c(3,1) c(3,2)  c(3,0) c(3,1) c(3,2)   has replaced padded row 0
//	row 1  c(1,0) c(1,1) c(1,2)  c(1,0) c(1,1) c(1,2)   the top of the window
//	row 2  c(2,0) c(2,1) c(2,2)  c(2,0) c(2,1) c(2,2)
//
// An 8-bit lane holds the codes of two rows as a pair of int16, so that one
// multiplication serves two taps. The common float32 NHWC windows need no
// ring: a fourth routine, sweep, reads their input where it lies. An
// instruction set supplies those four routines, and may add stencil, which
// does without cells: its lanes are neighbours in a row of a float32 plane.
//
// On x86 there is a second way, which needs no scratch memory: see patching. With
// the 32 registers of AVX-512 it serves the common NHWC layers of every type.
package depthwise

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	lanes    = 8
	cellSize = 4 * lanes
)

// cell holds the bits of a float32, an int32 or two int16 in each lane.
type cell [lanes]uint32

// Supports reports whether New takes v: a float32 convolution, or an 8-bit one
// that cannot overflow, with one group per channel and a window whose dilated
// rows fit in scratch memory.
func Supports(v *kernel.Conv) bool {
	if v.Groups != v.Channels || v.Input.DType == ops.Float64 || !ringFits(v) {
		return false
	}
	if v.Input.DType == ops.Float32 {
		return v.Op.Activation != ops.ActivationReLUN1To1 // The kernels' lower limit is 0.
	}
	return !requant.New(v).CanOverflow
}

// program is a prepared convolution.
type program struct {
	ops.Geometry
	tiling
	padMode ops.PadMode
	paired  bool // the input is 8-bit
	in, out strides

	routines *routines
	scatter  func(*scattering) bool // nil if convolve writes the output
	blocks   []block
	weights  []cell // of each block, the bias and then the taps
	targets  []int  // where convolve writes each block, in bytes
	scales   []scale
	blank    cell   // of constant padding
	signFlip uint32 // makes both codes of a pair unsigned

	team    *parallel.Team
	workers []*worker
	info    kernel.Info
	log     *kernel.Log

	gatherName, convolveName, scatterName kernel.Name

	input, output []byte // during Run
}

// strides are the bytes between neighbours in a tensor.
type strides struct{ image, channel, row, pixel int }

func newStrides(layout ops.Layout, channels int, size ops.HW, element int) strides {
	plane := size[0] * size[1] * element
	if layout == ops.NHWC {
		return strides{channels * plane, element, size[1] * channels * element, channels * element}
	}
	return strides{channels * plane, plane, size[1] * element, element}
}

// New prepares a convolution that [Supports] accepts.
func New(v *kernel.Conv, config kernel.Config) kernel.Program {
	if k := choosePatch(v, config.ISA); k != nil {
		return newPatcher(v, k, config)
	}
	p := &program{
		Geometry: v.Geometry, padMode: v.Op.PadMode, paired: v.Input.DType != ops.Float32,
		routines: table.For(config.ISA), log: config.Log,
	}
	outputSize := 4
	if v.Op.OutputScale != 0 {
		outputSize = 1
	}
	p.in = newStrides(v.Op.Layout, v.Channels, v.In, v.Input.DType.Size())
	p.out = newStrides(v.Op.Layout, v.Filters, v.Out, outputSize)
	p.tiling = newTiling(v, config.Threads, p.routines.strip)
	if period := p.routines.stencilPeriod(v); period > 0 {
		return newStenciler(p, v, period)
	}
	p.packBlocks(v)

	first := worker{program: p}
	first.gathering = gathering{
		form: gatherFormOf(v), pixel: p.in.pixel, sourceRow: p.rowSpacing * p.in.row,
		ringRow: p.ringRow, ringBlock: p.ringBlock,
	}
	first.convolution = p.newConvolution(v)
	first.scattering = scattering{
		planar: v.Op.Layout == ops.NCHW, filters: min(v.Filters, lanes),
		pixel: p.out.pixel, outputRow: p.out.row, sumsBlock: p.sumsBlock,
	}
	if p.buffered {
		p.scatter = p.routines.scatter
	}
	if p.paired {
		p.packCodes(v, &first)
	} else {
		p.packFloats(v, &first.convolution)
	}
	if p.sweeps() {
		return newSweeper(p, &first.convolution)
	}
	p.gatherName, p.convolveName, p.scatterName = p.routines.namesOf(&first)
	p.info.Kernels = []kernel.Name{p.gatherName, p.convolveName}
	if p.buffered {
		p.info.Kernels = append(p.info.Kernels, p.scatterName)
	}

	p.team = parallel.NewTeam(p.threads)
	for range p.team.Threads() {
		w := first
		w.reserve(config.Scratch)
		p.workers = append(p.workers, &w)
	}
	return p
}

// Run implements [kernel.Program].
func (p *program) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	for _, w := range p.workers {
		w.blanked = interval{} // The ring does not outlast a Run.
	}
	p.run(p, p.Batch*p.bands*p.groups*p.spans, output, inputs[0])
	return nil
}

func (p *program) run(job parallel.Job, tasks int, output, input ops.AnyTensor) {
	p.input, p.output = rawmem.Bytes(input), rawmem.Bytes(output)
	p.team.Run(job, tasks)
	p.input, p.output = nil, nil
}

// Info implements [kernel.Program].
func (p *program) Info() kernel.Info { return p.info }

// Do implements [parallel.Job].
func (p *program) Do(thread, task int) { p.workers[thread].run(p.tileOf(task)) }
