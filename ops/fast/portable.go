package fast

import (
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/parallel"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// taskElements is about how many elements it takes for a task to be worth a thread.
const taskElements = 1 << 12

// portable is the program of an operator that is a plain Go function over
// independent parts of its output, such as rows. It brings the threads.
type portable struct {
	name    kernel.Name
	log     *kernel.Log
	team    *parallel.Team
	parts   int
	perTask int // parts
	compute partFunc

	// During a Run.
	output ops.AnyTensor
	inputs []ops.AnyTensor
}

// partFunc writes one part of the output.
type partFunc func(output ops.AnyTensor, inputs []ops.AnyTensor, part int)

func newPortable(name kernel.Name, config kernel.Config, output ops.Spec, parts int, compute partFunc) kernel.Program {
	return &portable{
		name: name, log: config.Log, team: parallel.NewTeam(config.Threads), compute: compute,
		parts: parts, perTask: max(taskElements/(output.Shape.Len()/parts), 1),
	}
}

func (p *portable) Info() kernel.Info { return kernel.Info{Kernels: []kernel.Name{p.name}} }

func (p *portable) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	p.log.Note(p.name)
	p.output, p.inputs = output, inputs
	p.team.Run(p, (p.parts+p.perTask-1)/p.perTask)
	p.output, p.inputs = nil, nil
	return nil
}

// Do implements [parallel.Job].
func (p *portable) Do(_, task int) {
	for part := task * p.perTask; part < min((task+1)*p.perTask, p.parts); part++ {
		p.compute(p.output, p.inputs, part)
	}
}

// byDefinition is the program of an operator that has no file in this package.
// It names no kernel, by which the verifier knows that there is nothing to check.
type byDefinition struct{ op ops.Operator }

func (byDefinition) Info() kernel.Info { return kernel.Info{} }

func (d byDefinition) Run(output ops.AnyTensor, inputs []ops.AnyTensor) error {
	result, err := ref.Run(d.op, inputs...)
	if err == nil {
		copy(rawmem.Bytes(output), rawmem.Bytes(result))
	}
	return err
}
