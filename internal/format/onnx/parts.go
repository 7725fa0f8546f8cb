package onnx

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

func concat(c *call) value {
	if c.opset >= 4 {
		c.need("axis", 0)
	}
	return c.join(c.operands())
}

// join concatenates values along the attribute axis.
func (c *call) join(parts []value) value {
	filled := slices.DeleteFunc(slices.Clone(parts), isEmpty)
	if len(filled) > 0 {
		return lower.Concat(c.axis(filled[0], 1), filled)
	}
	spec, axis := parts[0].Spec, c.axis(parts[0], 1)
	spec.Shape = slices.Clone(spec.Shape)
	for _, v := range parts[1:] {
		spec.Shape[axis] += at(v.Shape, axis)
	}
	if !slices.Contains(spec.Shape, 0) || !isShape(spec.Shape) {
		return c.fail("joins empty tensors whose shapes do not agree")
	}
	return empty(spec)
}

// wholeOf returns the slice that takes all of x.
func wholeOf(x value) *ops.Slice {
	return &ops.Slice{Start: make([]int, len(x.Shape)), Size: slices.Clone(x.Shape), Step: dims.Ones(len(x.Shape))}
}

// cut applies a slice, in which a size of 0 means just that.
func cut(op *ops.Slice, x value) value {
	if slices.Contains(op.Size, 0) {
		return empty(ops.Spec{DType: x.DType, Shape: op.Size})
	}
	return apply(op, x)
}

func split(c *call) value {
	x, lengths, count := c.in[0], c.ints("split", 1), len(c.outputs)
	axis := c.axis(x, 0)
	if c.integer("num_outputs", count) != count {
		c.fail("has num_outputs %d, but %d outputs", c.integer("num_outputs", count), count)
	}
	if c.err != nil {
		return x
	}
	whole, start := x.Shape[axis], 0
	var parts []value
	for i := range count {
		length := min(whole-start, (whole+count-1)/count)
		if len(lengths) > 0 {
			length = at(lengths, i)
		}
		if length < 0 || length > whole-start {
			break
		}
		op := wholeOf(x)
		op.Start[axis], op.Size[axis] = start, length
		parts, start = append(parts, cut(op, x)), start+length
	}
	if len(parts) != count || start != whole || len(lengths) != 0 && len(lengths) != count {
		return c.fail("cannot split %d into %d parts %v", whole, count, lengths)
	}
	c.others = parts[1:]
	return parts[0]
}

func slice(c *call) value {
	c.need("starts", 1)
	c.need("ends", 2)
	x, starts, ends, axes := c.in[0], c.ints("starts", 1), c.ints("ends", 2), c.ints("axes", 3)
	if len(axes) == 0 {
		axes = dims.Span(0, len(starts))
	}
	steps := c.intsOf(c.optional(4))
	if len(steps) == 0 {
		steps = dims.Ones(len(starts))
	}
	if n := len(starts); len(ends) != n || len(axes) != n || len(steps) != n {
		return c.fail("has starts %v, ends %v and steps %v for the axes %v", starts, ends, steps, axes)
	}
	if slices.Contains(steps, 0) {
		return c.fail("has steps %v; none may be 0", steps)
	}
	op := wholeOf(x)
	for i, axis := range c.resolve(len(x.Shape), axes...) {
		n := x.Shape[axis]
		step := min(max(steps[i], -n-1), n+1)
		start, end, sign := clampIndex(starts[i], n, 0, n), clampIndex(ends[i], n, 0, n), 1
		if step < 0 {
			start, end, sign = clampIndex(starts[i], n, 0, n-1), clampIndex(ends[i], n, -1, n-1), -1
		}
		op.Start[axis], op.Step[axis], op.Size[axis] = start, step, max(0, (end-start+step-sign)/step)
	}
	return cut(op, x)
}

var padModes = map[string]ops.PadMode{
	"constant": ops.PadConstant, "reflect": ops.PadReflect, "edge": ops.PadEdge, "wrap": ops.PadWrap,
}

func pad(c *call) value {
	c.need("pads", 1)
	x, pads, axes := c.in[0], c.ints("pads", 1), c.axesOrAll(c.intsOf(c.optional(3)))
	if len(pads) == 0 {
		return c.fail("has no pads; it needs %d", 2*len(axes))
	}
	pads = c.perAxis("pads", pads, 2*len(axes), -math.MaxInt32)
	op := &ops.Pad{Mode: choose(c, "mode", "constant", padModes), Padding: make([][2]int, len(x.Shape))}
	for i, axis := range axes {
		op.Padding[axis] = [2]int{pads[i], pads[len(axes)+i]}
	}
	c.ignore("value")
	if op.Mode == ops.PadConstant {
		op.Value = at(c.floats("value", 2), 0)
	}
	return apply(op, x)
}

// centerCropPad crops or pads evenly. An odd cell is at the end.
func centerCropPad(c *call) value {
	x, axes := c.in[0], c.axesOrAll(c.integers("axes"))
	op := &ops.Pad{Padding: make([][2]int, len(x.Shape))}
	for i, length := range c.perAxis("shape", c.intsOf(c.input(1)), len(axes), 1) {
		more := length - x.Shape[axes[i]]
		op.Padding[axes[i]] = [2]int{more / 2, more - more/2}
	}
	return apply(op, x)
}
