package pairing

import (
	"maps"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/opfield"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// A model may fuse a ReLU into the layer before it, where a port keeps the two apart. If the port calls its ReLU as a
// function, hooks see only the tensor before it. Such a layer is taken apart, so that this tensor has a value too.

const preMark = ":pre"

const unfusedNote = "the port keeps apart activations that the model fuses, so those count as two layers; " +
	"NAME" + preMark + " is the tensor before the activation"

// preName names a value before its activation. TFLite joins the names of all that it fuses, and the first is shown.
func preName(name string) string {
	first, _, _ := strings.Cut(name, ";")
	return first + preMark + name[len(first):]
}

var clamps = map[ops.Activation]ops.ElemwiseMode{ops.ActivationReLU: ops.ReLU, ops.ActivationReLU6: ops.ReLU6}

func clampOf(n *graph.Node) (mode ops.ElemwiseMode, has bool) {
	mode, has = clamps[opfield.Get[ops.Activation](n.Op, "Activation")]
	return mode, has
}

// fusedNode returns the node whose ReLU or ReLU6 ends a layer of floats, or nil.
func fusedNode(l *graph.Layer) *graph.Node {
	if l.Err != nil || len(l.Outputs) != 1 || !l.Outputs[0].DType.IsFloat() {
		return nil
	}
	for _, n := range slices.Backward(l.Nodes) {
		if _, has := clampOf(n); has {
			return n
		}
		if !n.IsView() {
			break
		}
	}
	return nil
}

// unfused returns a copy of a graph in which fused activations are layers of their own, or g if there are none.
// Wanted, unless it is nil, picks them by the name of the new value.
func unfused(g *graph.Graph, wanted func(pre string) bool) *graph.Graph {
	taken := shortNames(g)
	copies := map[*graph.Value]*graph.Value{}
	mapped := func(values []*graph.Value) []*graph.Value {
		values = slices.Clone(values)
		for i, v := range values {
			if copies[v] != nil {
				values[i] = copies[v]
			}
		}
		return values
	}
	result := &graph.Graph{Format: g.Format, Inputs: g.Inputs}
	for _, l := range g.Layers {
		fused, pre := fusedNode(l), preName(l.Name())
		if taken[pre] != "" || wanted != nil && !wanted(pre) {
			fused = nil
		}
		layer := &graph.Layer{Op: l.Op, Inputs: mapped(l.Inputs), Err: l.Err, Pointwise: l.Pointwise}
		for _, n := range l.Nodes {
			v := n.Output
			node := &graph.Node{Op: n.Op, Inputs: mapped(n.Inputs), Weights: maps.Clone(n.Weights), Layer: layer}
			for field, weight := range n.Weights {
				node.Weights[field] = mapped([]*graph.Value{weight})[0]
			}
			if n == fused {
				node.Op = opfield.With(n.Op, "Activation", ops.ActivationNone)
			}
			node.Output = &graph.Value{Name: v.Name, Spec: v.Spec, Err: v.Err, Stored: v.Stored, Node: node}
			copies[v], layer.Nodes = node.Output, append(layer.Nodes, node)
		}
		layer.Outputs, result.Layers = mapped(l.Outputs), append(result.Layers, layer)
		if fused != nil {
			mode, _ := clampOf(fused)
			before := layer.Outputs[0]
			after := graph.Apply(&ops.Elemwise{Mode: mode}, nil, before)
			before.Name, after.Stored = pre, before.Stored
			copies[l.Outputs[0]] = result.Add(strings.ToUpper(mode.String()), []string{l.Name()}, []*graph.Value{after})[0]
		}
	}
	if len(result.Layers) == len(g.Layers) {
		return g
	}
	result.Outputs = mapped(g.Outputs)
	return result
}

// searchBest pairs the dump with the model as it is. If that shows a mistake, it tries again with the activations
// apart. Should that suit the dump better, p.Graph is replaced, with those layers apart that the dump has so.
func (p *Pairing) searchBest(e *engine, corrections corrections) *search {
	s, apart := p.search(e, p.Graph, corrections), unfused(p.Graph, nil)
	own := shortNames(p.Graph)
	isNew := func(name string) bool { return name != "" && own[name] == "" }
	asked := slices.ContainsFunc(slices.Collect(maps.Values(corrections)), isNew)
	if apart == p.Graph || !asked && (s.named || p.dump.Lone || s.isClean()) {
		return s
	}
	e.spent = 0
	other, paired := p.search(e, apart, corrections), map[string]bool{}
	for v := range other.pairs {
		if isNew(v.Name) {
			paired[v.Name] = true
		}
	}
	if len(paired) == 0 || !asked && other.support() <= s.support()+convincing && !other.showsFolding() {
		return s
	}
	p.Graph = unfused(p.Graph, func(pre string) bool { return paired[pre] })
	p.Notes = append(p.Notes, unfusedNote)
	return other
}

// isClean reports whether the outputs are paired, and every computed value agrees with its tensor.
func (s *search) isClean() bool {
	for v, m := range s.pairs {
		if v.Node != nil && m.distance > tight {
			return false
		}
	}
	return !slices.ContainsFunc(s.graph.Outputs, func(v *graph.Value) bool { return s.pairs[v] == nil })
}

// support is the evidence for the pairs. A tensor that is taken for a fused activation's output counts against
// them if it is negative somewhere, unless it is the only one: the port may have left that activation out.
func (s *search) support() (sum float64) {
	negative := 0
	for v, m := range s.pairs {
		if v.Node == nil || m.misfit {
			continue
		}
		if m.doubt == "" {
			sum += 1 + weightOf(m.distance)
		}
		if own := s.sample(m.reading); fusedNode(v.Node.Layer) != nil && len(own) > 0 && slices.Min(own) < 0 {
			negative++
		}
	}
	return sum - 2*convincing*float64(max(negative-1, 0))
}
