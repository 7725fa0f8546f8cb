package tflite

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// apply applies an operator without weights.
func apply(op ops.Operator, inputs ...*graph.Value) *graph.Value {
	return graph.Apply(op, nil, inputs...)
}

// labelled and converted add no node where nothing would change.

func labelled(v *graph.Value, q ops.Quantization) *graph.Value {
	if sameQuantization(v.Quantization, q) {
		return v
	}
	return v.View(v.Shape, q)
}

func converted(v *graph.Value, to ops.DType) *graph.Value {
	if v.DType == to {
		return v
	}
	return apply(&ops.Cast{To: to}, v)
}

// plain takes codes as the integers that they are.
func plain(v *graph.Value) *graph.Value { return labelled(v, ops.Quantization{}) }

// withAxis returns a shape that has one more axis, of length 1.
func withAxis(shape ops.Shape, axis int) ops.Shape {
	return slices.Concat(shape[:axis], ops.Shape{1}, shape[axis:])
}

func withoutAxis(shape ops.Shape, axis int) ops.Shape {
	return slices.Concat(shape[:axis], shape[axis+1:])
}

// integers returns a constant list.
func integers(dtype ops.DType, values []int) *graph.Value {
	t, err := ops.New(ops.Spec{DType: dtype, Shape: ops.Shape{len(values)}})
	if err != nil {
		return graph.Unknown(err)
	}
	for i, v := range values {
		t.SetInt(i, int64(v))
	}
	return graph.Literal(t)
}
