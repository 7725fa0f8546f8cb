package onnx

import (
	"errors"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// mostFolding bounds the elements that are read and written to work out all of a model's settings.
	mostFolding = 1 << 24
	// nodeFolding is what a node costs besides its elements.
	nodeFolding = 16
)

// folding accounts for the constants that are computed while a model is read.
type folding struct {
	spent  float64
	folded map[value]bool
}

// settings returns the data of a constant that decides a shape or a parameter. It is nil
// if the value is left out or empty, or the call fails.
func (c *call) settings(v value) ops.AnyTensor {
	switch {
	case v == nil || isEmpty(v) || c.err != nil:
	case v.Err != nil:
		c.err = c.named(v.Err)
	case !v.IsConstant():
		c.fail("depends on the values of %s, which are known only when the model runs", v.Label())
	case !c.afford(v):
		c.fail("takes its settings from %s, and the model's settings take more than %s steps to work out",
			v.Label(), words.Count(mostFolding))
	default:
		t, err := v.Settings()
		if cause, ok := errors.AsType[refusal](err); ok {
			c.err = cause
		} else if err != nil {
			c.fail("cannot read its settings: %v", err)
		}
		return t
	}
	return nil
}

// afford pays for computing a constant, if enough is left.
func (f *folding) afford(v value) bool {
	if f.spent > mostFolding {
		return false
	}
	nodes, cost := graph.Sorted(func(v value) bool { return f.folded[v] }, v), float64(v.Shape.Len())
	f.spent += float64(nodeFolding * len(nodes))
	for _, n := range nodes {
		cost += foldingCost(n)
	}
	if f.spent+cost > mostFolding {
		return false
	}
	f.spent += cost
	for _, n := range nodes {
		f.folded[n.Output] = n.Output.Shape.Len() <= graph.SmallElements
	}
	return true
}

// foldingCost is too much for the operators that no setting needs.
func foldingCost(n *graph.Node) float64 {
	switch n.Op.(type) {
	case *ops.Reshape, *ops.Transpose, *ops.Concat, *ops.Slice, *ops.Gather, *ops.Tile, *ops.Pad,
		*ops.Elemwise, *ops.Reduce, *ops.Cast, *ops.Quantize, *ops.Dequantize:
		cost := float64(n.Output.Shape.Len())
		for _, v := range n.Inputs {
			cost += float64(v.Shape.Len())
		}
		return cost
	}
	return mostFolding
}

func listOf[T any](t ops.AnyTensor, get func(ops.AnyTensor, int) T) (list []T) {
	if t == nil {
		return nil
	}
	for i := range t.Spec().Shape.Len() {
		list = append(list, get(t, i))
	}
	return list
}

func (c *call) intsOf(v value) []int {
	return listOf(c.settings(v), func(t ops.AnyTensor, i int) int { return int(t.Int(i)) })
}

func (c *call) floatsOf(v value) []float64 { return listOf(c.settings(v), ops.AnyTensor.Float) }

// number returns a constant that is one number, or else fails the call.
func (c *call) number(v value) float64 {
	if v.Err == nil && v.Shape.Len() != 1 {
		c.fail("reads %s of shape %v, where it needs one number", v.Label(), v.Shape)
	}
	return at(c.floatsOf(v), 0)
}
