// Package softmax runs softmax on a tensor that it sees as [outer, length, inner].
//
// Along the last axis a vector holds neighbours within a line. Along another, it
// holds one element of each of some lines, which lie side by side.
package softmax

import (
	"cmp"
	"math"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/convert"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// taskLen elements take a few microseconds, the least worth giving to a thread.
	taskLen = 8 << 10
	// sideBySide is the most lines of a block that lie so. It is a multiple of every vector.
	sideBySide = 256
)

// block is some lines, of which the first starts at the start of dst and src.
type block struct {
	dst, src []byte
	lines    int
	length   int
	// inner is the step within a line. If it is 1 the lines lie end to end, and otherwise side by side.
	inner            int
	beta             float32
	log              bool
	largests, totals []float32 // scratch memory for lines that lie side by side
}

// start returns where a line starts.
func (b *block) start(line int) int {
	if b.inner == 1 {
		return line * b.length
	}
	return line
}

type routine struct {
	name kernel.Name
	run  func(*block)
}

// routines is the assembly of one instruction set, for float32.
type routines struct{ along, across routine }

var (
	table       = kernel.Table[routines]{}
	generalName = kernel.Declare(kernel.Generic, "softmax/lines")
)

func declare(isa *kernel.ISA, along, across func(*block)) {
	table[isa] = routines{
		routine{kernel.Declare(isa, "softmax/along-f32"), along}, routine{kernel.Declare(isa, "softmax/across-f32"), across},
	}
}

type program struct {
	routine
	block               // of the whole tensor; its lines are those of a group
	groups, perTask int // a group's lines are evenly spaced, and a task takes some lines of one
	size            int // of an element
	team            *parallel.Team
	blocks          []paddedBlock // one for each thread
	kernels         *kernel.Log
}

type paddedBlock struct {
	block
	_ [kernel.CacheLine]byte
}

// New prepares a checked operator.
func New(op *ops.Softmax, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	if op.OutputScale == 0 || op.Rounding == ops.RoundDouble {
		return newProgram(op, inputs[0], config)
	}
	return convert.ThroughFloats(inputs, output, config, func(floats []ops.Spec, _ ops.Spec) kernel.Program {
		return newProgram(op, floats[0], config)
	})
}

func newProgram(op *ops.Softmax, input ops.Spec, config kernel.Config) kernel.Program {
	shape := input.Shape
	axis := dims.Resolve(op.Axis, len(shape))
	p := &program{groups: 1, size: input.DType.Size(), kernels: config.Log}
	p.block = block{length: shape[axis], inner: shape[axis+1:].Len(), beta: cmp.Or(op.Beta, 1), log: op.Log}
	p.lines, p.perTask = shape[:axis].Len(), intmath.CeilDiv(taskLen, p.length)
	assembled := table.For(config.ISA)
	p.routine = assembled.along
	if p.inner > 1 {
		p.routine, p.groups, p.lines = assembled.across, p.lines, p.inner
		p.perTask = sideBySide
	}
	switch {
	case !input.DType.IsFloat():
		p.routine = inFixedPoint(op, input)
	case input.DType == ops.Float64:
		p.routine = routine{generalName, general[float64]}
	case p.run == nil:
		p.routine = routine{generalName, general[float32]}
	}
	p.team = parallel.NewTeam(min(config.Threads, shape.Len()/taskLen))
	p.blocks = make([]paddedBlock, p.team.Threads())
	for thread := range p.blocks {
		b := &p.blocks[thread].block
		*b = p.block
		if p.inner > 1 {
			kernel.Reserve(config.Scratch, &b.largests, sideBySide)
			kernel.Reserve(config.Scratch, &b.totals, sideBySide)
		}
	}
	return p
}

func (p *program) Info() kernel.Info { return kernel.Info{Kernels: []kernel.Name{p.name}} }

func (p *program) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.kernels.Note(p.name)
	p.dst, p.src = rawmem.Bytes(output), rawmem.Bytes(inputs[0])
	p.team.Run(p, p.groups*intmath.CeilDiv(p.lines, p.perTask))
	p.dst, p.src = nil, nil
	return nil
}

// Do implements [parallel.Job]. Its slicing proves the bounds for the assembly.
func (p *program) Do(thread, task int) {
	tasks := intmath.CeilDiv(p.lines, p.perTask)
	group, first := task/tasks, task%tasks*p.perTask
	b := &p.blocks[thread].block
	b.lines = min(p.perTask, p.lines-first)
	start := group*p.length*p.inner + b.start(first)
	end := start + b.start(b.lines-1) + (p.length-1)*p.inner + 1
	b.dst, b.src = p.dst[start*p.size:end*p.size], p.src[start*p.size:end*p.size]
	p.run(b)
	b.dst, b.src = nil, nil
}

// general is the twin of the assembly.
func general[T float32 | float64](b *block) {
	span, beta := (b.length-1)*b.inner+1, float64(b.beta)
	for line := range b.lines {
		x, y := rawmem.Cast[T](b.src)[b.start(line):][:span], rawmem.Cast[T](b.dst)[b.start(line):][:span]
		largest := x[0]
		for i := 0; i < span; i += b.inner {
			largest = max(largest, x[i])
		}
		total := 0.0
		for i := 0; i < span; i += b.inner {
			y[i] = T(math.Exp(beta * float64(x[i]-largest)))
			total += float64(y[i])
		}
		if b.log {
			logarithm := math.Log(total)
			for i := 0; i < span; i += b.inner {
				y[i] = T(beta*float64(x[i]-largest) - logarithm)
			}
			continue
		}
		scale := T(1 / total)
		for i := 0; i < span; i += b.inner {
			y[i] *= scale
		}
	}
}
