package pairing

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
)

// A model folds a BatchNorm into the convolution before it, and a port dumps both. The first of the two stands for
// nothing, but after a mistake its shape and place would get it a pair. The dump itself gives it away.

// isBeforeNorm reports whether the next tensor is this one with a gain and a shift for each channel.
func (s *search) isBeforeNorm(t *tensor) bool {
	if t.beforeNorm == nil {
		is := false
		if next := s.tensors[t.place+1:]; len(next) > 0 && !t.Raw && len(t.Shape) > 2 && t.DType.IsFloat() &&
			slices.Equal(t.Shape, next[0].Shape) {
			x, y := s.store.get(&t.stored), s.store.get(&next[0].stored)
			is = x != nil && y != nil && (isRescaled(x, y, 1) || isRescaled(x, y, len(t.Shape)-1))
		}
		t.beforeNorm = &is
	}
	return *t.beforeNorm
}

// isRescaled reports whether y = gain·x + shift in some channels along an axis, with gains that are not all the same.
func isRescaled(x, y ops.AnyTensor, axis int) bool {
	const mostChannels, fewestPlaces, mostPlaces = 16, 4, 64
	shape := x.Spec().Shape
	channels, inner := shape[axis], shape[axis+1:].Len()
	places := shape.Len() / channels
	if places < fewestPlaces {
		return false
	}
	var gains []float64
	for _, c := range compare.Spread(channels, mostChannels) {
		var xs, ys sample
		for _, place := range compare.Spread(places, mostPlaces) {
			offset := (place/inner*channels+c)*inner + place%inner
			xs, ys = append(xs, x.Float(offset)), append(ys, y.Float(offset))
		}
		if xs.isBlank() || ys.isBlank() {
			continue
		}
		shift, gain := stat.LinearRegression(xs, ys, nil, false)
		for i := range xs {
			xs[i] = gain*xs[i] + shift
		}
		if xs.distance(ys) > tight {
			return false
		}
		gains = append(gains, gain)
	}
	return len(gains) > 1 && slices.Max(gains)-slices.Min(gains) > near*max(slices.Max(gains), -slices.Min(gains))
}

// isRescaledNext reports whether a layer of the model normalizes or scales a value, as it does if nothing is folded.
func (s *search) isRescaledNext(v *graph.Value) bool {
	rescales := func(n *graph.Node) bool {
		switch op := n.Op.(type) {
		case nil, *ops.Normalize:
			return true
		case *ops.Elemwise:
			return op.Mode == ops.Mul || op.Mode == ops.Div || op.Mode == ops.Sub
		}
		return false
	}
	return slices.ContainsFunc(s.graph.Layers, func(l *graph.Layer) bool {
		return slices.Contains(l.Inputs, v) && slices.ContainsFunc(l.Nodes, rescales)
	})
}

// showsFolding reports whether the dump has a tensor from before a normalization, which the model lacks.
func (s *search) showsFolding() bool {
	return slices.ContainsFunc(s.tensors, func(t *tensor) bool { return t.pair == nil && s.isBeforeNorm(t) })
}
