package tflite

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

func (n *node) padding() ops.AutoPad {
	code := n.options.int8(windowPadding)
	if code == paddingSame {
		return ops.SameUpper
	}
	if code != paddingValid {
		n.fail("its padding %d must be SAME or VALID", code)
	}
	return ops.Explicit
}

// positive returns an option that has a value for each spatial axis.
func (n *node) positive(name string, slot, axes int, absent int64) []int {
	values := n.options.perAxis(slot, axes, absent)
	if slices.Min(values) < 1 {
		n.fail("its %s %v must be positive", name, ops.Shape(values))
	}
	return values
}

// pool returns the settings that all pools have.
func (n *node) pool() *ops.AvgPool {
	return &ops.AvgPool{
		Window: n.positive("window", poolWindow, 2, 0), Stride: n.positive("stride", windowStride, 2, 0),
		AutoPad: n.padding(), Layout: ops.NHWC, Activation: n.activation(poolActivation),
	}
}

func maxPool(n *node) *graph.Value {
	p := n.pool()
	op := &ops.MaxPool{Window: p.Window, Stride: p.Stride, AutoPad: p.AutoPad, Layout: p.Layout, Activation: p.Activation}
	return apply(op, n.asOutput(n.ranked(0, 4)))
}

func averagePool(n *node) *graph.Value {
	op := n.pool()
	op.Requantization = n.requantization()
	return apply(op, n.asOutput(n.ranked(0, 4)))
}

// l2Pool is √(mean of x²).
func l2Pool(n *node) *graph.Value {
	x, mean := n.ranked(0, 4), n.pool()
	root := &ops.Elemwise{Mode: ops.Sqrt, Activation: mean.Activation}
	mean.Activation = ops.ActivationNone
	return apply(root, apply(mean, lower.Elemwise(ops.Mul, x, x)))
}

func resize(interpolation ops.Interpolation, alignSlot int) formula {
	return func(n *node) *graph.Value {
		op := &ops.Resize{
			Axes: []int{1, 2}, Size: n.list(1, 2), Interpolation: interpolation, Coordinates: ops.CoordinatesHalfPixel,
		}
		nearest := ops.NearestFloor
		switch aligned, centred := n.options.bool(alignSlot), n.options.bool(alignSlot+1); {
		case aligned && centred:
			return n.fail("it cannot have both align_corners and half_pixel_centers")
		case aligned:
			op.Coordinates, nearest = ops.CoordinatesAlignCorners, ops.NearestHalfUp
		case !centred:
			op.Coordinates = ops.CoordinatesAsymmetric
		case interpolation == ops.InterpolationNearest:
			op.Coordinates = ops.CoordinatesHalfPixelUnshifted
		}
		if interpolation == ops.InterpolationNearest {
			op.Nearest = nearest
		} else {
			op.Requantization = n.requantization()
		}
		return apply(op, n.asOutput(n.ranked(0, 4)))
	}
}
