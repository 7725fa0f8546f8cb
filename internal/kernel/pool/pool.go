// Package pool runs max and average pooling on the elementwise loops.
//
// Both are separable. A block of output rows first folds each window's input
// rows into one, and then folds the columns of that. Only taps inside the input
// are visited, so padding costs neither time nor memory.
//
// An image is a stack of planes whose pixels have some lanes: a plane for each
// channel and one lane under NCHW, and a lane for each channel under NHWC.
package pool

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/elemwise"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// blockLen elements of folded rows stay in the first-level cache.
	blockLen = 2 << 10
	// threadLen input elements are the least worth giving to a thread.
	threadLen = 16 << 10
	// mostDenseStride is the largest stride at which it pays to compute every
	// position with vectors and keep some.
	mostDenseStride = 4
)

var (
	wideName   = kernel.Declare(kernel.Generic, "pool/wide")
	denseName  = kernel.Declare(kernel.Generic, "pool/dense")
	narrowName = kernel.Declare(kernel.Generic, "pool/narrow")
)

type number interface {
	float32 | float64 | int8 | uint8 | int16 | int32 | int64
}

// task is a pooling, whatever its element type.
type task struct {
	ops.Geometry
	layout              ops.Layout
	dtype               ops.DType
	average, includePad bool
}

type program[T number] struct {
	task
	lanes             int
	inWidth, outWidth int // elements in a row
	rows, blockRows   int // output rows, of all planes and of one block
	down, across      []span
	wide              bool  // a pixel is worth a vector of its own
	dense             *span // the span of across that is computed at every position, or nil
	team              *parallel.Team
	workers           []worker[T]
	info              kernel.Info
	log               *kernel.Log

	dst, src []T // of the current Run
}

// worker is one thread's loops and scratch memory.
type worker[T number] struct {
	combine, divide elemwise.Rows[T]
	folded, dense   []T
	divisors        []T // of an output row whose windows count rowsCounted rows
	rowsCounted     int
	_               [64]byte
}

// NewMax prepares a checked max pooling.
func NewMax(op *ops.MaxPool2D, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	g, _ := op.Geometry(inputs...)
	return task{Geometry: g, layout: op.Layout, dtype: output.DType}.prepare(config)
}

// NewAverage prepares a checked average pooling.
func NewAverage(op *ops.AvgPool2D, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	g, _ := op.Geometry(inputs...)
	return task{g, op.Layout, output.DType, true, op.CountIncludePad}.prepare(config)
}

func (t task) prepare(config kernel.Config) kernel.Program {
	return [...]func(task, kernel.Config) kernel.Program{
		ops.Float32: newProgram[float32], ops.Float64: newProgram[float64],
		ops.Int8: newProgram[int8], ops.Uint8: newProgram[uint8],
		ops.Int16: newProgram[int16], ops.Int32: newProgram[int32], ops.Int64: newProgram[int64],
	}[t.dtype](t, config)
}

func newProgram[T number](t task, config kernel.Config) kernel.Program {
	p := &program[T]{task: t, lanes: 1, log: config.Log}
	p.down, p.across = spansOf(t.Geometry, 0, t.includePad), spansOf(t.Geometry, 1, t.includePad)
	if t.layout == ops.NHWC {
		p.lanes = t.Channels
	}
	planes := t.Batch * t.Channels / p.lanes
	p.inWidth, p.outWidth, p.rows = t.In[1]*p.lanes, t.Out[1]*p.lanes, planes*t.Out[0]
	p.blockRows = min(max(blockLen/p.inWidth, 1), p.rows)

	longest := slices.MaxFunc(p.across, func(a, b span) int { return (a.end - a.start) - (b.end - b.start) })
	mode := ops.Max
	if t.average {
		mode = ops.Add
	}
	combine := elemwise.NewRows[T](config, mode, t.dtype)
	p.wide = p.lanes >= combine.Lanes()
	switch {
	case p.wide:
		p.info.Kernels = []kernel.Name{wideName}
	case t.In[1] <= 2*mostDenseStride*(longest.end-longest.start) && t.Stride[1] <= mostDenseStride:
		p.info.Kernels, p.dense = []kernel.Name{denseName}, spanAt(p.across, longest.start)
	default:
		p.info.Kernels = []kernel.Name{narrowName}
	}
	p.info.Kernels = append(p.info.Kernels, combine.Name())
	p.makeTeam(config, combine, min(config.Threads, planes*max(t.In[0], t.Out[0])*p.inWidth/threadLen))
	return p
}

// makeTeam makes the team and its scratch memory.
func (p *program[T]) makeTeam(config kernel.Config, combine elemwise.Rows[T], threads int) {
	p.team = parallel.NewTeam(threads)
	p.workers = make([]worker[T], p.team.Threads())
	for thread := range p.workers {
		w := &p.workers[thread]
		w.combine = combine
		kernel.Reserve(config.Scratch, &w.folded, p.blockRows*p.inWidth)
		if p.dense != nil {
			kernel.Reserve(config.Scratch, &w.dense, p.blockRows*p.inWidth)
		}
		if p.average {
			w.divide = elemwise.NewRows[T](config, ops.Div, p.dtype)
			w.divisors = make([]T, p.outWidth) // They serve the next Run too, so not in the arena.
			p.info.Workspace += p.outWidth * p.dtype.Size()
		}
	}
}

func (p *program[T]) Info() kernel.Info { return p.info }

func (p *program[T]) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.dst, p.src = kernel.Data[T](output), kernel.Data[T](inputs[0])
	p.team.Run(p, (p.rows+p.blockRows-1)/p.blockRows)
	p.dst, p.src = nil, nil
	for thread := range p.workers {
		p.workers[thread].combine.Release()
		p.workers[thread].divide.Release()
	}
	return nil
}
