// Package pad pads and crops arrays of any type, as copies of bytes.
package pad

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

// taskBytes of output take a few microseconds, the least worth giving to a thread.
const taskBytes = 64 << 10

// writer writes the part of dst that belongs to bytes lo to hi−1. The parts of
// adjoining ranges adjoin.
type writer interface {
	write(k *worker, dst, src []byte, lo, hi int)
	workspace() int
}

type program struct {
	writer  writer
	kernels []kernel.Name // every task runs them all
	log     *kernel.Log
	team    *parallel.Team
	workers []worker

	dst, src []byte // the memory of the current Run
}

// New prepares a checked operator.
func New(op *ops.Pad, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	l := loops.For(config.ISA)
	shape, size := inputs[0].Shape, output.DType.Size()
	p := &program{kernels: []kernel.Name{l.name}, log: config.Log}
	p.team = parallel.NewTeam(min(config.Threads, output.Shape.Len()*size/taskBytes))
	p.workers = make([]worker, p.team.Threads())

	value := rawmem.Aligned[byte](size)
	rawmem.Over(ops.Spec{DType: output.DType}, value).SetFloat(0, op.Value)
	padding := make([][2]int, len(shape))
	copy(padding, op.Padding)
	axes := make([]axis, len(shape))
	for i, stride := len(shape)-1, size; i >= 0; i-- {
		axes[i] = newAxis(op.Mode, shape[i], padding[i], stride)
		stride *= shape[i]
	}
	if op.Layout == ops.NC4HW4 && (op.Channels%lanes != 0 || padding[1] != [2]int{}) {
		axes[1] = newAxis(op.Mode, op.Channels, padding[1], axes[1].stride)
		p.writer = newPacked(axes, value, l.run)
		p.kernels = append(p.kernels, packedName)
	} else {
		p.writer = newWalk(axes, []move{{size: size}}, value, l.run)
	}
	return p
}

func (p *program) Info() kernel.Info {
	return kernel.Info{Kernels: p.kernels, Workspace: p.writer.workspace()}
}

func (p *program) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.dst, p.src = rawmem.Bytes(output), rawmem.Bytes(inputs[0])
	p.team.Run(p, (len(p.dst)+taskBytes-1)/taskBytes)
	p.dst, p.src = nil, nil
	clear(p.workers)
	return nil
}

// Do implements [parallel.Job].
func (p *program) Do(thread, task int) {
	for _, name := range p.kernels {
		p.log.Note(name)
	}
	p.writer.write(&p.workers[thread], p.dst, p.src, task*taskBytes, min((task+1)*taskBytes, len(p.dst)))
}
