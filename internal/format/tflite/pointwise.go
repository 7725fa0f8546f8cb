package tflite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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

// inPlace is the outcome of a node that moves nothing between cells.
func inPlace(shape ops.Shape) outcome {
	if len(shape) != 4 {
		return flat(shape)
	}
	return imageOutcome(field.Pointwise, identity(shape))
}

func (n *node) needShapes() error {
	if slices.ContainsFunc(n.inputs, func(t *tensor) bool { return t == nil || t.Shape == nil }) {
		return errors.New("an operand is missing or has no known shape")
	}
	return nil
}

// widen puts axes of length 1 before a shape.
func widen(shape ops.Shape, rank int) ops.Shape {
	return append(slices.Repeat(ops.Shape{1}, max(rank-len(shape), 0)), shape...)
}

// pointwise broadcasts the operands against each other.
func pointwise(n *node) (outcome, error) {
	if err := n.needShapes(); err != nil {
		return outcome{}, err
	}
	shape := ops.Shape{}
	for _, t := range n.inputs {
		shape = widen(shape, len(t.Shape))
		for axis, length := range widen(t.Shape, len(shape)) {
			if length != shape[axis] && min(length, shape[axis]) != 1 {
				return outcome{}, fmt.Errorf("its operand %v does not broadcast to %v", t.Shape, shape)
			}
			shape[axis] = max(shape[axis], length)
		}
	}
	o := inPlace(shape)
	for _, t := range n.activations() {
		cells := plane(widen(t.Shape, 4))
		if len(shape) == 4 && cells != (ops.HW{1, 1}) && (len(t.Shape) != 4 || cells != plane(shape)) {
			o.step = unknownStep("it spreads %v over the rows or columns of %v", t.Shape, shape)
		}
	}
	return o, nil
}

// elemwise is the rule of a mode. Options of a type other than 0 hold a fused activation.
func elemwise(mode ops.ElemwiseMode, optionsType int) rule {
	return func(n *node) (outcome, error) {
		o, err := pointwise(n)
		if err != nil {
			return o, err
		}
		o.build, o.operands, o.noCase = fixedBuild(&ops.Elemwise{Mode: mode}), n.inputs, n.needFloat(n.inputs...)
		if least, most := mode.Operands(); len(n.inputs) < least || len(n.inputs) > most {
			o.noCase = fmt.Errorf("it has %d operands, but %v takes %d to %d", len(n.inputs), mode, least, most)
		}
		if optionsType != 0 {
			o.noCase = cmp.Or(o.noCase, needUnfused(n.options(optionsType).int8(arithmeticActivation)))
		}
		for _, t := range n.inputs {
			if !t.live {
				o.noCase = cmp.Or(o.noCase, needData(t))
			}
		}
		return o, nil
	}
}

// along is the outcome of joining or splitting on an axis, which in an image
// keeps the cells in place only if it is the channels.
func along(axis int, shape ops.Shape) outcome {
	if len(shape) == 4 && axis != 3 {
		return single(shape, unknownStep("it works along axis %d, not the channels", axis))
	}
	return inPlace(shape)
}

func concatenation(n *node) (outcome, error) {
	if err := n.needShapes(); err != nil {
		return outcome{}, err
	}
	shape := slices.Clone(n.inputs[0].Shape)
	axis := fromEnd(n.options(concatenationOptions).int32(concatenationAxis), len(shape))
	if axis < 0 || axis >= len(shape) {
		return outcome{}, fmt.Errorf("its operand %v has no axis %d", shape, axis)
	}
	for _, t := range n.inputs[1:] {
		if len(t.Shape) != len(shape) ||
			!slices.Equal(t.Shape[:axis], shape[:axis]) || !slices.Equal(t.Shape[axis+1:], shape[axis+1:]) {
			return outcome{}, fmt.Errorf("its operands %v and %v must differ only on axis %d", n.inputs[0].Shape, t.Shape, axis)
		}
		shape[axis] += t.Shape[axis]
	}
	return along(axis, shape), nil
}

func split(n *node) (outcome, error) {
	x, err := n.sole(1)
	if err != nil {
		return outcome{}, err
	}
	axes, ok := n.input(0).ints(1)
	if !ok {
		return outcome{}, errors.New("its axis must be one stored integer")
	}
	shape, axis := slices.Clone(x.Shape), fromEnd(axes[0], len(x.Shape))
	if axis < 0 || axis >= len(shape) || shape[axis]%len(n.outputs) != 0 {
		return outcome{}, fmt.Errorf("axis %d of %v does not split into %d equal parts", axes[0], shape, len(n.outputs))
	}
	shape[axis] /= len(n.outputs)
	o := along(axis, shape)
	o.shapes = slices.Repeat(o.shapes, len(n.outputs))
	return o, nil
}
