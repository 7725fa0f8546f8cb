package tflite

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

func shapeOf(n *node) *graph.Value { return integers(n.outputs[0].DType, n.input(0).Shape) }

func rankOf(n *node) *graph.Value { return graph.Scalar(ops.Int32, float64(len(n.input(0).Shape))) }

func broadcastArgs(n *node) *graph.Value {
	a, b := n.ints(0), n.ints(1)
	shape, ok := broadcast.Join(a, b)
	if !ok {
		return n.fail("the shapes %v and %v do not broadcast", ops.Shape(a), ops.Shape(b))
	}
	return integers(n.outputs[0].DType, shape)
}

func fill(n *node) *graph.Value { return n.stretched(lower.Reshape(n.input(1)), n.ints(0)) }

func zerosLike(n *node) *graph.Value {
	x := n.input(0)
	return n.stretched(graph.Scalar(x.DType, 0), x.Shape)
}

// count is RANGE. Like TFLite it adds the step again and again, in the output's type.
func count(n *node) *graph.Value {
	start, end, step := n.number(0), n.number(1), n.number(2)
	dtype := n.outputs[0].DType
	length := math.Ceil((end - start) / step)
	if dtype == ops.Float32 {
		length = math.Ceil(float64(float32(end-start) / float32(step)))
	}
	if !(length >= 1 && length <= math.MaxInt32) {
		return n.fail("counting from %v to %v by %v must give 1 to %d values", start, end, step, math.MaxInt32)
	}
	spec := ops.Spec{DType: dtype, Shape: ops.Shape{int(length)}}
	return graph.Constant("", spec, func() (ops.AnyTensor, error) {
		t, err := ops.New(spec)
		for i, next := 0, start; err == nil && i < spec.Shape[0]; i++ {
			t.SetFloat(i, next)
			next = t.Float(i) + step
		}
		return t, err
	})
}
