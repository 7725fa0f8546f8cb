// Package lower has the translations into our operators that several readers and passes share.
// Like [graph.Apply], each function takes unknown values, and then returns one.
package lower

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// MostOperands is what an Elemwise or a Concat takes.
const MostOperands = 6

// Nest joins any number of values by an associative join that takes only MostOperands.
func Nest(values []*graph.Value, join func(...*graph.Value) *graph.Value) *graph.Value {
	for len(values) > MostOperands {
		var joined []*graph.Value
		for group := range slices.Chunk(values, MostOperands) {
			if len(group) == 1 {
				joined = append(joined, group[0])
			} else {
				joined = append(joined, join(group...))
			}
		}
		values = joined
	}
	return join(values...)
}

// Concat joins any number of values along an axis.
func Concat(axis int, parts []*graph.Value) *graph.Value {
	return Nest(parts, func(group ...*graph.Value) *graph.Value {
		return graph.Apply(&ops.Concat{Axis: axis}, nil, group...)
	})
}

// Reshape adds no node if x has the shape already.
func Reshape(x *graph.Value, shape ...int) *graph.Value {
	if slices.Equal(x.Shape, shape) {
		return x
	}
	return graph.Apply(&ops.Reshape{Shape: shape}, nil, x)
}

// Permute gives x a shape, and then reorders its axes.
func Permute(x *graph.Value, shape ops.Shape, order ...int) *graph.Value {
	return graph.Apply(&ops.Transpose{Order: order}, nil, Reshape(x, shape...))
}

// Stretch repeats x to fill a shape that it broadcasts to.
func Stretch(x *graph.Value, shape ops.Shape) *graph.Value {
	if x.Err != nil || x.Shape.Len() == shape.Len() {
		return Reshape(x, shape...)
	}
	from, repeats := append(dims.Ones(len(shape)-len(x.Shape)), x.Shape...), slices.Clone(shape)
	for axis, length := range from {
		repeats[axis] /= length
	}
	return graph.Apply(&ops.Tile{Repeats: repeats}, nil, Reshape(x, from...))
}

// Elemwise applies a mode that has no settings.
func Elemwise(mode ops.ElemwiseMode, operands ...*graph.Value) *graph.Value {
	return graph.Apply(&ops.Elemwise{Mode: mode}, nil, operands...)
}

// MatMul makes b the kernel if it is a constant matrix, so that a plan packs it once. The bias may be nil.
func MatMul(op *ops.MatMul, a, b, bias *graph.Value) *graph.Value {
	if b.IsConstant() && len(b.Shape) == 2 {
		return graph.Apply(op, graph.Weights{"Kernel": b, "Bias": bias}, a)
	}
	return graph.Apply(op, graph.Weights{"Bias": bias}, a, b)
}
