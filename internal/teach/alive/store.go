package alive

import (
	"context"
	"maps"
	"sync"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// mostKept bounds the bytes of the activations that are kept, as does a quarter of the limit on memory.
const mostKept = 256 << 20

// store computes activations on demand, and keeps those that were made last. Any other is made again.
type store struct {
	fast   fast.Options
	limits limit.Limits
	// given has what cannot be computed, such as the inputs. It does not change once the network is open.
	given map[*graph.Value]ops.AnyTensor

	mutex sync.Mutex
	kept  map[*graph.Value]ops.AnyTensor
	order []*graph.Value // the oldest first
	bytes float64
}

func newStore(options fast.Options, limits limit.Limits) *store {
	options.Algorithm = fast.Direct // Transforming a kernel does not pay for one run.
	return &store{
		fast: options, limits: limits,
		given: map[*graph.Value]ops.AnyTensor{}, kept: map[*graph.Value]ops.AnyTensor{},
	}
}

// evaluator computes from what is known now, until ctx ends.
func (s *store) evaluator(ctx context.Context) graph.Evaluator {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	known := maps.Clone(s.kept)
	maps.Copy(known, s.given)
	run := func(op ops.Operator, inputs ...ops.AnyTensor) (ops.AnyTensor, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return fast.Run(op, s.fast, inputs...)
	}
	return graph.Evaluator{Run: run, Given: known, Limits: s.limits}
}

// data returns a value, and keeps the layers on the way to it.
func (s *store) data(ctx context.Context, v *graph.Value) (ops.AnyTensor, error) {
	e := s.evaluator(ctx)
	nodes := graph.Sorted(func(v *graph.Value) bool { return v.IsConstant() || e.Given[v] != nil }, v)
	if len(nodes) == 0 {
		return e.Data(v)
	}
	if err := graph.CheckFootprint(s.limits, v); err != nil {
		return nil, err
	}
	lastReader := map[*graph.Value]*graph.Node{}
	for _, n := range nodes {
		for _, operand := range n.Operands() {
			lastReader[operand] = n
		}
	}
	for _, n := range nodes {
		t, err := e.Data(n.Output)
		if err != nil {
			return nil, err
		}
		e.Given[n.Output] = t
		if n.Output.Name != "" {
			s.keep(n.Output, t)
		}
		// What the store has let go lives no longer than it is needed.
		maps.DeleteFunc(e.Given, func(v *graph.Value, _ ops.AnyTensor) bool {
			return v != n.Output && (lastReader[v] == n || lastReader[v] == nil)
		})
	}
	return e.Given[v], nil
}

func (s *store) keep(v *graph.Value, t ops.AnyTensor) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.kept[v] != nil {
		return
	}
	s.kept[v], s.order, s.bytes = t, append(s.order, v), s.bytes+v.Bytes()
	for s.bytes > float64(min(mostKept, s.limits.MaxMemory()/4)) && len(s.order) > 1 {
		delete(s.kept, s.order[0])
		s.bytes, s.order = s.bytes-s.order[0].Bytes(), s.order[1:]
	}
}
