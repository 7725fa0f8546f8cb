// Package transposed computes a transposed convolution as ordinary ones.
//
// Outputs that lie a whole number of strides apart are fed by the same taps.
// Each such phase of the rows, with each of the columns, is a small convolution
// of the input as it is, so no zero is inserted or multiplied. With channels
// last it writes the output itself; otherwise its result is interleaved into that.
package transposed

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/depthwise"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/internal/kernel/winograd"
	"github.com/opexplorer/opexplorer/ops"
)

var (
	pathInPlace     = kernel.Declare(kernel.Generic, "transposed/in-place")
	pathInterleaved = kernel.Declare(kernel.Generic, "transposed/interleaved")
	pathBias        = kernel.Declare(kernel.Generic, "transposed/bias")
)

// taskElements is about how much one task copies.
const taskElements = 16 << 10

type float interface{ float32 | float64 }

// part is the convolution of one phase of the rows and one of the columns.
type part[T float] struct {
	kernel.Program
	first, size ops.HW
	inPlace     bool          // it writes the output itself
	result      ops.Tensor[T] // its data is the output from its first cell on, or else the program's results
}

type program[T float] struct {
	ops.Geometry
	// The output is planes of pixels of depth elements, in either layout.
	planes, depth int
	parts         []part[T]
	results       []T // of one part at a time
	bias          []T // nil if the parts cover the output
	info          kernel.Info
	log           *kernel.Log
	team          *parallel.Team

	// The job in hand: lines of a part to copy, or with no part, lines to fill.
	output       []T
	part         *part[T]
	lines, batch int
}

// New prepares a checked transposed convolution.
func New(op *ops.ConvTranspose2D, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	if output.DType == ops.Float32 {
		return newProgram[float32](op, inputs[0], config)
	}
	return newProgram[float64](op, inputs[0], config)
}

func newProgram[T float](op *ops.ConvTranspose2D, input ops.Spec, config kernel.Config) *program[T] {
	g, _ := op.Geometry(input)
	p := &program[T]{Geometry: g, planes: g.Batch * g.Filters, depth: 1, log: config.Log}
	if op.Layout == ops.NHWC {
		p.planes, p.depth = g.Batch, g.Filters
	}
	p.team = parallel.NewTeam(min(config.Threads, p.elements(g.Out)/taskElements))
	rows, allRows := phasesOf(g, 0)
	cols, allCols := phasesOf(g, 1)
	var preparations []func()
	for _, row := range rows {
		for _, col := range cols {
			preparations = append(preparations, func() {
				p.addPart(phaseConv[T](op, g, input, row, col), ops.HW{row.first, col.first}, config)
			})
		}
	}
	config.Scratch.Share(preparations...)

	if !allRows || !allCols {
		p.bias = make([]T, g.Filters)
		if op.Bias != nil {
			copy(p.bias, kernel.Data[T](op.Bias))
		}
		p.info.Add(pathBias)
	}
	most := 0
	for i := range p.parts {
		if !p.parts[i].inPlace {
			most = max(most, p.elements(p.parts[i].size))
		}
	}
	kernel.Reserve(config.Scratch, &p.results, most)
	return p
}

func (p *program[T]) elements(size ops.HW) int { return p.planes * size[0] * size[1] * p.depth }

// addPart prepares the convolution whose outputs begin at first.
func (p *program[T]) addPart(v *kernel.Conv, first ops.HW, config kernel.Config) {
	crops := min(v.Before[0], v.Before[1], v.After[0], v.After[1]) < 0
	isDepthwise := !crops && depthwise.Supports(v)
	if v.Op.Layout == ops.NHWC && !isDepthwise && v.Out != p.Out {
		v.Spacing, v.Whole = p.Stride, p.Out
	}
	part := part[T]{first: first, size: v.Out, inPlace: v.Spaced() || v.Out == p.Out}
	if isDepthwise {
		part.Program = depthwise.New(v, config)
	} else {
		part.Program = winograd.New(v, config)
	}
	p.parts = append(p.parts, part)
	info := part.Info()
	p.info.Winograd = p.info.Winograd || info.Winograd
	p.info.Add(info.Kernels...)
	p.info.Add(part.path())
}

func (p *part[T]) path() kernel.Name {
	if p.inPlace {
		return pathInPlace
	}
	return pathInterleaved
}

// phaseConv returns the convolution of two phases, with their taps as OIHW.
func phaseConv[T float](op *ops.ConvTranspose2D, g ops.Geometry, input ops.Spec, row, col phase) *kernel.Conv {
	all, depth, width := kernel.Data[T](op.Kernel), g.Channels/g.Groups, g.Filters/g.Groups
	shape := ops.Shape{g.Filters, depth, row.window, col.window}
	weights := make([]T, 0, shape.Len())
	for f := range g.Filters {
		for c := range depth {
			plane := all[((f/width*depth+c)*width+f%width)*g.Window[0]*g.Window[1]:]
			for u := range row.window {
				for v := range col.window {
					weights = append(weights, plane[(row.lastTap-u*row.tapStep)*g.Window[1]+col.lastTap-v*col.tapStep])
				}
			}
		}
	}
	g.Window, g.Out = ops.HW{row.window, col.window}, ops.HW{row.outputs, col.outputs}
	g.Stride, g.Dilation = ops.HW{1, 1}, ops.HW{row.dilation, col.dilation}
	g.Before, g.After = ops.HW{row.before, col.before}, ops.HW{row.after, col.after}
	return &kernel.Conv{Geometry: g, Input: input, Op: &ops.Conv2D{
		Kernel: &ops.Tensor[T]{Shape: shape, Data: weights}, KernelLayout: ops.OIHW, Bias: op.Bias, Layout: op.Layout,
	}}
}

// Info implements [kernel.Program].
func (p *program[T]) Info() kernel.Info { return p.info }
