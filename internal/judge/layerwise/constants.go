package layerwise

import (
	"iter"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// constantsOf lists the tensors of the layers that have a constant of some length. It decodes them on demand.
func (o Options) constantsOf(g *graph.Graph) func(length int) iter.Seq2[string, catalog.Tensors] {
	return func(length int) iter.Seq2[string, catalog.Tensors] {
		hasLength := func(v *graph.Value) bool { return v.IsConstant() && v.Shape.Len() == length }
		return func(yield func(string, catalog.Tensors) bool) {
			for _, n := range graph.Sorted((*graph.Value).IsConstant, g.Outputs...) {
				if n.Op == nil || !slices.ContainsFunc(n.Operands(), hasLength) {
					continue
				}
				if tensors := o.tensorsOf(n); tensors != nil && !yield(n.Layer.Name(), tensors) {
					return
				}
			}
		}
	}
}

// tensorsOf returns a node's own weights, or nil if they are not all constants that can be read.
func (o Options) tensorsOf(n *graph.Node) catalog.Tensors {
	if slices.ContainsFunc(n.Operands()[len(n.Inputs):], func(v *graph.Value) bool { return !v.IsConstant() }) {
		return nil
	}
	op, err := n.Bind(o.constant)
	if err != nil {
		return nil
	}
	c := ops.Case{Op: op}
	for _, v := range n.Inputs {
		c.Inputs = append(c.Inputs, rawmem.Placeholder(v.Spec))
	}
	tensors := catalog.TensorsOf(c)
	return catalog.Tensors{"kernel": tensors["kernel"], "scale": tensors["scale"], "bias": tensors["bias"]}
}

// constant decodes a constant, or computes it by the fast kernels.
func (o Options) constant(v *graph.Value) (ops.AnyTensor, error) {
	run := func(op ops.Operator, inputs ...ops.AnyTensor) (ops.AnyTensor, error) {
		return fast.Run(op, o.Fast, inputs...)
	}
	return graph.Evaluator{Limits: o.Limits, Run: run}.Data(v)
}
