package optimize

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// joinViews makes one view of several in a row, and none of one that changes nothing.
func joinViews(_ *pass, n *graph.Node) *graph.Value {
	if !n.IsView() {
		return nil
	}
	return viewOf(n.Inputs[0], n.Output.Shape, n.Output.Quantization)
}

// viewOf returns a value under a shape and a quantization, through as few views as it takes.
func viewOf(v *graph.Value, shape ops.Shape, q ops.Quantization) *graph.Value {
	for ; v.Err == nil; v = v.Node.Inputs[0] {
		if slices.Equal(v.Shape, shape) && sameQuantization(v.Quantization, q) {
			return v
		}
		if v.Node == nil || !v.Node.IsView() {
			break
		}
	}
	return v.View(shape, q)
}

// labelled returns a value under the quantization of another.
func labelled(v, like *graph.Value) *graph.Value { return viewOf(v, v.Shape, like.Quantization) }

func sameQuantization(a, b ops.Quantization) bool {
	for i := range max(len(a.Scale), len(b.Scale), len(a.ZeroPoint), len(b.ZeroPoint)) {
		if a.ScaleOf(i) != b.ScaleOf(i) || a.ZeroPointOf(i) != b.ZeroPointOf(i) {
			return false
		}
	}
	return true
}

// isPerTensor reports whether a value has one scale and one zero point.
func isPerTensor(v *graph.Value) bool {
	return len(v.Quantization.Scale) == 1 && len(v.Quantization.ZeroPoint) <= 1
}

// along returns a list of values as a tensor of some rank, in which they lie along one axis.
func along(list *graph.Value, axis, rank int) *graph.Value {
	shape := dims.Ones(rank)
	shape[axis] = list.Shape.Len()
	return viewOf(list, shape, list.Quantization)
}

// number returns the value of a constant of one element.
func number(v *graph.Value) (float64, bool) {
	if !v.IsConstant() || v.Shape.Len() != 1 {
		return 0, false
	}
	t, err := v.Settings()
	if err != nil {
		return 0, false
	}
	return t.Float(0), true
}
