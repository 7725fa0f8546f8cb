package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// Graph is a network as its file has it. It does not change once it is read.
type Graph struct {
	Format          string // "ONNX" or "TFLite"
	Inputs, Outputs []*Value
	// Layers has the file's nodes that depend on an input, each after those that it reads.
	Layers []*Layer
}

// Layer is one of the file's nodes, with the nodes that it was translated to.
type Layer struct {
	// Op is the file's own name for the operator.
	Op string
	// Inputs are the values that it reads from outside, without the constants.
	Inputs []*Value
	// Outputs have names. The first gives the layer its own.
	Outputs []*Value
	// Nodes are in the order of computing, without those that give constants.
	Nodes []*Node
	// Err, unless it is nil, says why the layer is opaque: its nodes then have no operator.
	Err error
	// Pointwise says of an opaque layer that each output reads only the inputs at its own index.
	Pointwise bool
}

// Name returns that of the first output.
func (l *Layer) Name() string { return l.Outputs[0].Name }

// String names the layer in a message, as in: Conv "stem".
func (l *Layer) String() string { return words.Plain(l.Op) + " " + words.Quote(l.Name()) }

// Add makes a layer of the nodes that lead to some results, none of them unknown, and returns the
// results under their names. If they are all constants the layer is not listed.
func (g *Graph) Add(op string, names []string, results []*Value) []*Value {
	l := &Layer{Op: op}
	for i, v := range results {
		if v.Name != "" || v.Node == nil || v.Node.Layer != nil { // It is somebody else's.
			v = v.View(v.Shape, v.Quantization)
		}
		v.Name = names[i]
		l.Outputs = append(l.Outputs, v)
	}
	for _, n := range Sorted(func(v *Value) bool { return v.Node.Layer != nil }, l.Outputs...) {
		n.Layer = l
		if !n.Output.constant {
			l.Nodes = append(l.Nodes, n)
		}
	}
	g.list(l)
	return l.Outputs
}

// AddOpaque makes a layer that we cannot compute, and returns it. The reason is a whole sentence
// that names the layer. Each output is a new value with a Name, and with a Spec or an Err.
func (g *Graph) AddOpaque(op string, why error, inputs, outputs []*Value) *Layer {
	l := &Layer{Op: op, Outputs: outputs, Err: why}
	for _, v := range outputs {
		v.Node = &Node{Inputs: inputs, Output: v, Layer: l}
		l.Nodes = append(l.Nodes, v.Node)
	}
	g.list(l)
	return l
}

func (g *Graph) list(l *Layer) {
	for _, n := range l.Nodes {
		for _, v := range n.Operands() {
			inside := v.Node != nil && v.Node.Layer == l
			if !inside && !v.constant && !slices.Contains(l.Inputs, v) {
				l.Inputs = append(l.Inputs, v)
			}
		}
	}
	if len(l.Nodes) > 0 {
		g.Layers = append(g.Layers, l)
	}
}

// Activations lists the outputs of every layer.
func (g *Graph) Activations() (values []*Value) {
	for _, l := range g.Layers {
		values = append(values, l.Outputs...)
	}
	return values
}

// Find returns the input, activation or output of a name.
func (g *Graph) Find(name string) (*Value, error) {
	var names []string
	for _, v := range slices.Concat(g.Inputs, g.Activations(), g.Outputs) {
		if v.Name == name {
			return v, nil
		}
		names = append(names, v.Name)
	}
	return nil, fmt.Errorf("has no tensor %s; %s", words.Quote(name), words.Suggest(name, names))
}

// CheckRunnable says why some values cannot be computed from a graph's inputs, if they cannot.
func CheckRunnable(inputs, wanted []*Value) error {
	obstacles := obstaclesTo(slices.Concat(inputs, wanted))
	for _, v := range slices.Concat(inputs, wanted) {
		if obstacles[v] != nil {
			return obstacles[v]
		}
	}
	return nil
}

// Obstacles says, of each value that cannot be computed, why the first opaque layer before it is so.
func (g *Graph) Obstacles() map[*Value]error {
	return obstaclesTo(slices.Concat(g.Inputs, g.Activations(), g.Outputs))
}

func obstaclesTo(values []*Value) map[*Value]error {
	obstacles := map[*Value]error{}
	for _, n := range Sorted(nil, values...) {
		var first error
		for _, v := range n.Operands() {
			first = cmp.Or(first, obstacles[v], v.Err)
		}
		if n.Op == nil {
			first = cmp.Or(first, n.Layer.Err)
		}
		obstacles[n.Output] = first
	}
	for _, v := range values {
		obstacles[v] = cmp.Or(obstacles[v], v.Err)
	}
	return obstacles
}

// stored lists the constants that are read from the file, each once.
func (g *Graph) stored() []*Value {
	values, found := slices.Clone(g.Outputs), map[*Value]bool{}
	for _, n := range Sorted(nil, slices.Concat(g.Activations(), g.Outputs)...) {
		values = append(values, n.Operands()...)
	}
	for _, v := range values {
		if v.load != nil {
			found[v] = true
		}
	}
	return slices.Collect(maps.Keys(found))
}

// GuardLoads has every stored constant decoded through a function, which may refuse.
func (g *Graph) GuardLoads(guard func(load func() (ops.AnyTensor, error)) (ops.AnyTensor, error)) {
	for _, v := range g.stored() {
		load := v.load
		v.load = func() (ops.AnyTensor, error) { return guard(load) }
	}
}

// LetGoOfFile frees the file's bytes for collection. No constant can be decoded afterwards.
func (g *Graph) LetGoOfFile() {
	for _, v := range g.stored() {
		v.load = nil
	}
}
