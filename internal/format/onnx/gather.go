package onnx

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

func gather(c *call) value {
	x, indices := c.in[0], c.input(1)
	axis := c.axis(x, 0)
	if c.err != nil {
		return x
	}
	shape := slices.Concat(x.Shape[:axis], indices.Shape, x.Shape[axis+1:])
	if slices.Contains(shape, 0) && isShape(shape) {
		return empty(ops.Spec{DType: x.DType, Shape: shape})
	}
	if indices.IsConstant() && indices.Node == nil && indices.Shape.Len() <= graph.SmallElements {
		for _, index := range c.intsOf(indices) {
			if n := x.Shape[axis]; index < -n || index >= n {
				return c.fail("has the index %d, outside its axis of %d", index, n)
			}
		}
	}
	return apply(&ops.Gather{Axis: axis}, x, indices)
}

// offsets counts indices from the start of their axes, and multiplies them by the strides. An index
// outside its axis gets an offset beyond any tensor, so that it cannot pass for another cell.
func offsets(indices, lengths, strides value) value {
	const beyond = 1 << 50
	indices = convert(indices, ops.Int64)
	wrapped := elemwise(ops.Mod, indices, lengths)
	inside := and(elemwise(ops.Less, indices, lengths), elemwise(ops.LessOrEqual, elemwise(ops.Neg, lengths), indices))
	return elemwise(ops.Where, inside, mul(wrapped, strides), like(indices, beyond))
}

// rowsOf merges as many leading axes of x as a tuple has indices, and gives the row that each tuple names.
func (c *call) rowsOf(x, tuples value) (rows, chosen value) {
	depth := at(tuples.Shape, max(len(tuples.Shape)-1, 0))
	if depth < 1 || depth > len(x.Shape) {
		unknown := c.fail("has indices of shape %v, whose last axis must count some axes of %v", tuples.Shape, x.Shape)
		return unknown, unknown
	}
	leading := x.Shape[:depth]
	rows = view(x, append([]int{leading.Len()}, x.Shape[depth:]...)...)
	return rows, apply(&ops.Reduce{Axes: []int{-1}}, offsets(tuples, c.list(leading), c.list(leading.Strides())))
}

func gatherND(c *call) value {
	if c.flag("batch_dims") {
		return c.fail("has batch_dims, which are not read")
	}
	rows, chosen := c.rowsOf(c.in[0], c.input(1))
	return apply(&ops.Gather{}, rows, chosen)
}

func gatherElements(c *call) value {
	x, indices := c.in[0], c.input(1)
	axis, strides := c.axis(x, 0), x.Shape.Strides()
	if c.err != nil || len(indices.Shape) != len(x.Shape) {
		return c.fail("has indices of shape %v; they need the axes of %v", indices.Shape, x.Shape)
	}
	chosen := offsets(indices, view(c.list(x.Shape[axis:axis+1])), view(c.list(strides[axis:axis+1])))
	for other, length := range indices.Shape {
		if other == axis {
			continue
		}
		if length > x.Shape[other] {
			return c.fail("has indices of shape %v, which reach beyond %v", indices.Shape, x.Shape)
		}
		steps := c.sequence(length, func(i int) int { return i * strides[other] })
		chosen = add(chosen, along(steps, other, len(x.Shape)))
	}
	return apply(&ops.Gather{}, view(x, x.Shape.Len()), chosen)
}

// scatterND is how an assignment to a part of a tensor is exported. It gathers each row from
// the old ones, or from the updates that are put behind them.
func scatterND(c *call) value {
	x, tuples, updates := c.in[0], c.input(1), c.input(2)
	if c.text("reduction", "none") != "none" || !tuples.IsConstant() {
		return c.fail("is read only with constant indices, and without a reduction")
	}
	rows, chosen := c.rowsOf(x, tuples)
	if chosen.Err != nil || rows.Err != nil {
		return add(rows, chosen)
	}
	if want := slices.Concat(chosen.Shape, rows.Shape[1:]); !slices.Equal(updates.Shape, want) {
		return c.fail("has updates of shape %v; it needs %v", updates.Shape, want)
	}
	count, limits := rows.Shape[0], c.options.Limits
	sources := graph.Constant("", ops.Spec{DType: ops.Int64, Shape: ops.Shape{count}}, func() (ops.AnyTensor, error) {
		targets, err := graph.Evaluator{Limits: limits}.Data(chosen)
		if err != nil {
			return nil, err
		}
		return sourcesOf(targets, count)
	})
	updates = view(updates, append([]int{chosen.Shape.Len()}, rows.Shape[1:]...)...)
	return view(apply(&ops.Gather{}, apply(&ops.Concat{}, rows, updates), sources), x.Shape...)
}

// sourcesOf lists where each of some rows comes from, if update i replaces the row targets[i].
func sourcesOf(targets ops.AnyTensor, rows int) (ops.AnyTensor, error) {
	sources := &ops.Tensor[int64]{Shape: ops.Shape{rows}, Data: make([]int64, rows)}
	for row := range rows {
		sources.Data[row] = int64(row)
	}
	for i, row := range listOf(targets, ops.AnyTensor.Int) {
		if row >= int64(rows) {
			return nil, fmt.Errorf("update number %d has an index outside its axis", i)
		}
		sources.Data[row] = int64(rows + i)
	}
	return sources, nil
}
