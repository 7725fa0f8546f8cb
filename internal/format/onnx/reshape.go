package onnx

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
)

func reshape(c *call) value {
	c.need("shape", 1)
	x, shape, keepZero := c.in[0], slices.Clone(c.ints("shape", 1)), c.flag("allowzero")
	for axis, length := range shape {
		if length == 0 && !keepZero {
			shape[axis] = at(x.Shape, axis)
		}
	}
	if open := slices.Index(shape, -1); open >= 0 && isEmpty(x) {
		shape[open] = 0
	}
	return view(x, shape...)
}

func flatten(c *call) value {
	x, axis := c.in[0], c.integer("axis", 1)
	if axis != len(x.Shape) {
		axis = c.axis(x, 1)
	}
	return view(x, x.Shape[:axis].Len(), x.Shape[axis:].Len())
}

func squeeze(c *call) value {
	x, named := c.in[0], c.ints("axes", 1)
	axes := c.axesOrAll(named)
	var shape []int
	for axis, length := range x.Shape {
		switch chosen := slices.Contains(axes, axis); {
		case chosen && length != 1 && len(named) > 0:
			return c.fail("cannot remove axis %d of %v, whose length is not 1", axis, x.Shape)
		case !chosen || length != 1:
			shape = append(shape, length)
		}
	}
	return view(x, shape...)
}

func unsqueeze(c *call) value {
	c.need("axes", 1)
	x, named := c.in[0], c.ints("axes", 1)
	shape := slices.Clone(x.Shape)
	if len(shape)+len(named) > maxRank {
		return c.fail("would have %d axes; at most %d are allowed", len(shape)+len(named), maxRank)
	}
	for _, axis := range slices.Sorted(slices.Values(c.resolve(len(shape)+len(named), named...))) {
		shape = slices.Insert(shape, axis, 1)
	}
	return view(x, shape...)
}

func permute(x value, order ...int) value { return apply(&ops.Transpose{Order: order}, x) }

func transpose(c *call) value { return permute(c.in[0], c.integers("perm")...) }

func expand(c *call) value {
	x, shape := c.in[0], c.intsOf(c.input(1))
	if !isShape(shape) {
		return c.fail("has the unusable shape %v", shape)
	}
	joined, ok := joinShapes(x.Shape, shape)
	if !ok {
		return c.fail("has the shapes %v and %v, which do not broadcast", x.Shape, ops.Shape(shape))
	}
	return c.stretch(x, joined)
}

func tile(c *call) value {
	x, repeats := c.in[0], c.intsOf(c.input(1))
	if c.opset < 6 && len(c.in) == 3 { // There was one count, and an axis.
		count := at(repeats, 0)
		repeats = dims.Ones(len(x.Shape))
		for _, axis := range c.resolve(len(x.Shape), int(c.number(c.input(2)))) {
			repeats[axis] = count
		}
	}
	if len(repeats) != len(x.Shape) {
		return c.fail("has %d repeats for the %d axes of %v", len(repeats), len(x.Shape), x.Shape)
	}
	return apply(&ops.Tile{Repeats: repeats}, x)
}

// blocks reads how an image's blocks are traded for channels, and reports whether they can be.
func (c *call) blocks() (b lower.Blocks, ok bool) {
	c.need("blocksize", 0)
	shape, side := c.in[0].Shape, c.integer("blocksize", 0)
	if len(shape) != 4 || side < 1 || side > lower.MostSide {
		c.fail("has blocksize %d and the input %v; it needs a positive one, and 4 axes", side, shape)
	}
	return lower.Blocks{Layout: ops.NCHW, Side: side}, c.err == nil
}

func depthToSpace(c *call) value {
	b, ok := c.blocks()
	if !ok {
		return c.in[0]
	}
	b.Adjacent = choose(c, "mode", "DCR", map[string]bool{"DCR": false, "CRD": true})
	if y, ok := b.DepthToSpace(plain(c.in[0])); ok {
		return y
	}
	return c.fail("has blocksize %d, whose square does not divide the %d channels", b.Side, c.in[0].Shape[1])
}

func spaceToDepth(c *call) value {
	b, ok := c.blocks()
	if !ok {
		return c.in[0]
	}
	if y, ok := b.SpaceToDepth(plain(c.in[0])); ok {
		return y
	}
	return c.fail("has blocksize %d, which does not divide %v", b.Side, c.in[0].Shape)
}
