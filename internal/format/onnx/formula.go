package onnx

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

// The terms in which rules are written. Each takes unknown values, and then returns one.

func apply(op ops.Operator, inputs ...value) value { return graph.Apply(op, nil, inputs...) }

// isEmpty reports whether a value has an axis of length 0. Operators take no such tensor, so rules work round them.
func isEmpty(v value) bool { return v.Err == nil && slices.Contains(v.Shape, 0) }

func empty(spec ops.Spec) value {
	return graph.Constant("", spec, func() (ops.AnyTensor, error) { return ops.New(spec) })
}

// joinShapes is broadcast.Join for shapes that may be empty.
func joinShapes(a, b ops.Shape) (ops.Shape, bool) {
	joined, ok := broadcast.Join(a, b)
	for _, shape := range []ops.Shape{a, b} {
		for axis, length := range shape {
			if ok && length == 0 {
				joined[len(joined)-len(shape)+axis] = 0
			}
		}
	}
	return joined, ok
}

// like returns a number of x's type.
func like(x value, number float64) value { return graph.Scalar(x.DType, number) }

func elemwise(mode ops.ElemwiseMode, operands ...value) value {
	op := &ops.Elemwise{Mode: mode}
	if !slices.ContainsFunc(operands, isEmpty) {
		return apply(op, operands...)
	}
	// The type is that which single elements would give.
	shape, fits, elements := ops.Shape{}, true, []value(nil)
	for _, v := range operands {
		joined, ok := joinShapes(shape, v.Shape)
		shape, fits, elements = joined, fits && ok && v.Err == nil, append(elements, like(v, 0))
	}
	if element := apply(op, elements...); fits && element.Err == nil && slices.Contains(shape, 0) {
		return empty(ops.Spec{DType: element.DType, Shape: shape})
	}
	return apply(op, operands...)
}

func add(a, b value) value { return elemwise(ops.Add, a, b) }
func sub(a, b value) value { return elemwise(ops.Sub, a, b) }
func mul(a, b value) value { return elemwise(ops.Mul, a, b) }
func div(a, b value) value { return elemwise(ops.Div, a, b) }

func not(a value) value { return elemwise(ops.Equal, a, graph.Scalar(ops.Bool, 0)) }

func clamp(x value, lo, hi float64) value { return elemwise(ops.Clip, x, like(x, lo), like(x, hi)) }

// plus adds a term that may be left out.
func plus(x, term value) value {
	if term == nil {
		return x
	}
	return add(x, term)
}

// times multiplies by a factor, unless that is 1.
func times(x value, factor float64) value {
	if factor == 1 {
		return x
	}
	return mul(x, like(x, factor))
}

// convert gives a value another type. Nil stays nil.
func convert(x value, to ops.DType) value {
	switch {
	case x == nil || x.DType == to:
		return x
	case isEmpty(x):
		return empty(ops.Spec{DType: to, Shape: x.Shape})
	}
	return apply(&ops.Cast{To: to}, x)
}

// view gives a value another shape, and no quantization.
func view(x value, shape ...int) value {
	switch {
	case slices.Equal(x.Shape, shape) && len(x.Quantization.Scale)+len(x.Quantization.ZeroPoint) == 0:
		return x
	case isEmpty(x) && slices.Contains(shape, 0) && slices.Min(shape) == 0 && len(shape) <= maxRank:
		return empty(ops.Spec{DType: x.DType, Shape: shape})
	}
	return x.View(shape, ops.Quantization{})
}

// along lays a list along one of some axes, so that it broadcasts.
func along(list value, axis, rank int) value {
	return view(list, append([]int{list.Shape.Len()}, dims.Ones(rank-1-axis)...)...)
}

// stretch repeats x as broadcasting to a shape does.
func (c *call) stretch(x value, shape ops.Shape) value {
	if joined, ok := joinShapes(x.Shape, shape); x.Err == nil && (!ok || !slices.Equal(joined, shape)) {
		return c.fail("cannot broadcast %v to %v", x.Shape, shape)
	}
	if slices.Contains(shape, 0) {
		return empty(ops.Spec{DType: x.DType, Shape: shape})
	}
	return lower.Stretch(plain(x), shape)
}
