package optimize

import (
	"fmt"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/opfield"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// layout is the pass that puts channels last. It moves no data until it must: a Transpose only
// changes how a stored value is read, and most operators are told where their axes now lie.
type layout struct {
	places map[*graph.Value]Place
	moved  map[move]*graph.Value // so that several readers share one transposition
}

type move struct {
	from  *graph.Value
	order string
}

func (r Result) channelsLast() Result {
	l := layout{map[*graph.Value]Place{}, map[move]*graph.Value{}}
	next := Result{Places: map[*graph.Value]Place{}}
	for _, n := range graph.Sorted((*graph.Value).IsConstant, r.Outputs...) {
		var s Place
		if !endsByEnlarging(n, r.Outputs) {
			s = l.adapt(n)
		}
		if s.Value == nil || s.Err != nil {
			s = Place{replaceOperands(n, l.original), identity(len(n.Output.Shape))}
		}
		s.Value = labelled(s.Value, n.Output)
		assign(s.Value, n.Layer)
		l.places[n.Output] = s
	}
	for original, place := range r.Places {
		if moved, ok := l.places[place.Value]; ok {
			next.Places[original] = moved
		}
	}
	for _, v := range r.Outputs {
		output := l.original(v)
		if v.Node != nil {
			assign(output, v.Node.Layer)
		}
		next.Outputs = append(next.Outputs, output)
	}
	return next
}

// endsByEnlarging reports whether a node resizes an output, whose axes are best put back while it is small.
func endsByEnlarging(n *graph.Node, outputs []*graph.Value) bool {
	_, resizes := n.Op.(*ops.Resize)
	return resizes && n.Output.Shape.Len() > n.Inputs[0].Shape.Len() && slices.Contains(outputs, n.Output)
}

// of returns a value as it is stored.
func (l layout) of(v *graph.Value) Place {
	if s, ok := l.places[v]; ok {
		return s
	}
	return Place{v, identity(len(v.Shape))}
}

// original returns a value with its axes in their own order.
func (l layout) original(v *graph.Value) *graph.Value { return l.as(v, identity(len(v.Shape))) }

// as returns a value with its axes in a given order. If it has fewer, it gains leading ones of length 1.
func (l layout) as(v *graph.Value, order []int) *graph.Value {
	s, extra := l.of(v), len(order)-len(v.Shape)
	shape := append(dims.Ones(extra), v.Shape...)
	// Axes of length 1 have no place in memory, so only the others are moved.
	var long ops.Shape
	var from, permutation []int
	for _, axis := range s.Order {
		if v.Shape[axis] > 1 {
			from, long = append(from, axis+extra), append(long, v.Shape[axis])
		}
	}
	for _, axis := range order {
		if shape[axis] > 1 {
			permutation = append(permutation, slices.Index(from, axis))
		}
	}
	data := s.Value
	if !slices.IsSorted(permutation) {
		key := move{data, fmt.Sprint(permutation)}
		if l.moved[key] == nil {
			l.moved[key] = graph.Apply(&ops.Transpose{Order: permutation}, nil, viewOf(data, long, v.Quantization))
		}
		data = l.moved[key]
	}
	return viewOf(data, dims.Pick(shape, order), v.Quantization)
}

// adapt returns a node's output as it comes out of the stored inputs. It returns no
// value if the node needs its inputs in their own order.
func (l layout) adapt(n *graph.Node) Place {
	x := l.of(n.Inputs[0])
	switch op := n.Op.(type) {
	case *ops.Transpose:
		return Place{x.Value, placesOf(x.Order, dims.Order(op.Order, len(x.Order)))}
	case *ops.Reshape:
		return l.reshape(n.Inputs[0], n.Output.Shape)
	case *ops.Conv, *ops.ConvTranspose, *ops.MaxPool, *ops.AvgPool:
		return l.images(n)
	case *ops.Normalize:
		if op.Kind != ops.NormLayer {
			return l.images(n)
		}
	case *ops.Elemwise, *ops.Cast, *ops.Concat:
		return l.inStep(n, l.orderOfLargest(n))
	case *ops.Gather:
		return l.gather(n, op)
	case *ops.Reduce:
		return l.reduce(n, op)
	case *ops.Quantize, *ops.Dequantize, *ops.Softmax, *ops.Resize, *ops.Pad, *ops.Slice, *ops.Tile:
		return l.inStep(n, x.Order)
	}
	return Place{}
}

// images computes an operator that has a Layout with channels last.
func (l layout) images(n *graph.Node) Place {
	op, order := n.Op, identity(len(n.Output.Shape))
	if opfield.Get[ops.Layout](op, "Layout") == ops.NCHW {
		order = append(slices.Delete(order, 1, 2), 1)
	}
	if conv, ok := op.(*ops.Conv); ok {
		op = opfield.With(op, "KernelLayout", conv.KernelLayout.Under(conv.Layout))
	}
	weights := maps.Clone(n.Weights)
	for field, v := range weights {
		weights[field] = l.original(v)
	}
	return Place{graph.Apply(opfield.With(op, "Layout", ops.NHWC), weights, l.as(n.Inputs[0], order)), order}
}

// orderOfLargest returns that of the input which would cost most to move, with any leading axes that it lacks.
func (l layout) orderOfLargest(n *graph.Node) []int {
	var largest *graph.Value
	most := -1
	for _, v := range n.Inputs {
		cost := 2 * v.Shape.Len()
		if v.IsConstant() {
			cost = 0
		} else if !slices.IsSorted(l.of(v).Order) {
			cost++ // It breaks a tie, since a convolution made it so and the next will want it so.
		}
		if cost > most {
			largest, most = v, cost
		}
	}
	extra := len(n.Output.Shape) - len(largest.Shape)
	return append(identity(extra), each(l.of(largest).Order, func(axis int) int { return axis + extra })...)
}

// inStep computes a node whose inputs and output all have their axes in one order.
func (l layout) inStep(n *graph.Node, order []int) Place {
	inputs := each(n.Inputs, func(v *graph.Value) *graph.Value { return l.as(v, order) })
	return Place{graph.Apply(reordered(n.Op, order), nil, inputs...), order}
}

// reordered returns an operator whose settings are for axes that lie in another order.
func reordered(op ops.Operator, order []int) ops.Operator {
	if opfield.Has(op, "Axis") && len(order) > 0 {
		return opfield.With(op, "Axis", placeOf(opfield.Get[int](op, "Axis"), order))
	}
	switch op := op.(type) {
	case *ops.Pad:
		return opfield.With(op, "Padding", dims.Pick(op.Padding, order))
	case *ops.Tile:
		return &ops.Tile{Repeats: dims.Pick(op.Repeats, order)}
	case *ops.Slice:
		return &ops.Slice{
			Start: dims.Pick(op.Start, order), Size: dims.Pick(op.Size, order), Step: dims.Pick(op.Step, order),
		}
	case *ops.Resize:
		axes := dims.OrLast(op.Axes, max(len(op.Size), len(op.Scale)), len(order))
		return opfield.With(op, "Axes", placesOf(axes, order))
	}
	return op
}

func (l layout) gather(n *graph.Node, op *ops.Gather) Place {
	x, indices := l.of(n.Inputs[0]), n.Inputs[1]
	place := placeOf(op.Axis, x.Order)
	axis, rank := x.Order[place], len(indices.Shape)
	var order []int
	for _, a := range x.Order {
		switch {
		case a < axis:
			order = append(order, a)
		case a > axis:
			order = append(order, a+rank-1)
		default:
			order = append(order, dims.Span(axis, axis+rank)...)
		}
	}
	return Place{graph.Apply(&ops.Gather{Axis: place}, nil, x.Value, l.original(indices)), order}
}

func (l layout) reduce(n *graph.Node, op *ops.Reduce) Place {
	x, moved := l.of(n.Inputs[0]), *op
	axes := dims.OrAll(op.Axes, len(x.Order))
	if op.Mode >= ops.ReduceArgMax && len(axes) > 1 {
		return Place{} // The position would be counted in another order.
	}
	moved.Axes = placesOf(axes, x.Order)
	order := x.Order
	if !op.KeepDims {
		kept := slices.DeleteFunc(slices.Clone(order), func(axis int) bool { return slices.Contains(axes, axis) })
		ranked := slices.Sorted(slices.Values(kept))
		order = each(kept, func(axis int) int { return slices.Index(ranked, axis) })
	}
	return Place{graph.Apply(&moved, nil, x.Value), order}
}
