package tflite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ops"
)

// plane returns the rows and columns of an NHWC shape.
func plane(shape ops.Shape) ops.HW { return ops.HW{shape[1], shape[2]} }

// identity is the geometry of a 1×1 window that changes nothing.
func identity(shape ops.Shape) ops.Geometry {
	one := ops.HW{1, 1}
	return ops.Geometry{
		Batch: shape[0], Channels: shape[3], Filters: shape[3], Groups: shape[3],
		In: plane(shape), Out: plane(shape), Window: one, Stride: one, Dilation: one,
	}
}

// place sets the step, and the shape of its output.
func (n *node) place(kind field.Kind, g ops.Geometry) {
	n.shape, n.step = ops.Shape{g.Batch, g.Out[0], g.Out[1], g.Filters}, field.Step{Kind: kind, Geometry: g}
}

// slide resolves a window with the stride and the padding of the options.
func (n *node) slide(shape ops.Shape, taps, dilation ops.HW) (g ops.Geometry, padding ops.Padding, err error) {
	stride := n.options.pair(windowStride, 0)
	switch code := n.options.int8(windowPadding); code {
	case paddingSame:
		padding.Auto = ops.SameUpper
	case paddingValid:
	default:
		return g, padding, fmt.Errorf("its padding %d must be SAME or VALID", code)
	}
	w := window.Plane(plane(shape), taps, stride, dilation, padding)
	for i, a := range w.Axes {
		if min(a.Stride, a.Taps, a.Dilation) < 1 {
			return g, padding, fmt.Errorf("its window %v, stride %v and dilation %v must be positive",
				taps, stride, dilation)
		}
		w.Axes[i] = a.Slide(w.Rule, false)
		if w.Axes[i].Out < 1 {
			return g, padding, fmt.Errorf("its window %v with dilation %v does not fit its input %v",
				taps, dilation, plane(shape))
		}
	}
	return window.With(identity(shape), w.Axes...), padding, nil
}

func pool(n *node, x *tensor) error {
	g, padding, err := n.slide(x.Shape, n.options.pair(poolWindow, 0), ops.HW{1, 1})
	n.place(field.Window, g)
	switch n.op {
	case "MAX_POOL_2D":
		n.buildAs(&ops.MaxPool2D{Window: g.Window, Stride: g.Stride, Padding: padding, Layout: ops.NHWC})
		n.needSameCodes(x)
	case "AVERAGE_POOL_2D":
		n.buildAs(&ops.AvgPool2D{Window: g.Window, Stride: g.Stride, Padding: padding, Layout: ops.NHWC})
		n.needFloat(x)
	}
	n.needUnfused(poolActivation)
	return err
}

// mean over rows and columns is an average pool of the whole image.
func mean(n *node, x *tensor) error {
	axes, _ := n.input(1).ints(maxRank)
	for i, axis := range axes {
		axes[i] = fromEnd(axis, 4)
	}
	slices.Sort(axes)
	if !slices.Equal(axes, []int{1, 2}) {
		return fmt.Errorf("it averages the axes %v, not the rows and columns", axes)
	}
	if !n.options.bool(reducerKeepDims) {
		n.inPlace(ops.Shape{x.Shape[0], x.Shape[3]})
		return nil
	}
	g := identity(x.Shape)
	g.Window, g.Out = g.In, ops.HW{1, 1}
	n.place(field.Window, g)
	n.buildAs(&ops.AvgPool2D{Window: g.Window, Layout: ops.NHWC})
	n.needFloat(x)
	return nil
}

func pad(n *node, x *tensor) error {
	amounts, ok := n.input(1).ints(2 * maxRank)
	if !ok || len(amounts) != 2*len(x.Shape) || slices.Min(amounts) < 0 {
		return fmt.Errorf("its pads %v must be two for each axis of %v, and not negative", amounts, x.Shape)
	}
	settings, shape := ops.Pad{}, slices.Clone(x.Shape)
	for axis := range shape {
		settings.Padding = append(settings.Padding, [2]int(amounts[2*axis:]))
		shape[axis] += amounts[2*axis] + amounts[2*axis+1]
	}
	switch mode := n.options.int8(mirrorMode); {
	case n.op != "MIRROR_PAD":
		settings.Value = float64(x.Quantization.ZeroPointOf(0))
	case mode == mirrorReflect:
		settings.Mode = ops.PadReflect
	case mode == mirrorSymmetric:
		settings.Mode = ops.PadSymmetric
	default:
		return fmt.Errorf("its mode %d must be REFLECT or SYMMETRIC", mode)
	}
	n.inPlace(shape)
	if len(shape) == 4 {
		g := identity(x.Shape)
		g.Batch, g.Filters, g.Out = shape[0], shape[3], plane(shape)
		g.Before, g.After = ops.HW{amounts[2], amounts[4]}, ops.HW{amounts[3], amounts[5]}
		n.place(field.Window, g)
	}
	constant := n.input(2)
	n.needSameCodes(x)
	n.needData(constant)
	n.build = func() (ops.Operator, error) {
		op := settings
		value, err := constant.decode(n.limits)
		if value != nil {
			op.Value = value.Float(0)
		}
		return &op, err
	}
	return nil
}

func resize(n *node, x *tensor) error {
	size, _ := n.input(1).ints(2)
	if len(size) != 2 {
		return errors.New("its size must be two stored integers")
	}
	g, alignSlot := identity(x.Shape), nearestAlignCorners
	g.Out = ops.HW(size)
	if n.op == "RESIZE_BILINEAR" {
		g.Window, alignSlot = ops.HW{2, 2}, bilinearAlignCorners
	}
	n.place(field.Resize, g)
	n.step.AlignCorners, n.step.HalfPixel = n.options.bool(alignSlot), n.options.bool(alignSlot+1)
	return nil
}

// shuffleBlocks trades channels for square blocks of cells, or the reverse.
func shuffleBlocks(n *node, x *tensor) error {
	g, side := identity(x.Shape), n.options.int32(blockSize)
	g.Window, g.Stride, g.Groups = ops.HW{side, side}, ops.HW{side, side}, 1
	if side < 1 {
		return fmt.Errorf("its block size %d must be positive", side)
	}
	if n.op == "DEPTH_TO_SPACE" {
		if g.Channels%(side*side) != 0 {
			return fmt.Errorf("its %d channels do not fill blocks of %v", g.Channels, g.Window)
		}
		g.Filters, g.Out = g.Channels/(side*side), ops.HW{g.In[0] * side, g.In[1] * side}
		n.place(field.Transposed, g)
		return nil
	}
	if g.In[0]%side != 0 || g.In[1]%side != 0 {
		return fmt.Errorf("blocks of %v do not tile its input %v", g.Window, g.In)
	}
	g.Filters, g.Out = g.Channels*side*side, ops.HW{g.In[0] / side, g.In[1] / side}
	n.place(field.Window, g)
	return nil
}
