package tflite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/ops"
)

// node is one operator of the graph.
type node struct {
	op              string
	rule            rule      // nil if we do not know the operator
	inputs, outputs []*tensor // an input that is left out is nil
	optionsType     int
	optionsTable    table
	limits          limit.Limits
}

// A rule describes a node whose activations have known shapes, or says why it cannot.
type rule func(*node) (outcome, error)

type outcome struct {
	shapes []ops.Shape // of each output
	step   field.Step
	work   float64

	// build makes the operator of the case, which runs on operands. It counts
	// only if noCase is nil.
	build    func() (ops.Operator, error)
	operands []*tensor
	note     string
	noCase   error
}

func single(shape ops.Shape, step field.Step) outcome {
	return outcome{shapes: []ops.Shape{shape}, step: step}
}

// unknownStep says why a layer's field is not followed.
func unknownStep(format string, args ...any) field.Step {
	return field.Step{Kind: field.Unknown, Why: fmt.Sprintf(format, args...)}
}

// fixedBuild is the build of an operator without weights.
func fixedBuild(op ops.Operator) func() (ops.Operator, error) {
	return func() (ops.Operator, error) { return op, nil }
}

// options returns the node's options. Those of another type count as absent.
func (n *node) options(optionsType int) table {
	if n.optionsType != optionsType {
		return table{file: n.optionsTable.file}
	}
	return n.optionsTable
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

// sole returns input i, which must be the only one that is not a constant.
func (n *node) sole(i int) (*tensor, error) {
	if x := n.input(i); x != nil && x.live && len(n.activations()) == 1 {
		return x, nil
	}
	return nil, errors.New("its weights or settings are computed at run time")
}

// image is sole for a batch of images.
func (n *node) image(i int) (*tensor, error) {
	x, err := n.sole(i)
	if err == nil && len(x.Shape) != 4 {
		return nil, fmt.Errorf("its input is %v, but must have 4 axes", x.Shape)
	}
	return x, err
}

// fold lets the output of a constant DEQUANTIZE stand for its input.
func (n *node) fold() {
	x := n.input(0)
	if n.op == "DEQUANTIZE" && x != nil && x.source == nil &&
		len(n.outputs) == 1 && n.outputs[0].kind == typeFloat32 {
		n.outputs[0].source, n.outputs[0].Shape = x, x.Shape
	}
}

func (n *node) describe() (outcome, error) {
	if n.rule == nil {
		return outcome{}, errors.New("the operator is not supported")
	}
	for _, t := range n.activations() {
		if t.Shape == nil {
			return outcome{}, unknownShape{t}
		}
	}
	o, err := n.rule(n)
	if err != nil {
		return o, err
	}
	if len(o.shapes) != len(n.outputs) {
		return o, fmt.Errorf("it has %d outputs, but must have %d", len(n.outputs), len(o.shapes))
	}
	for _, shape := range o.shapes {
		if slices.ContainsFunc(shape, func(n int) bool { return n < 1 }) {
			return o, fmt.Errorf("its output would be %v, which is empty", shape)
		}
		if err := n.limits.CheckShape(shape); err != nil {
			return o, err
		}
	}
	return o, nil
}

// unknownShape passes on the reason why an input has no shape.
type unknownShape struct{ *tensor }

func (e unknownShape) Error() string { return e.why }

// layer describes the node and gives its outputs their shapes.
func (n *node) layer() model.Layer {
	o, err := n.describe()
	if err != nil {
		o = outcome{step: field.Step{Kind: field.Unknown, Why: err.Error()}, noCase: err}
	}
	layer := model.Layer{Op: n.op, Step: o.step, Work: o.work}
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
			t.Shape = o.shapes[i]
		case !asStored || len(t.stored) == 0 || n.limits.CheckShape(t.stored) != nil:
			t.Shape, t.why = nil, "the shape of its input is unknown"
			if errors.As(err, new(unknownShape)) {
				t.why = err.Error()
			}
		}
		values[i] = t.Value
	}
	layer.Value, layer.Others = values[0], values[1:]
	switch {
	case o.noCase != nil:
		layer.NoCase = o.noCase.Error()
	case o.build == nil:
		layer.NoCase = "no operator here computes " + n.op
	default:
		layer.Case = func(activation model.Activations) (ops.Case, error) { return n.makeCase(o, activation) }
	}
	return layer
}

func (n *node) makeCase(o outcome, activation model.Activations) (ops.Case, error) {
	op, err := o.build()
	if err != nil {
		return ops.Case{}, err
	}
	c := ops.Case{Name: n.outputs[0].Name, Note: o.note, Op: op, Inputs: make([]ops.AnyTensor, len(o.operands))}
	for i, t := range o.operands {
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

// needFloat refuses a node unless its output and the operands are float32.
func (n *node) needFloat(operands ...*tensor) error {
	for _, t := range append([]*tensor{n.outputs[0]}, operands...) {
		if t != nil && t.kind != typeFloat32 {
			return fmt.Errorf("%s opens only in float32: on other types TFLite rounds in its own way", n.op)
		}
	}
	return nil
}

// needSameCodes refuses a node that changes the type or the quantization of x.
func (n *node) needSameCodes(x *tensor) error {
	y := n.outputs[0]
	p, q := x.Quantization, y.Quantization
	if x.kind != y.kind || p.ScaleOf(0) != q.ScaleOf(0) || p.ZeroPointOf(0) != q.ZeroPointOf(0) {
		return errors.New("its output is quantized differently from its input")
	}
	return nil
}

// needUnfused refuses any fused activation.
func needUnfused(fused int) error {
	switch {
	case fused == fusedNone:
		return nil
	case fused < 0 || fused >= len(fusedNames):
		return fmt.Errorf("its fused activation %d is not in the format", fused)
	}
	return fmt.Errorf("the operator here has no fused %s", fusedNames[fused])
}
