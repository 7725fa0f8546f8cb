package onnx

import (
	"errors"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/broadcast"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// reshaped keeps the plane if its axes survive whole, with as many elements behind them.
func (c *call) reshaped(shape ops.Shape) error {
	x := c.in[0]
	if !isStatic(shape) || shape.Len() != x.shape.Len() {
		return c.errorf("cannot give %v the shape %v", x.shape, shape)
	}
	c.out.shape = shape
	c.keepOrder()
	c.flatten()
	if len(x.plane) == 0 {
		c.follow(field.Pointwise, x, nil)
		return nil
	}
	n, behind := len(x.plane), x.shape[x.plane[len(x.plane)-1]+1:].Len()
	for first := len(shape) - n; first >= 1; first-- {
		if slices.Equal(shape[first:first+n], pick(x.shape, x.plane)) && shape[first+n:].Len() == behind {
			c.follow(field.Pointwise, x, span(first, first+n))
			break
		}
	}
	return nil
}

func reshape(c *call) error {
	shape, x := append(ops.Shape{}, c.ints("shape", 1)...), c.in[0]
	for axis, length := range shape {
		if length == 0 && c.integer("allowzero", 0) == 0 {
			shape[axis] = at(x.shape, axis)
		}
	}
	if open := slices.Index(shape, -1); open >= 0 {
		shape[open] = 1
		if isStatic(shape) {
			shape[open] = x.shape.Len() / shape.Len()
		}
	}
	return c.reshaped(shape)
}

func flatten(c *call) error {
	shape := c.in[0].shape
	axis := clampIndex(c.integer("axis", 1), len(shape), 0, len(shape))
	return c.reshaped(ops.Shape{shape[:axis].Len(), shape[axis:].Len()})
}

func squeeze(c *call) error {
	shape, axes := c.in[0].shape, c.axes(1)
	return c.reshaped(without(shape, slices.DeleteFunc(axes, func(axis int) bool { return shape[axis] != 1 })))
}

func unsqueeze(c *call) error {
	shape, named := c.out.shape, c.ints("axes", 1)
	axes, err := c.resolve(min(len(shape)+len(named), maxRank), named...)
	if err != nil {
		return err
	}
	for _, axis := range slices.Sorted(slices.Values(axes)) {
		shape = slices.Insert(shape, min(axis, len(shape)), 1)
	}
	return c.reshaped(shape)
}

func transpose(c *call) error {
	x, perm := c.in[0], c.attributes["perm"].ints
	if perm == nil {
		perm = span(0, len(x.shape))
		slices.Reverse(perm)
	}
	if !slices.Equal(slices.Sorted(slices.Values(perm)), span(0, len(x.shape))) {
		return c.errorf("has perm %v; it must list each of %d axes once", perm, len(x.shape))
	}
	inverse := make([]int, len(perm))
	for to, from := range perm {
		inverse[from] = to
	}
	c.out.shape = pick(x.shape, perm)
	c.rearrange(func(index []int) []int { return pick(index, inverse) })
	plane := pick(inverse, x.plane)
	c.follow(field.Pointwise, x, plane)
	if len(plane) == 2 && (plane[0] == 0 || plane[1] != plane[0]+1) {
		c.unknownStep("has perm %v, which exchanges or parts the rows and columns", perm)
	}
	return nil
}

func dense(c *call) error {
	if c.input(1) == nil {
		return c.errorf("has no second operand")
	} else if c.in[1].shape == nil {
		return errors.New(c.in[1].why)
	}
	x, a, b := c.in[0], slices.Clone(c.in[0].shape), slices.Clone(c.in[1].shape)
	if c.integer("transA", 0) != 0 {
		slices.Reverse(a)
	}
	if c.integer("transB", 0) != 0 {
		slices.Reverse(b)
	}
	if len(a) == 0 || len(b) == 0 || a[len(a)-1] != b[max(len(b)-2, 0)] {
		return c.errorf("cannot multiply %v by %v", a, b)
	}
	// An operand with one axis adds none to the product.
	rows, columns := max(len(a)-2, 0), max(len(b)-2, 0)
	batch, ok := broadcast.Join(a[:rows], b[:columns])
	if !ok {
		return c.errorf("has shapes %v and %v, whose leading axes do not broadcast", a, b)
	}
	c.out.shape = append(append(append(ops.Shape{}, batch...), a[rows:len(a)-1]...), b[columns+1:]...)
	c.work = float64(c.out.shape.Len()) * float64(a[len(a)-1])
	c.flatten()
	if len(x.plane) > 0 && len(b) == 2 && c.in[1].constant && !slices.Contains(x.plane, len(a)-1) {
		c.follow(field.Pointwise, x, x.plane) // it mixes only the channels, which come last
	}
	return nil
}
