// Package move runs the operators that only move elements, of any type, as copies of bytes.
//
// All but gather are strided copies. Each input becomes a list of axes, which a nest merges
// and cuts into leaves that fit the first-level cache. A kernel then writes each leaf.
package move

import (
	"cmp"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/pad"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
)

// taskBytes of output take a few microseconds, the least worth giving to a thread.
const taskBytes = 64 << 10

// Reshape prepares a checked operator, as do the functions below.
func Reshape(_ *ops.Reshape, _ []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	return newProgram(output, config, strided{unit: bytesOf(output)})
}

// Transpose steps through the input by its own strides, in another order.
func Transpose(op *ops.Transpose, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	rank, strides := len(output.Shape), stridesOf(inputs[0])
	s := dense(output)
	for i, from := range dims.Order(op.Order, rank) {
		s.axes[i].src = strides[from]
	}
	return newProgram(output, config, s)
}

// Slice steps through the input by multiples of its strides.
func Slice(op *ops.Slice, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	s := dense(output)
	for i, stride := range stridesOf(inputs[0]) {
		s.src += dims.Entry(op.Start, i) * stride
		s.axes[i].src = cmp.Or(dims.Entry(op.Step, i), 1) * stride // It can overflow only if the axis has one cell.
	}
	return newProgram(output, config, s)
}

// Tile puts an axis that stays in place before each of the input's.
func Tile(op *ops.Tile, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	s, dst := strided{unit: output.DType.Size()}, stridesOf(output)
	for i, src := range stridesOf(inputs[0]) {
		length := inputs[0].Shape[i]
		s.axes = append(s.axes, axis{max(dims.Entry(op.Repeats, i), 1), length * dst[i], 0}, axis{length, dst[i], src})
	}
	return newProgram(output, config, s)
}

// Concat copies the rows of each input into longer ones. It takes any number of inputs.
func Concat(op *ops.Concat, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	rank := len(output.Shape)
	rows := output.Shape[:dims.Resolve(op.Axis, rank)].Len()
	copies, start := make([]strided, len(inputs)), 0
	for i, input := range inputs {
		row := bytesOf(input) / rows
		copies[i] = strided{unit: row, dst: start, axes: []axis{{rows, bytesOf(output) / rows, row}}}
		start += row
	}
	return newProgram(output, config, copies...)
}

func bytesOf(spec ops.Spec) int { return spec.Shape.Len() * spec.DType.Size() }

// stridesOf is in bytes.
func stridesOf(spec ops.Spec) []int {
	strides := spec.Shape.Strides()
	for i := range strides {
		strides[i] *= spec.DType.Size()
	}
	return strides
}

// dense returns a copy that fills an output, and still lacks the input's strides.
func dense(output ops.Spec) strided {
	s := strided{unit: output.DType.Size()}
	for i, stride := range stridesOf(output) {
		s.axes = append(s.axes, axis{n: output.Shape[i], dst: stride})
	}
	return s
}

// program gives each task the same share of every input, so that inputs
// which take turns in the output find its lines in the cache.
type program struct {
	nests   []*nest // one for each input
	tasks   int
	team    *parallel.Team
	copiers []pad.Copier // one for each thread

	// During a Run.
	dst    []byte
	inputs []ops.AnyTensor
}

func newProgram(output ops.Spec, config kernel.Config, copies ...strided) *program {
	p := &program{tasks: intmath.CeilDiv(bytesOf(output), taskBytes)}
	p.team = parallel.NewTeam(min(config.Threads, bytesOf(output)/taskBytes))
	for range p.team.Threads() {
		p.copiers = append(p.copiers, pad.NewCopier(config.ISA))
	}
	for _, s := range copies {
		p.nests = append(p.nests, newNest(s.merged(), config))
	}
	return p
}

func (p *program) Info() (info kernel.Info) {
	for _, n := range p.nests {
		info.Add(n.name)
		info.Workspace += n.workspace
	}
	return info
}

func (p *program) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.dst, p.inputs = rawmem.Bytes(output), inputs
	p.team.Run(p, p.tasks)
	p.dst, p.inputs = nil, nil
	return nil
}

// Do implements [parallel.Job].
func (p *program) Do(thread, task int) {
	for i, n := range p.nests {
		n.write(&p.copiers[thread], p.dst, rawmem.Bytes(p.inputs[i]), p.firstLeaf(n, task), p.firstLeaf(n, task+1))
	}
}

// firstLeaf is leaves·task/tasks, without an overflow.
func (p *program) firstLeaf(n *nest, task int) int {
	return n.leaves/p.tasks*task + int(int64(n.leaves%p.tasks)*int64(task)/int64(p.tasks))
}
