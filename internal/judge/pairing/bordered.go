package pairing

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// isBordered reports whether a tensor is larger than its value only in passing: the port has padded it for the next
// layer, or crops it. A mistake would carry on into the later shapes, but here the dump has the model's again.
func (s *search) isBordered(r reading) bool {
	if r.tensor.Raw || len(r.shape) != len(r.value.Shape) || r.shape.Len() <= r.value.Shape.Len() {
		return false
	}
	isDumped := func(v *graph.Value, shape ops.Shape) bool {
		return slices.ContainsFunc(s.tensors[r.tensor.place+1:], func(t *tensor) bool {
			return (t.pair == nil || t.pair.value == v) && len(s.readings(t, v, shape, false)) > 0
		})
	}
	const reach = 8 // layers
	ahead := s.fork()
	changed := ahead.give(r.value, s.slotOf(r), s.values)
	for _, v := range changed[:min(len(changed), reach)] {
		f := ahead.predict(v)
		switch computed := f.sample != nil; {
		case v.Err != nil, v.Node.Layer.Err != nil, len(v.Shape) != len(r.shape), computed && slices.Equal(f.shape, v.Shape):
			return false
		case computed && isDumped(v, f.shape):
		case isDumped(v, v.Shape):
			return true
		}
	}
	return false
}
