package tflite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

func flat(shape ops.Shape) outcome {
	return single(shape, field.Step{Kind: field.Flat, Why: "its output has no rows and columns"})
}

// dense multiplies rows of its input by weights of shape [units, depth].
func dense(n *node) (outcome, error) {
	x, err := n.sole(0)
	if err != nil {
		return outcome{}, err
	}
	w := n.input(1)
	if w == nil || len(w.Shape) != 2 || x.Shape.Len()%w.Shape[1] != 0 {
		return outcome{}, fmt.Errorf("its weights must be a matrix that fits its input %v", x.Shape)
	}
	units, depth := w.Shape[0], w.Shape[1]
	o := flat(ops.Shape{x.Shape.Len() / depth, units})
	last := len(x.Shape) - 1
	if n.options(denseOptions).bool(denseKeepDims) {
		if last < 0 || x.Shape[last] != depth {
			return outcome{}, fmt.Errorf("its weights %v do not fit the last axis of %v", w.Shape, x.Shape)
		}
		o = inPlace(append(slices.Clone(x.Shape[:last]), units))
	}
	o.work = float64(x.Shape.Len()) * float64(units)
	return o, nil
}

// reshaped is the outcome of giving the same elements another shape.
func reshaped(from, to ops.Shape) outcome {
	if len(to) == 4 && !slices.Equal(from, to) {
		return single(to, unknownStep("it rearranges %v into the rows and columns of %v", from, to))
	}
	return inPlace(to)
}

func reshape(n *node) (outcome, error) {
	x, err := n.sole(0)
	if err != nil {
		return outcome{}, err
	}
	// The shape is the second input if that is a vector, and else an option.
	target := n.options(reshapeOptions).ints(reshapeNewShape)
	if given := n.input(1); given != nil && len(given.Shape) == 1 {
		var ok bool
		if target, ok = given.ints(maxRank); !ok {
			return outcome{}, errors.New("its shape must be stored integers")
		}
	}
	if len(target) > maxRank {
		return outcome{}, fmt.Errorf("its shape has %d axes, but may have %d", len(target), maxRank)
	}
	shape := ops.Shape(slices.Clone(target))
	if open := slices.Index(shape, -1); open >= 0 {
		shape[open] = 1
		shape[open] = x.Shape.Len() / max(shape.Len(), 1)
	}
	if shape.Len() != x.Shape.Len() {
		return outcome{}, fmt.Errorf("its input %v does not fit the fixed shape %v", x.Shape, target)
	}
	return reshaped(x.Shape, shape), nil
}

func squeeze(n *node) (outcome, error) {
	x, err := n.sole(0)
	if err != nil {
		return outcome{}, err
	}
	axes, shape := n.options(squeezeOptions).ints(squeezeDims), ops.Shape{}
	for axis, length := range x.Shape {
		named := slices.Contains(axes, axis) || slices.Contains(axes, axis-len(x.Shape))
		if named && length != 1 {
			return outcome{}, fmt.Errorf("it removes axis %d of %v, whose length must be 1", axis, x.Shape)
		}
		if !named && (len(axes) > 0 || length != 1) {
			shape = append(shape, length)
		}
	}
	return reshaped(x.Shape, shape), nil
}
