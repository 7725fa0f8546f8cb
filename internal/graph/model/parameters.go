package model

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// Parameters counts the elements of a layer's constants that training would set: kernels, biases, scales, slopes
// and tables. As in PyTorch, stored means and variances are not among them. It is NaN for an unknown operator.
func Parameters(l *graph.Layer) (count float64) {
	if l.Err != nil && !l.Pointwise {
		return math.NaN()
	}
	for _, n := range l.Nodes {
		for _, v := range learned(n) {
			if v != nil && v.IsConstant() {
				count += float64(v.Shape.Len())
			}
		}
	}
	return count
}

// learned lists the operands of a node that are parameters if they are constant. Some may be nil.
func learned(n *graph.Node) []*graph.Value {
	values := []*graph.Value{n.Weights["Kernel"], n.Weights["Bias"], n.Weights["Scale"]}
	switch op := n.Op.(type) {
	case *ops.MatMul:
		return append(values, n.Inputs...)
	case *ops.Gather:
		return n.Inputs[:1]
	case *ops.Elemwise:
		for _, v := range n.Inputs {
			// A single number belongs to a formula, as the 3 of a hard swish does.
			if op.Mode == ops.PReLU || (op.Mode == ops.Add || op.Mode == ops.Mul) && v.Shape.Len() > 1 {
				values = append(values, v)
			}
		}
	}
	return values
}
