package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Evaluator computes values node by node, just as the graph has them. The zero
// value computes constants by their definition.
type Evaluator struct {
	// Run computes a node. Nil means ref.Run.
	Run func(op ops.Operator, inputs ...ops.AnyTensor) (ops.AnyTensor, error)
	// Given has the data of the inputs, and of any other value that is not to be computed.
	Given  map[*Value]ops.AnyTensor
	Limits limit.Limits
}

// Data returns the data of one value. Nobody may change it.
func (e Evaluator) Data(v *Value) (ops.AnyTensor, error) {
	results, err := e.All(v)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// All returns the data of several values, and computes what they share once. It lets go of
// every other tensor after its last use.
func (e Evaluator) All(wanted ...*Value) (results []ops.AnyTensor, err error) {
	nodes := Sorted(func(v *Value) bool { return e.Given[v] != nil || v.small.Load() != nil }, wanted...)
	lastReader, computed := lastReaders(nodes, wanted), map[*Value]ops.AnyTensor{}
	for _, n := range nodes {
		if n.Op == nil {
			return nil, n.Layer.Err
		}
		if err := e.checkSize(n.Output); err != nil {
			return nil, err
		}
	}
	data := func(v *Value) (ops.AnyTensor, error) {
		if t := computed[v]; t != nil {
			return t, nil
		}
		return e.known(v)
	}
	for _, n := range nodes {
		t, err := e.compute(n, data)
		if err != nil {
			return nil, n.Named(err)
		}
		computed[n.Output] = e.keep(n.Output, t)
		for _, v := range n.Operands() {
			if lastReader[v] == n {
				delete(computed, v)
			}
		}
	}
	return dataOf(wanted, data)
}

func dataOf(values []*Value, data func(*Value) (ops.AnyTensor, error)) (tensors []ops.AnyTensor, err error) {
	tensors = make([]ops.AnyTensor, len(values))
	for i, v := range values {
		if tensors[i], err = data(v); err != nil {
			return nil, err
		}
	}
	return tensors, nil
}

func (e Evaluator) checkSize(v *Value) error {
	err := e.Limits.CheckShape(v.Shape)
	if err == nil {
		err = limit.CheckMemory(v.Bytes())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", v.Label(), err)
	}
	return nil
}

// known returns the data of a value that no node is to compute.
func (e Evaluator) known(v *Value) (t ops.AnyTensor, err error) {
	switch small := v.small.Load(); {
	case v.Err != nil:
		return nil, v.Err
	case e.Given[v] != nil:
		t = e.Given[v]
	case small != nil:
		return *small, nil
	case v.load == nil:
		return nil, fmt.Errorf("the input %s is missing", v.Label())
	default:
		if err = e.checkSize(v); err == nil {
			t, err = v.load()
		}
		if err != nil {
			return nil, err
		}
	}
	if got := t.Spec(); got.DType != v.DType || !slices.Equal(got.Shape, v.Shape) {
		return nil, fmt.Errorf("%s is %v, but the model needs %v", v.Label(), got, v.Spec)
	}
	return e.keep(v, t), nil
}

// keep labels a value's data, and remembers that of a small constant if it is the definition's.
func (e Evaluator) keep(v *Value, t ops.AnyTensor) ops.AnyTensor {
	t = t.Reshape(v.Shape, v.Quantization)
	if v.constant && e.Run == nil && v.Shape.Len() <= SmallElements {
		v.small.Store(&t)
	}
	return t
}

func (e Evaluator) compute(n *Node, data func(*Value) (ops.AnyTensor, error)) (ops.AnyTensor, error) {
	inputs, err := dataOf(n.Inputs, data)
	if err != nil {
		return nil, err
	}
	if n.IsView() {
		return inputs[0], nil
	}
	op, err := n.Bind(data)
	if err != nil {
		return nil, err
	}
	if e.Run != nil {
		return e.Run(op, inputs...)
	}
	return ref.Run(op, inputs...)
}

// Case returns a node with its weights and inputs, which it does not share.
func (e Evaluator) Case(n *Node) (c ops.Case, err error) {
	operands := n.Operands()
	tensors, err := e.All(operands...)
	if err != nil {
		return c, err
	}
	data := func(v *Value) (ops.AnyTensor, error) { return tensors[slices.Index(operands, v)].Clone(), nil }
	c.Op, _ = n.Bind(data) // data does not fail.
	c.Inputs, _ = dataOf(n.Inputs, data)
	return c, nil
}

// layerError is an error that names its layer.
type layerError struct{ error }

func (e layerError) Unwrap() error { return e.error }

// Named puts the name of a node's layer before an error, unless it has one.
func (n *Node) Named(err error) error {
	if _, named := errors.AsType[layerError](err); named || n.Layer == nil {
		return err
	}
	return layerError{fmt.Errorf("%v: %w", n.Layer, err)}
}
