// Package optimize rewrites a graph into one that computes the same in less time.
//
// Each pass makes a copy, node by node, and a rule may put something else in a node's place.
// Nothing is changed or removed: a node that no output needs any more is just never reached.
// Arithmetic on weights is more nodes, which are constants and so cost nothing when the network runs.
package optimize

import (
	"maps"

	"github.com/opexplorer/opexplorer/internal/graph"
)

// Result is a rewritten graph. It has the inputs of the original.
type Result struct {
	Outputs []*graph.Value
	// Places says what has become of the original graph's values. The outputs may not need them all.
	Places map[*graph.Value]Place
}

// Place is a new value that holds one of the original graph, whose axis Order[i] is its axis i.
type Place struct {
	*graph.Value
	Order []int
}

// rule returns a value that equals a node's output, or nil to keep the node. Its operands have been rewritten.
type rule func(p *pass, n *graph.Node) *graph.Value

// Rewrite returns the graph that a plan runs for some outputs, none of which may depend on an opaque node.
func Rewrite(outputs []*graph.Value) Result {
	r := Result{outputs, map[*graph.Value]Place{}}
	for _, n := range graph.Sorted((*graph.Value).IsConstant, outputs...) {
		r.Places[n.Output] = Place{n.Output, identity(len(n.Output.Shape))}
	}
	r = r.apply(joinViews).apply(sliceForGather).apply(nameActivation).apply(computeOnCodes)
	r = r.channelsLast().apply(joinViews)
	return r.apply(foldPadding).apply(foldAffine).apply(spellOutBatchNorm).apply(fuseActivation)
}

// pass is a copy in the making.
type pass struct {
	readers map[*graph.Value]int // of each value of the copy; an output counts as one
}

// Readers counts the nodes that read each value, and the outputs that it is.
func Readers(nodes []*graph.Node, outputs []*graph.Value) map[*graph.Value]int {
	readers := map[*graph.Value]int{}
	for _, n := range nodes {
		for _, v := range n.Operands() {
			readers[v]++
		}
	}
	for _, v := range outputs {
		readers[v]++
	}
	return readers
}

func (r Result) apply(change rule) Result {
	nodes := graph.Sorted((*graph.Value).IsConstant, r.Outputs...)
	readers, copies := Readers(nodes, r.Outputs), map[*graph.Value]*graph.Value{}
	copyOf := func(v *graph.Value) *graph.Value {
		if c := copies[v]; c != nil {
			return c
		}
		return v
	}
	p := &pass{map[*graph.Value]int{}}
	for _, n := range nodes {
		v := replaceOperands(n, copyOf)
		if other := change(p, v.Node); other != nil && other.Err == nil {
			v = labelled(other, n.Output)
		}
		assign(v, n.Layer)
		copies[n.Output] = v
		p.readers[v] += readers[n.Output]
	}
	for original, place := range r.Places {
		r.Places[original] = Place{copies[place.Value], place.Order}
	}
	maps.DeleteFunc(r.Places, func(_ *graph.Value, place Place) bool { return place.Value == nil })
	return Result{each(r.Outputs, copyOf), r.Places}
}

// replaceOperands returns the output of a copy of n that reads other values, of the same kinds.
func replaceOperands(n *graph.Node, replace func(*graph.Value) *graph.Value) *graph.Value {
	weights := maps.Clone(n.Weights)
	for field, v := range weights {
		weights[field] = replace(v)
	}
	v := graph.Apply(n.Op, weights, each(n.Inputs, replace)...)
	v.Quantization = n.Output.Quantization
	return v
}

// assign gives the new nodes that lead to a value the layer that they stand for.
func assign(v *graph.Value, layer *graph.Layer) {
	for _, n := range graph.Sorted(func(v *graph.Value) bool { return v.Node.Layer != nil }, v) {
		n.Layer = layer
	}
}

// producer returns the node of a value that has only one reader, and its operator, if that is an Op.
func producer[Op any](p *pass, v *graph.Value) (n *graph.Node, op Op, ok bool) {
	if v.Node == nil || p.readers[v] != 1 {
		return nil, op, false
	}
	op, ok = v.Node.Op.(Op)
	return v.Node, op, ok
}

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
