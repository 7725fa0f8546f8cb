package tflite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// fromEnd resolves an axis that counts from the end if it is negative.
func fromEnd(axis, rank int) int {
	if axis < 0 {
		return axis + rank
	}
	return axis
}

// inPlace describes a node that moves nothing between cells. Only four axes have rows and columns.
func (n *node) inPlace(shape ops.Shape) {
	n.shape, n.step = shape, field.Step{Kind: field.Flat, Why: "its output has no rows and columns"}
	if len(shape) == 4 {
		n.place(field.Pointwise, identity(shape))
	}
}

func (n *node) checkShapes() error {
	if slices.ContainsFunc(n.inputs, func(t *tensor) bool { return t == nil || t.Shape == nil }) {
		return errors.New("an operand is missing or has no known shape")
	}
	return nil
}

// pointwise broadcasts the operands against each other.
func pointwise(n *node) error {
	if err := n.checkShapes(); err != nil {
		return err
	}
	shape := ops.Shape{}
	for _, t := range n.inputs {
		joined, ok := broadcast.Join(shape, t.Shape)
		if !ok {
			return fmt.Errorf("its operand %v does not broadcast to %v", t.Shape, shape)
		}
		shape = joined
	}
	n.inPlace(shape)
	for _, t := range n.activations() {
		widened, _ := broadcast.Join(t.Shape, ops.Shape{1, 1, 1, 1})
		cells := plane(widened)
		if len(shape) == 4 && cells != (ops.HW{1, 1}) && (len(t.Shape) != 4 || cells != plane(shape)) {
			n.unknownStep("it spreads %v over the rows or columns of %v", t.Shape, shape)
		}
	}
	return nil
}

func elemwise(mode ops.ElemwiseMode) rule {
	return func(n *node) error {
		n.buildAs(&ops.Elemwise{Mode: mode})
		n.operands = n.inputs
		if least, most := mode.Operands(); len(n.inputs) < least || len(n.inputs) > most {
			n.refuseCase("it has %d operands, but %v takes %d to %d", len(n.inputs), mode, least, most)
		}
		n.needFloat(n.inputs...)
		n.needUnfused(arithmeticActivation)
		n.needData(n.inputs...)
		return pointwise(n)
	}
}

// along describes joining or splitting on an axis, which in an image keeps the
// cells in place only if it is the channels.
func (n *node) along(axis int, shape ops.Shape) {
	n.inPlace(shape)
	if len(shape) == 4 && axis != 3 {
		n.unknownStep("it works along axis %d, not the channels", axis)
	}
}

func concatenation(n *node) error {
	if err := n.checkShapes(); err != nil {
		return err
	}
	shape := slices.Clone(n.inputs[0].Shape)
	axis := fromEnd(n.options.int32(concatenationAxis), len(shape))
	if axis < 0 || axis >= len(shape) {
		return fmt.Errorf("its operand %v has no axis %d", shape, axis)
	}
	for _, t := range n.inputs[1:] {
		if len(t.Shape) != len(shape) ||
			!slices.Equal(t.Shape[:axis], shape[:axis]) || !slices.Equal(t.Shape[axis+1:], shape[axis+1:]) {
			return fmt.Errorf("its operands %v and %v must differ only on axis %d", n.inputs[0].Shape, t.Shape, axis)
		}
		shape[axis] += t.Shape[axis]
	}
	n.along(axis, shape)
	return nil
}

func split(n *node, x *tensor) error {
	axes, ok := n.input(0).ints(1)
	if !ok {
		return errors.New("its axis must be one stored integer")
	}
	shape, axis := slices.Clone(x.Shape), fromEnd(axes[0], len(x.Shape))
	if axis < 0 || axis >= len(shape) || shape[axis]%len(n.outputs) != 0 {
		return fmt.Errorf("axis %d of %v does not split into %d equal parts", axes[0], shape, len(n.outputs))
	}
	shape[axis] /= len(n.outputs)
	n.along(axis, shape)
	return nil
}
