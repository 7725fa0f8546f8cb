package tflite

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

// axes returns an input that lists some axes of x, in order and each once.
func (n *node) axes(i int, x *graph.Value) []int {
	axes := n.ints(i)
	for j, axis := range axes {
		axes[j] = n.axis(axis, len(x.Shape))
	}
	slices.Sort(axes)
	return slices.Compact(axes)
}

func reduce(mode ops.ReduceMode) formula {
	return func(n *node) *graph.Value {
		x := n.input(0)
		op := &ops.Reduce{Mode: mode, Axes: n.axes(1, x), KeepDims: n.options.bool(reducerKeepDims)}
		if mode != ops.ReduceMax && mode != ops.ReduceMin {
			op.Requantization = n.requantization()
		}
		if len(op.Axes) == 0 { // To Reduce that would mean all, so it gets an axis of its own.
			x, op.Axes, op.KeepDims = lower.Reshape(x, withAxis(x.Shape, 0)...), []int{0}, false
		}
		return apply(op, x)
	}
}

func argExtreme(mode ops.ReduceMode) formula {
	return func(n *node) *graph.Value {
		return converted(apply(&ops.Reduce{Mode: mode, Axes: n.list(1, 1)}, n.input(0)), n.outputs[0].DType)
	}
}

func softmax(n *node) *graph.Value {
	op := &ops.Softmax{Axis: -1, Requantization: n.requantization()}
	if beta := n.options.float32(softmaxBeta); beta == 0 {
		return n.fail("its beta must not be 0")
	} else if beta != 1 {
		op.Beta = beta
	}
	return apply(op, n.input(0))
}

func logSoftmax(n *node) *graph.Value {
	return apply(&ops.Softmax{Axis: -1, Log: true, Requantization: n.requantization()}, n.input(0))
}

// l2Normalization is x / max(‖x‖, 10⁻⁶) along the last axis.
func l2Normalization(n *node) *graph.Value {
	n.unfused(l2Activation)
	x := n.input(0)
	norm := apply(&ops.Reduce{Mode: ops.ReduceL2, Axes: []int{-1}, KeepDims: true}, x)
	return lower.Elemwise(ops.Div, x, lower.Elemwise(ops.Max, norm, graph.Scalar(x.DType, 1e-6)))
}

// localResponse has an alpha for the sum of the squares, where ours is for their mean. It follows
// TensorFlow and TFLite's default kernel, from which the reference kernel departs.
func localResponse(n *node) *graph.Value {
	size := 2*n.options.int32(responseRadius) + 1
	return apply(&ops.Normalize{
		Kind: ops.NormLocalResponse, Layout: ops.NHWC, Size: size, Epsilon: n.options.float32(responseBias),
		Alpha: n.options.float32(responseAlpha) * float32(size), Beta: n.options.float32(responseBeta),
	}, n.ranked(0, 4))
}
