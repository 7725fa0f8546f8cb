package graph

import (
	"maps"
	"reflect"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/opfield"
	"github.com/opexplorer/opexplorer/ops"
)

// Node applies one operator.
type Node struct {
	// Op has placeholders where its tensors belong, so it can be sized but not run; see Bind.
	// It is nil in an opaque node, which stands for what we cannot compute.
	Op      ops.Operator
	Inputs  []*Value
	Weights Weights
	Output  *Value
	// Layer is the file's node that this one is part of.
	Layer *Layer
}

// Weights has the values of an operator's own tensors, by the name of the field: "Kernel", "Bias".
type Weights map[string]*Value

// Apply returns the output of a new node. Nil weights are left out. If an operand is
// unknown, or does not suit the operator, the output is unknown for that reason.
func Apply(op ops.Operator, weights Weights, inputs ...*Value) *Value {
	n := &Node{Inputs: slices.Clone(inputs), Weights: maps.Clone(weights)}
	maps.DeleteFunc(n.Weights, func(_ string, v *Value) bool { return v == nil })
	constant := true
	for _, v := range n.Operands() {
		if v.Err != nil {
			return Unknown(v.Err)
		}
		constant = constant && v.constant
	}
	n.Op = withWeights(op, n.Weights, (*Value).Placeholder)
	spec, err := n.Op.Output(n.InputSpecs()...)
	if err != nil {
		return Unknown(err)
	}
	n.Output = &Value{Spec: spec, Node: n, constant: constant}
	return n.Output
}

// Operands lists the inputs, and then the weights in the order of their names.
func (n *Node) Operands() []*Value {
	operands := slices.Clone(n.Inputs)
	for _, field := range slices.Sorted(maps.Keys(n.Weights)) {
		operands = append(operands, n.Weights[field])
	}
	return operands
}

// InputSpecs describes the inputs.
func (n *Node) InputSpecs() []ops.Spec {
	specs := make([]ops.Spec, len(n.Inputs))
	for i, v := range n.Inputs {
		specs[i] = v.Spec
	}
	return specs
}

// IsView reports whether the output is the input's elements in the same order.
func (n *Node) IsView() bool {
	_, is := n.Op.(*ops.Reshape)
	return is
}

// Bind returns a copy of the operator that has its weights, and so can run.
func (n *Node) Bind(data func(*Value) (ops.AnyTensor, error)) (op ops.Operator, err error) {
	op = withWeights(n.Op, n.Weights, func(v *Value) (t ops.AnyTensor) {
		if err == nil {
			t, err = data(v)
		}
		return t
	})
	return op, err
}

// withWeights returns a copy of op whose only tensors are those of some values.
func withWeights(op ops.Operator, weights Weights, tensor func(*Value) ops.AnyTensor) ops.Operator {
	clone := opfield.Clone(op)
	for field, content := range reflect.ValueOf(clone).Elem().Fields() {
		if field.Type != reflect.TypeFor[ops.AnyTensor]() {
			continue
		}
		var t ops.AnyTensor
		if v := weights[field.Name]; v != nil {
			t = tensor(v)
		}
		content.Set(reflect.ValueOf(&t).Elem())
	}
	return clone
}

// Sorted lists the nodes that some values need, each after those that it reads. It does not
// go past a value for which known, unless it is nil, is true.
func Sorted(known func(*Value) bool, wanted ...*Value) (nodes []*Node) {
	seen := map[*Node]bool{}
	var visit func(*Value)
	visit = func(v *Value) {
		if v.Node == nil || seen[v.Node] || known != nil && known(v) {
			return
		}
		seen[v.Node] = true
		for _, operand := range v.Node.Operands() {
			visit(operand)
		}
		nodes = append(nodes, v.Node)
	}
	for _, v := range wanted {
		visit(v)
	}
	return nodes
}
