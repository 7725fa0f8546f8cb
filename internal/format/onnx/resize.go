package onnx

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/ops"
)

var (
	interpolations = map[string]ops.Interpolation{
		"nearest": ops.InterpolationNearest, "linear": ops.InterpolationLinear, "bilinear": ops.InterpolationLinear,
		"cubic": ops.InterpolationCubic,
	}
	coordinates = map[string]ops.Coordinates{
		"half_pixel":           ops.CoordinatesHalfPixel,
		"align_corners":        ops.CoordinatesAlignCorners,
		"asymmetric":           ops.CoordinatesAsymmetric,
		"pytorch_half_pixel":   ops.CoordinatesPyTorchHalfPixel,
		"half_pixel_symmetric": ops.CoordinatesHalfPixelSymmetric,
		"tf_half_pixel_for_nn": ops.CoordinatesHalfPixelUnshifted,
	}
	nearestRules = map[string]ops.NearestRule{
		"round_prefer_floor": ops.NearestHalfDown, "round_prefer_ceil": ops.NearestHalfUp,
		"floor": ops.NearestFloor, "ceil": ops.NearestCeil,
	}
	// aspectPolicies choose one scale from those that the sizes ask for.
	aspectPolicies = map[string]func([]float64) float64{
		"stretch": nil, "not_larger": slices.Min[[]float64], "not_smaller": slices.Max[[]float64],
	}
)

// upsample is also Resize before operator set 11.
func upsample(c *call) value {
	op := &ops.Resize{Interpolation: choose(c, "mode", "nearest", interpolations), Coordinates: ops.CoordinatesAsymmetric}
	c.stretchAxes(op, c.axesOrAll(nil), nil, c.floats("scales", 1))
	if op.Interpolation == ops.InterpolationNearest && len(op.Scale) > 0 {
		// The standard is silent. ONNX Runtime rounds down on an axis that grows, and up on one that shrinks.
		switch {
		case slices.Min(op.Scale) > 1:
			op.Nearest = ops.NearestFloor
		case slices.Max(op.Scale) < 1:
			op.Nearest = ops.NearestCeil
		default:
			return c.fail("grows one axis and shrinks another, which is read only from operator set 11 on")
		}
	}
	return resampled(op, c.in[0])
}

func resize(c *call) value {
	if c.opset < 11 {
		return upsample(c)
	}
	c.ignore("extrapolation_value", "nearest_mode", "cubic_coeff_a", "exclude_outside", "antialias") // by the mode
	x, axes := c.in[0], c.axesOrAll(c.integers("axes"))
	op := &ops.Resize{
		Interpolation: choose(c, "mode", "nearest", interpolations),
		Coordinates:   choose(c, "coordinate_transformation_mode", "half_pixel", coordinates),
	}
	if op.Interpolation == ops.InterpolationNearest {
		op.Nearest = choose(c, "nearest_mode", "round_prefer_floor", nearestRules)
	} else {
		op.ExcludeOutside, op.Antialias = c.flag("exclude_outside"), c.flag("antialias")
	}
	if op.Interpolation == ops.InterpolationCubic {
		op.CubicA = float32(c.float("cubic_coeff_a", -0.75))
		if op.CubicA == 0 {
			return c.fail("has a cubic_coeff_a of 0, which is not read")
		}
	}
	sizes, scales := c.intsOf(c.optional(3)), c.floatsOf(c.optional(2))
	if len(sizes) > 0 {
		scales = nil
	}
	if common := choose(c, "keep_aspect_ratio_policy", "stretch", aspectPolicies); common != nil && len(sizes) > 0 {
		sizes, scales = keepAspect(x.Shape, axes, sizes, common)
	}
	c.stretchAxes(op, axes, sizes, scales)
	return resampled(op, x)
}

func keepAspect(shape ops.Shape, axes, asked []int, common func([]float64) float64) (sizes []int, scales []float64) {
	if len(asked) != len(axes) {
		return asked, nil
	}
	for i, axis := range axes {
		scales = append(scales, float64(asked[i])/float64(shape[axis]))
	}
	scale := common(scales)
	for i, axis := range axes {
		sizes, scales[i] = append(sizes, int(math.Round(scale*float64(shape[axis])))), scale
	}
	return sizes, scales
}

// stretchAxes gives op the axes that change, with their sizes, their scales or both.
func (c *call) stretchAxes(op *ops.Resize, axes, sizes []int, scales []float64) {
	if max(len(sizes), len(scales)) != len(axes) {
		c.fail("needs a scale or a size for each of %d axes", len(axes))
		return
	}
	for i, axis := range axes {
		if len(scales) > 0 && scales[i] == 1 || len(scales) == 0 && sizes[i] == c.in[0].Shape[axis] {
			continue
		}
		op.Axes = append(op.Axes, axis)
		if len(sizes) > 0 {
			op.Size = append(op.Size, sizes[i])
		}
		if len(scales) > 0 {
			op.Scale = append(op.Scale, float32(scales[i]))
		} else if op.Interpolation == ops.InterpolationNearest { // Ties fall as the division by this scale has them.
			op.Scale = append(op.Scale, float32(sizes[i])/float32(c.in[0].Shape[axis]))
		}
	}
}

func resampled(op *ops.Resize, x value) value {
	switch {
	case len(op.Axes) == 0:
		return x
	case op.Interpolation == ops.InterpolationLinear && !op.Antialias && !x.DType.IsFloat():
		// The standard names no rounding. ONNX Runtime, whose quantizer writes such nodes, truncates.
		return convert(apply(op, convert(x, ops.Float32)), x.DType)
	case op.Interpolation != ops.InterpolationNearest && rawmem.Is8Bit(x.DType): // Each code stands for itself.
		op.Requantization = ops.Requantization{OutputScale: 1, Rounding: ops.RoundFloat}
		return plain(apply(op, x.View(x.Shape, ops.Quantization{Scale: []float32{1}})))
	}
	return apply(op, x)
}
