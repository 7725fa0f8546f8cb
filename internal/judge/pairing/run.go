package pairing

import (
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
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

// prediction is what the model makes of the tensors before a value.
type prediction struct {
	slot
	seen   bool
	shape  ops.Shape
	sample sample // nil if nothing could be computed
}

// run computes a model's values on demand, each from the nearest given tensors before it.
type run struct {
	*engine
	given       map[*graph.Value]*slot
	predictions map[*graph.Value]*prediction
}

func (e *engine) newRun() *run {
	return &run{e, map[*graph.Value]*slot{}, map[*graph.Value]*prediction{}}
}

// fork returns a run that starts as this one is, and changes on its own.
func (r *run) fork() *run { return &run{r.engine, maps.Clone(r.given), maps.Clone(r.predictions)} }

// data returns a value as the layers after it are to read it, or nil.
func (r *run) data(v *graph.Value) ops.AnyTensor {
	if given := r.given[v]; given != nil {
		return r.store.get(given)
	}
	return r.store.get(&r.pending(v).slot)
}

func (r *run) pending(v *graph.Value) *prediction {
	if r.predictions[v] == nil {
		compute := func() ops.AnyTensor { return r.compute(v, r.data) }
		r.predictions[v] = &prediction{slot: slot{make: compute, failed: v.Node == nil}}
	}
	return r.predictions[v]
}

// predict computes a value, even if it is given.
func (r *run) predict(v *graph.Value) *prediction {
	f := r.pending(v)
	if f.seen {
		return f
	}
	f.seen, f.shape = true, v.Shape
	if t := r.store.get(&f.slot); t != nil {
		f.shape, f.sample = t.Spec().Shape, sampleOfTensor(t)
	}
	return f
}

// assume sets what an input is expected to be.
func (r *run) assume(input *graph.Value, t ops.AnyTensor) {
	r.predictions[input] = &prediction{slot: slot{make: func() ops.AnyTensor { return t }}}
}

// give replaces a value, or with nil takes that back. It returns the values that this changes, in order.
func (r *run) give(v *graph.Value, data *slot, values []*graph.Value) (changed []*graph.Value) {
	r.given[v] = data
	passes := map[*graph.Value]bool{v: true}
	for _, later := range values[slices.Index(values, v)+1:] {
		if slices.ContainsFunc(sourcesOf(later), func(source *graph.Value) bool { return passes[source] }) {
			delete(r.predictions, later)
			changed, passes[later] = append(changed, later), r.given[later] == nil
		}
	}
	return changed
}
