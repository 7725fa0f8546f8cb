package pairing

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// valuesOf lists what a dump may hold, each after those that it depends on.
func valuesOf(g *graph.Graph) []*graph.Value { return slices.Concat(g.Inputs, g.Activations()) }

// sourcesOf lists the named values that one is computed from.
func sourcesOf(v *graph.Value) []*graph.Value {
	if v.Node == nil {
		return nil
	}
	return v.Node.Layer.Inputs
}

// engine is what all runs of one model share.
type engine struct {
	ctx     context.Context
	fast    fast.Options
	limits  limit.Limits
	store   store
	spent   float64 // the work of all layers that were computed
	failure error   // of the last layer that could not be
}

// workOf counts multiply-adds, and as many for a cell as take the time of writing it.
func workOf(l *graph.Layer) float64 {
	const perCell, perLayer = 50, 1e5
	return model.Work(l) + perCell*float64(l.Outputs[0].Shape.Len()) + perLayer
}

// compute returns a layer's output, or nil. Unlike a graph.Evaluator it takes inputs of any shape, as a wrong port has.
func (e *engine) compute(v *graph.Value, source func(*graph.Value) ops.AnyTensor) ops.AnyTensor {
	l := v.Node.Layer
	if l.Err != nil || e.ctx.Err() != nil {
		return nil
	}
	known := map[*graph.Value]ops.AnyTensor{}
	for _, input := range l.Inputs {
		t := source(input)
		if t == nil || t.Spec().DType != input.DType {
			return nil
		}
		known[input] = t.Reshape(t.Spec().Shape, input.Quantization)
	}
	e.spent += workOf(l)
	data := func(v *graph.Value) (ops.AnyTensor, error) {
		if t := known[v]; t != nil {
			return t, nil
		}
		return graph.Evaluator{Run: e.apply, Limits: e.limits}.Data(v)
	}
	for _, n := range graph.Sorted(func(v *graph.Value) bool { return v.IsConstant() || known[v] != nil }, v) {
		t, err := e.computeNode(n, data)
		if err != nil {
			e.failure = err
			return nil
		}
		known[n.Output] = t.Reshape(t.Spec().Shape, n.Output.Quantization)
	}
	return known[v]
}

func (e *engine) lastFailure() error {
	return cmp.Or(e.ctx.Err(), e.failure, errors.New("it depends on a layer that is not known"))
}

func (e *engine) computeNode(n *graph.Node, data func(*graph.Value) (ops.AnyTensor, error)) (ops.AnyTensor, error) {
	op, err := n.Bind(data)
	inputs := make([]ops.AnyTensor, len(n.Inputs))
	for i := 0; i < len(inputs) && err == nil; i++ {
		inputs[i], err = data(n.Inputs[i])
	}
	if err != nil {
		return nil, err
	}
	if n.IsView() {
		switch shape := inputs[0].Spec().Shape; {
		case shape.Len() == n.Output.Shape.Len() && !slices.Equal(n.Inputs[0].Shape, n.Output.Shape):
			return inputs[0].Reshape(n.Output.Shape, n.Output.Quantization), nil
		case slices.Equal(n.Inputs[0].Shape, n.Output.Shape): // It only labels.
			return inputs[0], nil
		}
	}
	if err := e.limits.CheckShape(n.Output.Shape); err != nil {
		return nil, err
	}
	if err := limit.CheckMemory(n.Output.Bytes()); err != nil {
		return nil, err
	}
	return e.apply(op, inputs...)
}

func (e *engine) apply(op ops.Operator, inputs ...ops.AnyTensor) (ops.AnyTensor, error) {
	options := e.fast
	options.Algorithm = fast.Direct // Transforming a kernel does not pay for one run.
	return fast.Run(op, options, inputs...)
}

// store keeps the tensors that were made last, up to storeBytes. Any other is made again.
type store struct {
	held  []*slot
	bytes float64
}

const storeBytes = 192 << 20

// slot is a tensor that can be made again, or that is known to be nil.
type slot struct {
	make   func() ops.AnyTensor
	data   ops.AnyTensor
	failed bool
}

func (s *store) get(slot *slot) ops.AnyTensor {
	if slot == nil || slot.failed {
		return nil
	}
	if slot.data != nil {
		return slot.data
	}
	t := slot.make()
	if t == nil {
		slot.failed = true
		return nil
	}
	const fewest = 16 // so that a block's input outlasts its branch, however large they are
	for s.bytes > storeBytes && len(s.held) > fewest {
		s.bytes -= limit.Bytes(s.held[0].data.Spec())
		s.held[0].data, s.held = nil, s.held[1:]
	}
	slot.data, s.held = t, append(s.held, slot)
	s.bytes += limit.Bytes(t.Spec())
	return t
}

// forecast is what the model makes of the tensors before a value.
type forecast struct {
	slot
	seen   bool
	shape  ops.Shape
	sketch sketch // nil if nothing could be computed
}

// run computes a model's values on demand, each from the nearest given tensors before it.
type run struct {
	*engine
	given     map[*graph.Value]*slot
	forecasts map[*graph.Value]*forecast
}

func (e *engine) newRun() *run {
	return &run{e, map[*graph.Value]*slot{}, map[*graph.Value]*forecast{}}
}

// fork returns a run that starts as this one is, and changes on its own.
func (r *run) fork() *run { return &run{r.engine, maps.Clone(r.given), maps.Clone(r.forecasts)} }

// data returns a value as the layers after it are to read it, or nil.
func (r *run) data(v *graph.Value) ops.AnyTensor {
	if given := r.given[v]; given != nil {
		return r.store.get(given)
	}
	return r.store.get(&r.pending(v).slot)
}

func (r *run) pending(v *graph.Value) *forecast {
	if r.forecasts[v] == nil {
		compute := func() ops.AnyTensor { return r.compute(v, r.data) }
		r.forecasts[v] = &forecast{slot: slot{make: compute, failed: v.Node == nil}}
	}
	return r.forecasts[v]
}

// forecast computes a value, even if it is given.
func (r *run) forecast(v *graph.Value) *forecast {
	f := r.pending(v)
	if f.seen {
		return f
	}
	f.seen, f.shape = true, v.Shape
	if t := r.store.get(&f.slot); t != nil {
		f.shape, f.sketch = t.Spec().Shape, sketchOfTensor(t)
	}
	return f
}

// assume sets what an input is expected to be.
func (r *run) assume(input *graph.Value, t ops.AnyTensor) {
	r.forecasts[input] = &forecast{slot: slot{make: func() ops.AnyTensor { return t }}}
}

// give replaces a value, or with nil takes that back. It returns the values that this changes, in order.
func (r *run) give(v *graph.Value, data *slot, values []*graph.Value) (changed []*graph.Value) {
	r.given[v] = data
	passes := map[*graph.Value]bool{v: true}
	for _, later := range values[slices.Index(values, v)+1:] {
		if slices.ContainsFunc(sourcesOf(later), func(source *graph.Value) bool { return passes[source] }) {
			delete(r.forecasts, later)
			changed, passes[later] = append(changed, later), r.given[later] == nil
		}
	}
	return changed
}
