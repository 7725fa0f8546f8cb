package tflite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// node is one of the file's operators.
type node struct {
	*reader
	rule
	index           int
	op              string
	inputs, outputs []*tensor // an input that is left out is nil
	options         table
	// err is the first reason why the node is opaque. A rule goes on after it, and its results are dropped.
	err error
}

// String names the node as its layer is named.
func (n *node) String() string {
	if len(n.outputs) == 0 {
		return fmt.Sprintf("operator %d (%s)", n.index, words.Plain(n.op))
	}
	return words.Plain(n.op) + " " + words.Quote(n.outputs[0].name)
}

func (n *node) read(entry table) (err error) {
	if n.outputs, err = n.pick(entry.ints(operatorOutputs), false); err != nil {
		return err
	}
	if n.inputs, err = n.pick(entry.ints(operatorInputs), true); err != nil {
		return err
	}
	n.options = entry.table(operatorOptions)
	if got := entry.int8(operatorOptionsType); got == 0 || got != optionsTypes[n.op] {
		n.options.slots = nil // Those of another type count as absent.
	}
	// Listing a layer compares its inputs with each other, for each of its outputs.
	in, out := float64(len(n.inputs)), float64(len(n.outputs))
	n.file.spend(int64(min(tableCost*(in+out)+in*in*out/64, maxBudget+1)))
	for _, t := range n.inputs {
		if t != nil && t.cut != nil {
			return fmt.Errorf("the data of %v: %w", t, t.cut)
		}
	}
	for _, t := range n.outputs {
		if t.written {
			return fmt.Errorf("it writes %v, which already has a source: the graph is cyclic or damaged", t)
		}
		t.written = true
	}
	return n.file.err
}

// add puts the node into the graph, and gives its outputs their values.
func (n *node) add() {
	if len(n.outputs) == 0 {
		return
	}
	results := n.results()
	if n.err != nil {
		n.addOpaque()
		return
	}
	var names []string
	for _, t := range n.outputs {
		names = append(names, t.name)
	}
	cost := 0
	for _, t := range n.inputs {
		if t != nil {
			cost = min(cost+t.cost, maxCost)
		}
	}
	for i, v := range n.graph.Add(n.op, names, results) {
		t := n.outputs[i]
		t.assign(v)
		if t.live = !v.IsConstant(); !t.live {
			t.cost = cost + costOf(v.Shape)
		}
	}
}

// results applies the rule, and holds what it gives to what the file stores.
func (n *node) results() []*graph.Value {
	if n.apply == nil {
		n.fail("the operator is not supported")
	}
	for _, t := range n.inputs {
		if t != nil && !t.empty {
			n.err = cmp.Or(n.err, t.value.Err)
		}
	}
	if n.err != nil {
		return nil
	}
	results := n.apply(n)
	if len(results) != len(n.outputs) {
		n.fail("it has %d outputs, but must have %d", len(n.outputs), len(results))
	}
	for i := 0; i < len(results) && n.err == nil; i++ {
		n.check(results[i], n.outputs[i])
		results[i] = labelled(results[i], n.outputs[i].Quantization)
	}
	return results
}

func (n *node) check(v *graph.Value, t *tensor) {
	// A file may leave out a shape, which then reads as a scalar's.
	fixed := t.sized && len(t.Shape) > 0 && !t.dynamic && !n.resized
	switch {
	case v.Err != nil || t.typeErr != nil:
		n.err = cmp.Or(v.Err, t.typeErr)
	case t.half && n.op != "CAST":
		n.fail("it computes in float16, which is not supported")
	case v.DType != t.DType || fixed && !slices.Equal(v.Shape, t.Shape):
		n.fail("the model is inconsistent: the output is stored as %v, but comes out as %v", t.Spec, v.Spec)
	case !v.IsConstant():
		n.err = n.limits.CheckShape(v.Shape)
	}
}

// addOpaque adds a node that cannot be translated. If it reads only constants it is no layer.
func (n *node) addOpaque() {
	why := fmt.Errorf("%v: %w", n, n.err)
	var inputs, outputs []*graph.Value
	for _, t := range n.inputs {
		if t == nil || !t.live {
			continue
		}
		inputs = append(inputs, t.value)
		if errors.Is(n.err, t.value.Err) { // That one names the cause already.
			why = n.err
		}
	}
	for _, t := range n.outputs {
		shape, known := n.opaqueShape(t)
		v := &graph.Value{Spec: ops.Spec{DType: t.DType, Shape: shape, Quantization: t.Quantization}}
		if !known || t.typeErr != nil || n.limits.CheckShape(shape) != nil {
			v.Shape, v.Err = nil, why
		} else if len(inputs) == 0 && t.sized {
			v = t.unavailable(why)
		}
		t.assign(v)
		t.live, outputs = len(inputs) > 0, append(outputs, v)
	}
	if len(inputs) > 0 {
		n.graph.AddOpaque(n.op, why, inputs, outputs).Pointwise = n.pointwise
	}
}

// opaqueShape returns the stored shape of an output if the inputs are as the file has
// them. Otherwise only that of a pointwise operator is known.
func (n *node) opaqueShape(output *tensor) (shape ops.Shape, known bool) {
	asStored, broadcasts, dynamicInput := output.sized && len(output.Shape) > 0, n.pointwise, false
	shape = ops.Shape{}
	for _, t := range n.inputs {
		if t == nil {
			continue
		}
		joined, ok := broadcast.Join(shape, t.value.Shape)
		shape, broadcasts = joined, broadcasts && ok && t.value.Err == nil
		asStored = asStored && (!t.live || t.value.Err == nil && slices.Equal(t.value.Shape, t.Shape))
		dynamicInput = dynamicInput || t.dynamic
	}
	// Without a dynamic batch to follow, a dynamic length depends on the data.
	if asStored && (dynamicInput || !output.dynamic) {
		return output.Shape, true
	}
	return shape, broadcasts
}
