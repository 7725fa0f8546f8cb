package plan

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/optimize"
	"github.com/opexplorer/opexplorer/ops"
)

// chain is a node and then, if it is a convolution or a dense layer, the elementwise nodes that can
// finish its output while that is in the cache. Each is the only reader of the one before.
type chain []*graph.Node

// schedule puts the nodes that compute something in the order in which they run.
func schedule(outputs []*graph.Value) (chains []chain) {
	nodes := graph.Sorted((*graph.Value).IsConstant, outputs...)
	readers := optimize.Readers(nodes, outputs)
	open := map[*graph.Value]int{} // the chains that may grow, by their output
	for _, n := range nodes {
		if n.IsView() {
			if i, ok := open[n.Inputs[0]]; ok && readers[n.Output] == 1 {
				open[n.Output] = i
			}
			continue
		}
		c, latest := chain{n}, -1
		for _, input := range n.Inputs {
			if i, ok := open[input]; ok && canFinish(n) {
				latest = max(latest, i)
			}
		}
		if latest >= 0 { // The chain waits for n's other operand.
			c, chains[latest] = append(chains[latest], n), nil
		}
		if c[0].Weights["Kernel"] != nil && readers[n.Output] == 1 {
			open[n.Output] = len(chains)
		}
		chains = append(chains, c)
	}
	return slices.DeleteFunc(chains, func(c chain) bool { return c == nil })
}

// canFinish reports whether a node works cell by cell, on one or two whole tensors of float32 or of codes.
func canFinish(n *graph.Node) bool {
	op, ok := n.Op.(*ops.Elemwise)
	if !ok || n.Output.DType != ops.Float32 && op.OutputScale == 0 {
		return false
	}
	whole := !slices.ContainsFunc(n.Inputs, func(v *graph.Value) bool { return !isLike(v, n.Output) })
	return whole && (len(n.Inputs) == 1 || len(n.Inputs) == 2 && (op.Mode == ops.Add || op.Mode == ops.Mul))
}

func isLike(a, b *graph.Value) bool { return a.DType == b.DType && a.Shape.Len() == b.Shape.Len() }

// source returns the value whose memory a view shows.
func source(v *graph.Value) *graph.Value {
	for v.Node != nil && v.Node.IsView() && !v.IsConstant() {
		v = v.Node.Inputs[0]
	}
	return v
}
