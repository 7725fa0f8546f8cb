package tflite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// dense multiplies rows of its input by weights of shape [units, depth].
func dense(n *node, x *tensor) error {
	w := n.input(1)
	if w == nil || len(w.Shape) != 2 || x.Shape.Len()%w.Shape[1] != 0 {
		return fmt.Errorf("its weights must be a matrix that fits its input %v", x.Shape)
	}
	units, depth := w.Shape[0], w.Shape[1]
	n.inPlace(ops.Shape{x.Shape.Len() / depth, units})
	last := len(x.Shape) - 1
	if n.options.bool(denseKeepDims) {
		if last < 0 || x.Shape[last] != depth {
			return fmt.Errorf("its weights %v do not fit the last axis of %v", w.Shape, x.Shape)
		}
		n.inPlace(append(slices.Clone(x.Shape[:last]), units))
	}
	n.work = float64(x.Shape.Len()) * float64(units)
	return nil
}

// reshaped gives the same elements another shape.
func (n *node) reshaped(from, to ops.Shape) {
	n.inPlace(to)
	if len(to) == 4 && !slices.Equal(from, to) {
		n.unknownStep("it rearranges %v into the rows and columns of %v", from, to)
	}
}

func reshape(n *node, x *tensor) error {
	// The shape is the second input if that is a vector, and else an option.
	target := n.options.ints(reshapeNewShape)
	if given := n.input(1); given != nil && len(given.Shape) == 1 {
		var ok bool
		if target, ok = given.ints(maxRank); !ok {
			return errors.New("its shape must be stored integers")
		}
	}
	if len(target) > maxRank {
		return fmt.Errorf("its shape has %d axes, but may have %d", len(target), maxRank)
	}
	shape := ops.Shape(slices.Clone(target))
	if open := slices.Index(shape, -1); open >= 0 {
		shape[open] = 1
		shape[open] = x.Shape.Len() / max(shape.Len(), 1)
	}
	if shape.Len() != x.Shape.Len() {
		return fmt.Errorf("its input %v does not fit the fixed shape %v", x.Shape, target)
	}
	n.reshaped(x.Shape, shape)
	return nil
}

func squeeze(n *node, x *tensor) error {
	axes, shape := n.options.ints(squeezeDims), ops.Shape{}
	for axis, length := range x.Shape {
		named := slices.Contains(axes, axis) || slices.Contains(axes, axis-len(x.Shape))
		if named && length != 1 {
			return fmt.Errorf("it removes axis %d of %v, whose length must be 1", axis, x.Shape)
		}
		if !named && (len(axes) > 0 || length != 1) {
			shape = append(shape, length)
		}
	}
	n.reshaped(x.Shape, shape)
	return nil
}
