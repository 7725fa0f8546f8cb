// Package transposed computes a transposed convolution as ordinary ones.
//
// Outputs that lie a whole number of strides apart are fed by the same taps.
// Each such phase of the rows, with each of the columns, is a small convolution
// of the input as it is, so no zero is inserted or multiplied. With channels
// last it writes the output itself; otherwise its result is interleaved into that.
package transposed

import (
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/depthwise"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/internal/kernel/requant"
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

// element is the type of an output.
type element interface {
	float32 | float64 | int8 | uint8 | int32
}

// part is the convolution of one phase of the rows and one of the columns.
type part[T element] struct {
	kernel.Program
	first, size ops.HW
	inPlace     bool          // it writes the output itself
	result      ops.Tensor[T] // its data is the output from its first cell on, or else the program's results
}

type program[T element] struct {
	ops.Geometry
	// The output is planes of pixels of depth elements, in either layout.
	planes, depth int
	parts         []part[T]
	results       []T   // of one part at a time
	bias          []T   // the outputs on which no product lands; nil if the parts cover them all
	biasErr       error // if one of those overflows
	info          kernel.Info
	log           *kernel.Log
	team          *parallel.Team

	// The job in hand: lines of a part to copy, or with no part, lines to fill.
	output       []T
	part         *part[T]
	lines, batch int
}

// New prepares a checked transposed convolution of one or two axes.
func New(op *ops.ConvTranspose, input, output ops.Spec, config kernel.Config) kernel.Program {
	return [...]func(*ops.ConvTranspose, ops.Spec, kernel.Config) kernel.Program{
		ops.Float32: newProgram[float32], ops.Float64: newProgram[float64],
		ops.Int8: newProgram[int8], ops.Uint8: newProgram[uint8], ops.Int32: newProgram[int32],
	}[output.DType](op, input, config)
}

func newProgram[T element](op *ops.ConvTranspose, input ops.Spec, config kernel.Config) kernel.Program {
	sizes, _ := spatial.Of(op, input)
	g := sizes.Geometry()
	p := &program[T]{Geometry: g, planes: g.Batch * g.Filters, depth: 1, log: config.Log}
	if op.Layout == ops.NHWC {
		p.planes, p.depth = g.Batch, g.Filters
	}
	p.team = parallel.NewTeam(min(config.Threads, p.elements(g.Out)/taskElements))
	rows, allRows := PhasesOf(window.Along(g, 0))
	cols, allCols := PhasesOf(window.Along(g, 1))
	var preparations []func()
	for _, row := range rows {
		for _, col := range cols {
			preparations = append(preparations, func() {
				p.addPart(phaseConv(op, g, input, row, col), ops.HW{row.First, col.First}, config)
			})
		}
	}
	config.Scratch.Share(preparations...)

	if !allRows || !allCols {
		p.bias, p.biasErr = untouched[T](op, g, input)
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
	p.info.Include(part.Info())
	p.info.Add(part.path())
}

func (p *part[T]) path() kernel.Name {
	if p.inPlace {
		return pathInPlace
	}
	return pathInterleaved
}

// phaseConv returns the convolution of two phases, with their taps as OHWI.
func phaseConv(op *ops.ConvTranspose, g ops.Geometry, input ops.Spec, row, col Phase) *kernel.Conv {
	depth, width, taps := g.Channels/g.Groups, g.Filters/g.Groups, g.Window[0]*g.Window[1]
	weights := kernel.Pick(op.Kernel, ops.Shape{g.Filters, row.Taps, col.Taps, depth},
		row.LastTap*g.Window[1]+col.LastTap,
		kernel.Step{Count: g.Groups, Stride: depth * width * taps}, kernel.Step{Count: width, Stride: taps},
		kernel.Step{Count: row.Taps, Stride: -row.TapStep * g.Window[1]}, kernel.Step{Count: col.Taps, Stride: -col.TapStep},
		kernel.Step{Count: depth, Stride: width * taps})
	return &kernel.Conv{Geometry: window.With(g, row.Axis, col.Axis), Input: input, Name: op.Name(), Op: &ops.Conv2D{
		Kernel: weights, KernelLayout: ops.OHWI, Bias: op.Bias, Layout: op.Layout, Activation: op.Activation,
		OutputScale: op.OutputScale, OutputZeroPoint: op.OutputZeroPoint,
		Rounding: op.Rounding, MultiplierPrecision: op.MultiplierPrecision,
	}}
}

// untouched returns each filter's output where no product lands: its bias, finished as any sum is.
func untouched[T element](op *ops.ConvTranspose, g ops.Geometry, input ops.Spec) ([]T, error) {
	corner := Phase{Axis: spatial.Point}
	v, outputs := phaseConv(op, g, input, corner, corner), make([]T, g.Filters)
	if input.DType.IsFloat() {
		_, lo, hi := v.Limits()
		for f := range outputs {
			outputs[f] = min(max(T(v.Bias(f)), T(lo)), T(hi))
		}
		return outputs, nil
	}
	params := requant.New(v)
	for f := range outputs {
		sum := int32(v.Bias(f))
		if !params.Fits(f, int64(sum)) {
			return outputs, params.Overflow(v.Name, f, int64(sum))
		}
		outputs[f] = T(params.Apply(f, sum))
	}
	return outputs, nil
}

// Info implements [kernel.Program].
func (p *program[T]) Info() kernel.Info { return p.info }
