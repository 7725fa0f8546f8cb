package tflite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// node is one operator of the graph, and what its rule finds out.
type node struct {
	op              string
	rule            rule      // nil if we do not know the operator
	inputs, outputs []*tensor // an input that is left out is nil
	options         table
	limits          limit.Limits

	shape ops.Shape // of each output
	why   string    // why an activation has no shape, which the outputs pass on
	step  field.Step
	work  float64
	// build makes the operator of the case, which runs on operands. It counts
	// only if noCase is nil.
	build    func() (ops.Operator, error)
	operands []*tensor
	note     string
	noCase   error
}

// unknownStep says why the field is not followed, though the shape is known.
func (n *node) unknownStep(format string, args ...any) {
	n.step = field.Step{Why: fmt.Sprintf(format, args...)}
}

// buildAs sets an operator without weights.
func (n *node) buildAs(op ops.Operator) {
	n.build = func() (ops.Operator, error) { return op, nil }
}

// refuseCase keeps the first reason why the node is no case.
func (n *node) refuseCase(format string, args ...any) {
	n.noCase = cmp.Or(n.noCase, fmt.Errorf(format, args...))
}

func (n *node) input(i int) *tensor {
	if i >= len(n.inputs) {
		return nil
	}
	return n.inputs[i]
}

func (n *node) activations() []*tensor {
	return slices.DeleteFunc(slices.Clone(n.inputs), func(t *tensor) bool { return t == nil || !t.live })
}

// fold lets the output of a constant DEQUANTIZE stand for its input.
func (n *node) fold() {
	x := n.input(0)
	if n.op == "DEQUANTIZE" && x != nil && x.source == nil &&
		len(n.outputs) == 1 && n.outputs[0].kind == typeFloat32 {
		n.outputs[0].source, n.outputs[0].Shape = x, x.Shape
	}
}

func (n *node) describe() error {
	if n.rule == nil {
		return errors.New("the operator is not supported")
	}
	for _, t := range n.activations() {
		if t.Shape == nil {
			n.why = t.why
			return errors.New(t.why)
		}
	}
	switch err := n.rule(n); {
	case err != nil:
		return err
	case len(n.outputs) != 1 && n.op != "SPLIT":
		return fmt.Errorf("it has %d outputs, but must have 1", len(n.outputs))
	case isEmpty(n.shape):
		return fmt.Errorf("its output would be %v, which is empty", n.shape)
	}
	return n.limits.CheckShape(n.shape)
}

func isEmpty(shape ops.Shape) bool { return len(shape) > 0 && slices.Min(shape) < 1 }

// layer describes the node and gives its outputs their shapes.
func (n *node) layer() model.Layer {
	err := n.describe()
	if err != nil {
		n.step, n.work, n.noCase = field.Step{Why: err.Error()}, 0, err
	}
	layer := model.Layer{Op: n.op, Step: n.step, Work: n.work}
	asStored := true // the file's own shapes still hold here
	for _, t := range n.activations() {
		layer.Inputs = append(layer.Inputs, t.Name)
		asStored = asStored && t.Shape != nil && slices.Equal(t.Shape, t.stored)
	}
	values := make([]model.Value, len(n.outputs))
	for i, t := range n.outputs {
		t.live = true
		switch {
		case t.why != "": // its type is not supported
		case err == nil:
			t.Shape = n.shape
		case !asStored || len(t.stored) == 0 || n.limits.CheckShape(t.stored) != nil:
			t.Shape, t.why = nil, cmp.Or(n.why, "the shape of its input is unknown")
		}
		values[i] = t.Value
	}
	layer.Value, layer.Others = values[0], values[1:]
	if n.build == nil {
		n.refuseCase("no operator here computes %s", n.op)
	}
	if n.noCase != nil {
		layer.NoCase = n.noCase.Error()
	} else {
		layer.Case = n.makeCase
	}
	return layer
}

func (n *node) makeCase(activation model.Activations) (ops.Case, error) {
	op, err := n.build()
	if err != nil {
		return ops.Case{}, err
	}
	c := ops.Case{Name: n.outputs[0].Name, Note: n.note, Op: op, Inputs: make([]ops.AnyTensor, len(n.operands))}
	for i, t := range n.operands {
		if t.live {
			c.Inputs[i], err = activation(t.Value)
		} else {
			c.Inputs[i], err = t.decode(n.limits)
		}
		if err != nil {
			return ops.Case{}, err
		}
	}
	return c, catalog.Admit(c, n.limits)
}

// needFloat refuses the case unless its output and the operands are float32.
func (n *node) needFloat(operands ...*tensor) {
	for _, t := range append([]*tensor{n.outputs[0]}, operands...) {
		if t != nil && t.kind != typeFloat32 {
			n.refuseCase("%s opens only in float32: on other types TFLite rounds in its own way", n.op)
		}
	}
}

// needSameCodes refuses a case that changes the type or the quantization of x.
func (n *node) needSameCodes(x *tensor) {
	y := n.outputs[0]
	p, q := x.Quantization, y.Quantization
	if x.kind != y.kind || p.ScaleOf(0) != q.ScaleOf(0) || p.ZeroPointOf(0) != q.ZeroPointOf(0) {
		n.refuseCase("its output is quantized differently from its input")
	}
}

// needUnfused refuses any fused activation in a slot of the options.
func (n *node) needUnfused(slot int) {
	if fused := n.options.int8(slot); fused < 0 || fused >= len(fusedNames) {
		n.refuseCase("its fused activation %d is not in the format", fused)
	} else if fused != fusedNone {
		n.refuseCase("the operator here has no fused %s", fusedNames[fused])
	}
}

// needData refuses constants whose values are not at hand. Other tensors pass.
func (n *node) needData(tensors ...*tensor) {
	if slices.ContainsFunc(tensors, func(t *tensor) bool { return t != nil && !t.live && !t.hasData() }) {
		n.refuseCase("its constants are computed, sparse or not stored in full")
	}
}
