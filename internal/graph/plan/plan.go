// Package plan prepares a graph to run again and again on the fast kernels, without allocating.
//
// The graph is optimized, and its nodes become steps. All steps share one block of scratch
// memory, and their outputs another, in which a tensor's place is free again after its last reader.
package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/sealed"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/optimize"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Options says what a plan may use.
type Options struct {
	Fast   fast.Options
	Limits limit.Limits
}

// Plan computes some values of a graph from its inputs. It keeps its own copy of the
// weights. Calls from several goroutines take turns.
type Plan struct {
	Inputs, Outputs []*graph.Value
	Steps           []*Step
	// Places says which of the steps' values holds one of the graph's.
	Places map[*graph.Value]optimize.Place
	// Workspace is the bytes of the tensors between the steps, and of the scratch memory.
	Workspace int

	mu     sync.Mutex
	memory *memory
}

// New prepares some values of a graph that has the given inputs. Its errors name the layer at fault.
func New(ctx context.Context, inputs, outputs []*graph.Value, options Options) (*Plan, error) {
	if err := cmp.Or(options.Fast.Check(), graph.CheckRunnable(inputs, outputs)); err != nil {
		return nil, err
	}
	optimized := optimize.Rewrite(outputs)
	chains := schedule(optimized.Outputs)
	room, err := roomAfter(chains, optimized.Outputs, options.Limits)
	if err != nil {
		return nil, err
	}
	config := kernel.NewConfig(string(options.Fast.ISA), options.Fast.Threads)
	config.Direct = options.Fast.Algorithm == fast.Direct || room.left < winogradBytes(chains)
	config.SharedBytes = weightBytes(chains)
	b := builder{config: config, options: options}
	var preparations []func()
	for _, c := range chains {
		preparations = append(preparations, func() {
			if err = cmp.Or(err, ctx.Err()); err == nil {
				err = b.add(c, room)
			}
		})
	}
	config.Scratch.Share(preparations...)
	if err != nil {
		return nil, err
	}
	p := &Plan{Inputs: inputs, Outputs: outputs, Steps: b.steps, Places: optimized.Places}
	if p.memory, err = newMemory(inputs, optimized.Outputs, b.steps, b.constant); err != nil {
		return nil, err
	}
	p.Workspace = len(p.memory.arena) + len(config.Scratch.Allocate())
	return p, nil
}

// NewOutputs returns tensors that Run can fill.
func (p *Plan) NewOutputs() []ops.AnyTensor {
	tensors := make([]ops.AnyTensor, len(p.Outputs))
	for i, v := range p.Outputs {
		tensors[i], _ = ops.New(v.Spec) // The graph has checked it.
	}
	return tensors
}

// Run fills the outputs. Unless after is nil, it is called after each step, whose
// tensors it may read, and may end the run with an error.
func (p *Plan) Run(outputs, inputs []ops.AnyTensor, after func(step int) error) error {
	if err := cmp.Or(match("input", inputs, p.Inputs), match("output", outputs, p.Outputs)); err != nil {
		return err
	}
	for i, t := range outputs {
		overlaps := func(other ops.AnyTensor) bool { return rawmem.Overlap(rawmem.Bytes(t), rawmem.Bytes(other)) }
		if slices.ContainsFunc(inputs, overlaps) || slices.ContainsFunc(outputs[:i], overlaps) {
			return fmt.Errorf("the output %s shares memory with another tensor; give it its own", p.Outputs[i].Label())
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.memory.borrow(outputs, inputs)
	defer p.memory.giveBack()
	for i, s := range p.Steps {
		err := s.program.Run(s.Output, s.Inputs)
		if err != nil {
			return s.Nodes[0].Named(err)
		}
		if after != nil {
			if err := after(i); err != nil {
				return err
			}
		}
	}
	p.memory.copyOut(outputs)
	return nil
}

// match checks a caller's tensors against the values that they stand for.
func match(kind string, tensors []ops.AnyTensor, values []*graph.Value) error {
	if len(tensors) != len(values) {
		return fmt.Errorf("the %ss number %d, but the network has %d", kind, len(tensors), len(values))
	}
	for i, t := range tensors {
		err := sealed.Check(t)
		if err == nil {
			err = t.Check()
		}
		if err != nil {
			return fmt.Errorf("the %s %s %w", kind, values[i].Label(), err)
		}
		if got, want := t.Spec(), values[i]; got.DType != want.DType || !slices.Equal(got.Shape, want.Shape) {
			return fmt.Errorf("the %s %s is %v, but the network needs %v", kind, want.Label(), got, want.Spec)
		}
	}
	return nil
}
