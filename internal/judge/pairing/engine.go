package pairing

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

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
