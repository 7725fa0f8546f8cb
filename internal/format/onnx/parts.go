package onnx

import (
	"cmp"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// along makes the step pointwise, unless the node works along rows or columns.
func (c *call) along(axes ...int) {
	for _, v := range c.activations() {
		if overlap(axes, v.plane) {
			c.unknownStep("works along rows or columns; only channels are followed")
			return
		}
	}
	c.join()
}

func concat(c *call) error {
	if _, ok := c.attributes["axis"]; !ok && c.opset >= 4 {
		return c.errorf("lacks its axis, which has had no default since operator set 4")
	}
	axis, err := c.axis(1)
	if err != nil {
		return err
	}
	c.out.shape[axis] = 0
	var ends []int
	for _, v := range c.in {
		if err := c.checkOperand(v); err != nil {
			return err
		}
		if len(v.shape) != len(c.out.shape) || v.shape[axis] > math.MaxInt32 ||
			!slices.Equal(without(v.shape, []int{axis}), without(c.out.shape, []int{axis})) {
			return c.errorf("cannot join %v and %v along axis %d", c.in[0].shape, v.shape, axis)
		}
		c.out.shape[axis] += v.shape[axis]
		ends = append(ends, c.out.shape[axis])
	}
	c.along(axis)
	c.fold = func(in []ops.AnyTensor) (ops.AnyTensor, error) {
		return c.fill(func(out ops.AnyTensor, i int) {
			index := c.out.shape.Index(i)
			part, _ := slices.BinarySearch(ends, index[axis]+1)
			shape := c.in[part].shape
			index[axis] -= ends[part] - shape[axis]
			move(out, i, in[part], shape.Offset(index...))
		})
	}
	return nil
}

func split(c *call) error {
	axis, err := c.axis(0)
	if err != nil {
		return err
	}
	lengths, whole, parts := c.ints("split", 1), c.out.shape[axis], len(c.outputs)
	left := whole
	for i := range parts {
		shape := slices.Clone(c.out.shape)
		shape[axis] = at(lengths, i)
		if lengths == nil {
			shape[axis] = min(left, (whole+parts-1)/parts)
		}
		left -= shape[axis]
		if shape[axis] < 1 || left < 0 || i == parts-1 && left > 0 {
			return c.errorf("cannot split %d into %d parts %v", whole, parts, lengths)
		}
		c.shapes = append(c.shapes, shape)
	}
	c.out.shape = c.shapes[0]
	c.along(axis)
	return nil
}

func slice(c *call) error {
	starts, ends, axes, steps := c.ints("starts", 1), c.ints("ends", 2), c.axes(3), c.ints("steps", 4)
	if len(starts) != len(ends) || len(starts) > len(axes) {
		return c.errorf("has starts %v and ends %v for axes %v", starts, ends, axes)
	}
	if slices.Contains(steps, 0) {
		return c.errorf("has steps %v; none may be 0", steps)
	}
	x := c.in[0]
	first, stride := make([]int, len(x.shape)), slices.Repeat([]int{1}, len(x.shape))
	for i, axis := range axes[:len(starts)] {
		n := x.shape[axis]
		step := min(max(cmp.Or(at(steps, i), 1), -n-1), n+1)
		start, end, sign := clampIndex(starts[i], n, 0, n), clampIndex(ends[i], n, 0, n), 1
		if step < 0 {
			start, end, sign = clampIndex(starts[i], n, 0, n-1), clampIndex(ends[i], n, -1, n-1), -1
		}
		first[axis], stride[axis], c.out.shape[axis] = start, step, max(0, (end-start+step-sign)/step)
	}
	c.rearrange(func(index []int) []int {
		for axis := range index {
			index[axis] = first[axis] + index[axis]*stride[axis]
		}
		return index
	})
	// A slice of the plane is a strided 1×1 window with negative padding.
	c.follow(field.Window, x, x.plane)
	if c.step.Kind == field.Flat {
		return nil
	}
	c.step.Stride = pair(pick(stride, x.plane), 1)
	for axis, start := range pair(pick(first, x.plane), 0) {
		c.step.Before[axis] = -start
		c.step.After[axis] = window.Along(c.step.Geometry, axis).Reach()
	}
	if min(c.step.Stride[0], c.step.Stride[1]) < 0 {
		c.unknownStep("reverses rows or columns")
	}
	return nil
}

func gather(c *call) error {
	axis, err := c.axis(0)
	if err != nil {
		return err
	}
	x, indices := c.in[0], c.ints("", 1)
	n := x.shape[axis]
	if len(indices) == 0 || c.input(1) == nil || len(indices) != c.in[1].shape.Len() ||
		slices.Min(indices) < -n || slices.Max(indices) >= n {
		return c.errorf("needs indices within its axis of %d", n)
	}
	picked := c.in[1].shape
	c.out.shape = slices.Replace(c.out.shape, axis, axis+1, picked...)
	c.rearrange(func(index []int) []int {
		chosen := indices[picked.Offset(index[axis:axis+len(picked)]...)]
		return slices.Replace(index, axis, axis+len(picked), (chosen+n)%n)
	})
	if len(picked) == 1 || len(x.plane) == 0 && len(picked) > 0 {
		c.along(axis)
	} else {
		c.unknownStep("removes or adds axes, which is not followed")
	}
	return nil
}
