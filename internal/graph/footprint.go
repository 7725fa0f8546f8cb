package graph

import "github.com/opexplorer/opexplorer/internal/base/limit"

// CheckFootprint refuses values for which an [Evaluator] would hold more tensors at once than a network
// may take, and names the layer at which it would.
func CheckFootprint(limits limit.Limits, wanted ...*Value) error {
	nodes := Sorted(nil, wanted...)
	lastReader := lastReaders(nodes, wanted)
	held, total := map[*Value]bool{}, 0.0
	for _, n := range nodes {
		for _, v := range append([]*Value{n.Output}, n.Operands()...) {
			if !held[v] {
				held[v] = true
				total += v.Bytes()
			}
		}
		// A view shares its input's memory.
		if err := limits.CheckNetwork(total); err != nil && !n.IsView() {
			return n.Named(err)
		}
		for _, v := range n.Operands() {
			if held[v] && lastReader[v] == n {
				held[v] = false
				total -= v.Bytes()
			}
		}
	}
	return nil
}

// lastReaders returns the node after which each value can be let go. The wanted ones have none.
func lastReaders(nodes []*Node, wanted []*Value) map[*Value]*Node {
	last := map[*Value]*Node{}
	for _, n := range nodes {
		for _, v := range n.Operands() {
			last[v] = n
		}
	}
	for _, v := range wanted {
		delete(last, v)
	}
	return last
}
