package onnx

import (
	"cmp"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

var padModes = map[string]ops.PadMode{
	"constant": ops.PadConstant, "reflect": ops.PadReflect, "edge": ops.PadEdge, "wrap": ops.PadWrap,
}

func pad(c *call) error {
	x, pads, axes := c.in[0], c.ints("pads", 1), c.axes(3)
	if len(pads) == 0 && len(axes) > 0 {
		return c.errorf("has no pads; it needs %d", 2*len(axes))
	}
	pads = c.perAxis("pads", pads, 2*len(axes), -math.MaxInt32)
	mode, ok := padModes[c.text("mode", "constant")]
	if !ok {
		return c.errorf("has mode %q; it must be constant, reflect, edge or wrap", c.text("mode", ""))
	}
	before, after, padding := make([]int, len(x.shape)), make([]int, len(x.shape)), make([][2]int, len(x.shape))
	for i, axis := range axes {
		before[axis], after[axis] = pads[i], pads[len(axes)+i]
		padding[axis] = [2]int{before[axis], after[axis]}
		c.out.shape[axis] += before[axis] + after[axis]
	}
	c.follow(field.Window, x, x.plane)
	c.step.Before, c.step.After = pair(pick(before, x.plane), 0), pair(pick(after, x.plane), 0)
	c.build = func(in []ops.AnyTensor) (ops.Case, error) {
		op := &ops.Pad{Padding: slices.Clone(padding), Mode: mode}
		if mode == ops.PadConstant {
			op.Value = cmp.Or(at(listOf(at(in, 2), ops.AnyTensor.Float), 0), c.float("value", 0))
		}
		return ops.Case{Op: op, Inputs: in[:1]}, nil
	}
	return nil
}

// scale sets the shape of a resized output, and reports whether each factor is exactly Out/In.
func (c *call) scale() (exact bool, err error) {
	position := 2
	if c.op == "Upsample" || c.opset < 11 {
		position = 1
	}
	scales := append(listOf(c.small(position), ops.AnyTensor.Float), c.attributes["scales"].floats...)
	sizes, axes := c.ints("sizes", 3), c.axes(len(c.in))
	if max(len(scales), len(sizes)) != len(axes) || c.text("keep_aspect_ratio_policy", "stretch") != "stretch" {
		return false, c.errorf("needs a scale or an exact size for each of %d axes", len(axes))
	}
	exact = true
	for i, axis := range axes {
		if len(sizes) == len(axes) {
			c.out.shape[axis] = sizes[i]
			continue
		}
		length := float64(float32(c.out.shape[axis]) * float32(scales[i]))
		if !(length >= 1 && length <= math.MaxInt32) {
			return false, c.errorf("has scale %v, which leaves %v cells", scales[i], length)
		}
		c.out.shape[axis], exact = int(length), exact && length == math.Floor(length)
	}
	return exact, nil
}

func resize(c *call) error {
	x, mode := c.in[0], c.text("mode", "nearest")
	sampling := c.text("coordinate_transformation_mode", "half_pixel")
	rounding := c.text("nearest_mode", "round_prefer_floor")
	if c.op == "Upsample" || c.opset < 11 {
		sampling, rounding = "asymmetric", "floor"
	}
	followed := []string{"asymmetric", "align_corners", "half_pixel", "pytorch_half_pixel", "half_pixel_symmetric"}
	if !slices.Contains(followed, sampling) {
		return c.errorf("samples by %q, which is not followed", sampling)
	}
	exact, err := c.scale()
	if err != nil {
		return err
	}
	c.follow(field.Resize, x, x.plane)
	if c.step.Kind == field.Flat {
		return nil
	}
	c.step.AlignCorners = sampling == "align_corners"
	c.step.HalfPixel = !c.step.AlignCorners && sampling != "asymmetric"
	// A step takes the cell under an asymmetric sample, and the nearest to any other.
	usualRounding := rounding == "round_prefer_floor" || rounding == "round_prefer_ceil"
	if sampling == "asymmetric" {
		doubles := c.step.Out == ops.HW{2 * c.step.In[0], 2 * c.step.In[1]}
		usualRounding = rounding == "floor" || rounding == "round_prefer_floor" && doubles
	}
	switch {
	case !exact:
		c.unknownStep("has a scale that gives no whole number of cells")
	case c.integer("antialias", 0) != 0:
		c.unknownStep("filters against aliasing, which is not followed")
	case mode == "linear" || mode == "bilinear":
		c.step.Window = pair(slices.Repeat([]int{2}, len(x.plane)), 1)
	case mode != "nearest":
		c.unknownStep("has mode %q; only nearest and linear are followed", mode)
	case !usualRounding:
		c.unknownStep("rounds %s samples by %q, which is not followed", sampling, rounding)
	}
	return nil
}

// shuffleBlocks trades channels for square blocks of cells, or the reverse.
func shuffleBlocks(c *call) error {
	block := c.integer("blocksize", 0)
	w, err := c.window([]int{block, block})
	if err != nil {
		return err
	}
	kind, whole := field.Window, w.In[0]%block == 0 && w.In[1]%block == 0
	w.Stride, w.Out, w.Filters = w.Window, ops.HW{w.In[0] / block, w.In[1] / block}, w.Channels*block*block
	if c.op == "DepthToSpace" {
		kind, whole = field.Resize, w.Channels%(block*block) == 0
		w.Window, w.Stride = ops.HW{1, 1}, ops.HW{1, 1}
		w.Out, w.Filters = ops.HW{w.In[0] * block, w.In[1] * block}, w.Channels/(block*block)
	}
	if !whole {
		return c.errorf("has blocksize %d, which does not divide %v", block, c.in[0].shape)
	}
	c.place(kind, w)
	return nil
}

// reduce is a window as long as each plane axis that it reduces.
func reduce(c *call) error {
	x, axes := c.in[0], c.axes(1)
	if len(c.ints("axes", 1)) == 0 && c.integer("noop_with_empty_axes", 0) != 0 {
		axes = nil
	}
	taps := slices.Repeat([]int{1}, len(x.shape))
	for _, axis := range axes {
		taps[axis], c.out.shape[axis] = x.shape[axis], 1
	}
	c.follow(field.Window, x, x.plane)
	c.step.Window = pair(pick(taps, x.plane), 1)
	if c.integer("keepdims", 1) == 0 && len(axes) > 0 {
		// The field is still that of the window, though the plane is gone.
		c.out.shape, c.out.plane = without(x.shape, axes), nil
		if !overlap(axes, x.plane) {
			c.flatten()
		}
		c.step.Why = cmp.Or(c.step.Why, c.errorf("leaves no rows and columns").Error())
		return nil
	}
	slices.Sort(axes)
	if len(x.shape) == 4 && slices.Equal(axes, x.plane) && (c.op == "ReduceMean" || c.op == "ReduceMax") {
		c.poolCase(ops.MaxPool2D{Window: x.size(), Layout: x.export().Layout})
	}
	return nil
}

func without(shape ops.Shape, axes []int) ops.Shape {
	return pick(shape, slices.DeleteFunc(span(0, len(shape)), func(axis int) bool { return slices.Contains(axes, axis) }))
}
