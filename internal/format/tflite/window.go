package tflite

import (
	"cmp"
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

func imageOutcome(kind field.Kind, g ops.Geometry) outcome {
	return single(ops.Shape{g.Batch, g.Out[0], g.Out[1], g.Filters}, field.Step{Kind: kind, Geometry: g})
}

// slide resolves a window with the stride and the padding of the options.
func slide(shape ops.Shape, taps, dilation ops.HW, options table) (g ops.Geometry, padding ops.Padding, err error) {
	stride := options.pair(windowStride, 0)
	switch code := options.int8(windowPadding); code {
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

func pool(n *node) (outcome, error) {
	x, err := n.image(0)
	if err != nil {
		return outcome{}, err
	}
	options := n.options(poolOptions)
	g, padding, err := slide(x.Shape, options.pair(poolWindow, 0), ops.HW{1, 1}, options)
	if err != nil {
		return outcome{}, err
	}
	o := imageOutcome(field.Window, g)
	o.operands = []*tensor{x}
	switch n.op {
	case "MAX_POOL_2D":
		o.build = fixedBuild(&ops.MaxPool2D{Window: g.Window, Stride: g.Stride, Padding: padding, Layout: ops.NHWC})
		o.noCase = n.needSameCodes(x)
	case "AVERAGE_POOL_2D":
		o.build = fixedBuild(&ops.AvgPool2D{Window: g.Window, Stride: g.Stride, Padding: padding, Layout: ops.NHWC})
		o.noCase = n.needFloat(x)
	}
	o.noCase = cmp.Or(o.noCase, needUnfused(options.int8(poolActivation)))
	return o, nil
}

// mean over rows and columns is an average pool of the whole image.
func mean(n *node) (outcome, error) {
	x, err := n.image(0)
	if err != nil {
		return outcome{}, err
	}
	axes, _ := n.input(1).ints(maxRank)
	for i, axis := range axes {
		axes[i] = fromEnd(axis, 4)
	}
	slices.Sort(axes)
	if !slices.Equal(axes, []int{1, 2}) {
		return outcome{}, fmt.Errorf("it averages the axes %v, not the rows and columns", axes)
	}
	if !n.options(reducerOptions).bool(reducerKeepDims) {
		return flat(ops.Shape{x.Shape[0], x.Shape[3]}), nil
	}
	g := identity(x.Shape)
	g.Window, g.Out = g.In, ops.HW{1, 1}
	o := imageOutcome(field.Window, g)
	o.build = fixedBuild(&ops.AvgPool2D{Window: g.Window, Layout: ops.NHWC})
	o.operands, o.noCase = []*tensor{x}, n.needFloat(x)
	return o, nil
}

func pad(n *node) (outcome, error) {
	x, err := n.sole(0)
	if err != nil {
		return outcome{}, err
	}
	amounts, ok := n.input(1).ints(2 * maxRank)
	if !ok || len(amounts) != 2*len(x.Shape) || slices.Min(amounts) < 0 {
		return outcome{}, fmt.Errorf("its pads %v must be two for each axis of %v, and not negative", amounts, x.Shape)
	}
	settings, shape := ops.Pad{}, slices.Clone(x.Shape)
	for axis := range shape {
		settings.Padding = append(settings.Padding, [2]int(amounts[2*axis:]))
		shape[axis] += amounts[2*axis] + amounts[2*axis+1]
	}
	switch mode := n.options(mirrorOptions).int8(mirrorMode); {
	case n.op != "MIRROR_PAD":
		settings.Value = float64(x.Quantization.ZeroPointOf(0))
	case mode == mirrorReflect:
		settings.Mode = ops.PadReflect
	case mode == mirrorSymmetric:
		settings.Mode = ops.PadSymmetric
	default:
		return outcome{}, fmt.Errorf("its mode %d must be REFLECT or SYMMETRIC", mode)
	}
	o := flat(shape)
	if len(shape) == 4 {
		g := identity(x.Shape)
		g.Batch, g.Filters, g.Out = shape[0], shape[3], plane(shape)
		g.Before, g.After = ops.HW{amounts[2], amounts[4]}, ops.HW{amounts[3], amounts[5]}
		o = imageOutcome(field.Window, g)
	}
	constant := n.input(2)
	o.operands, o.noCase = []*tensor{x}, cmp.Or(n.needSameCodes(x), needData(constant))
	o.build = func() (ops.Operator, error) {
		op := settings
		value, err := constant.decode(n.limits)
		if value != nil {
			op.Value = value.Float(0)
		}
		return &op, err
	}
	return o, nil
}

// resize is the rule of a resize that reads taps cells on each axis.
func resize(optionsType, alignSlot, taps int) rule {
	return func(n *node) (outcome, error) {
		x, err := n.image(0)
		if err != nil {
			return outcome{}, err
		}
		size, _ := n.input(1).ints(2)
		if len(size) != 2 {
			return outcome{}, errors.New("its size must be two stored integers")
		}
		g, options := identity(x.Shape), n.options(optionsType)
		g.Out, g.Window = ops.HW(size), ops.HW{taps, taps}
		o := imageOutcome(field.Resize, g)
		o.step.AlignCorners, o.step.HalfPixel = options.bool(alignSlot), options.bool(alignSlot+1)
		return o, nil
	}
}

// blocks returns the geometry of square blocks that do not overlap, and their side.
func (n *node) blocks(optionsType int) (g ops.Geometry, side int, err error) {
	x, err := n.image(0)
	if err != nil {
		return g, 0, err
	}
	side = n.options(optionsType).int32(blockSize)
	if side < 1 {
		return g, 0, fmt.Errorf("its block size %d must be positive", side)
	}
	g = identity(x.Shape)
	g.Window, g.Stride, g.Groups = ops.HW{side, side}, ops.HW{side, side}, 1
	return g, side, nil
}

func depthToSpace(n *node) (outcome, error) {
	g, side, err := n.blocks(depthToSpaceOptions)
	if err != nil {
		return outcome{}, err
	}
	if g.Channels%(side*side) != 0 {
		return outcome{}, fmt.Errorf("its %d channels do not fill blocks of %v", g.Channels, g.Window)
	}
	g.Filters, g.Out = g.Channels/(side*side), ops.HW{g.In[0] * side, g.In[1] * side}
	return imageOutcome(field.Transposed, g), nil
}

func spaceToDepth(n *node) (outcome, error) {
	g, side, err := n.blocks(spaceToDepthOptions)
	if err != nil {
		return outcome{}, err
	}
	if g.In[0]%side != 0 || g.In[1]%side != 0 {
		return outcome{}, fmt.Errorf("blocks of %v do not tile its input %v", g.Window, g.In)
	}
	g.Filters, g.Out = g.Channels*side*side, ops.HW{g.In[0] / side, g.In[1] / side}
	return imageOutcome(field.Window, g), nil
}
