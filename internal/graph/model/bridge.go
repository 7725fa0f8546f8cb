package model

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// Of lists the layers of a graph.
func Of(g *graph.Graph) *Model {
	m := &Model{Format: g.Format}
	for _, v := range g.Inputs {
		m.Inputs = append(m.Inputs, valueOf(v))
	}
	for _, l := range g.Layers {
		m.Layers = append(m.Layers, layerOf(l))
	}
	return m
}

func valueOf(v *graph.Value) Value { return Value{Name: v.Name, Spec: v.Spec} }

func layerOf(l *graph.Layer) Layer {
	layer := Layer{Value: valueOf(l.Outputs[0]), Op: l.Op}
	for _, v := range l.Outputs[1:] {
		layer.Others = append(layer.Others, valueOf(v))
	}
	for _, v := range l.Inputs {
		layer.Inputs = append(layer.Inputs, v.Name)
	}
	nodes := slices.DeleteFunc(slices.Clone(l.Nodes), (*graph.Node).IsView)
	switch {
	case l.Err != nil:
		layer.NoCase = l.Err.Error()
	case len(nodes) != 1:
		layer.NoCase = "it is not one operator"
	default:
		layer.Case = func(activation Activations) (c ops.Case, err error) {
			given := map[*graph.Value]ops.AnyTensor{}
			for _, v := range l.Inputs {
				if given[v], err = activation(valueOf(v)); err != nil {
					return c, err
				}
			}
			return graph.Evaluator{Given: given}.Case(nodes[0])
		}
	}
	return layer
}
