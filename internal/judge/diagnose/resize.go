package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// resizedAxes returns the axes that a resize changes, counted from 0.
func resizedAxes(op ops.Resize, rank int) []int {
	return dims.OrLast(op.Axes, max(len(op.Size), len(op.Scale)), rank)
}

// resizeRules lists the settings that can give different outputs on v's shapes.
func (v *variant) resizeRules() []ops.Resize {
	own, in, out := *v.Op.(*ops.Resize), v.Inputs[0].Spec().Shape, v.output().Shape
	var sizes []int
	shrinks, single, inexact := false, false, false
	for i, axis := range resizedAxes(own, len(in)) {
		sizes = append(sizes, out[axis])
		shrinks, single = shrinks || out[axis] < in[axis], single || out[axis] == 1 && in[axis] > 1
		inexact = inexact || len(own.Scale) > 0 && float32(in[axis])*own.Scale[i] != float32(out[axis])
	}
	rules := []ops.Resize{own}
	// branch adds, for each rule so far to which a setting applies, the setting's other values.
	branch := func(count int, set func(op *ops.Resize, i int) (applies bool)) {
		for _, rule := range slices.Clone(rules) {
			for i := range count {
				next := rule
				if set(&next, i) && len(resizeDifferences(next, rule)) > 0 {
					rules = append(rules, next)
				}
			}
		}
	}
	branch(int(ops.InterpolationCubic)+1, func(op *ops.Resize, i int) bool {
		op.Interpolation = ops.Interpolation(i)
		return true
	})
	branch(int(ops.CoordinatesHalfPixelUnshifted)+1, func(op *ops.Resize, i int) bool {
		op.Coordinates = ops.Coordinates(i)
		return (single || op.Coordinates != ops.CoordinatesPyTorchHalfPixel) &&
			(inexact || op.Coordinates != ops.CoordinatesHalfPixelSymmetric)
	})
	branch(int(ops.NearestCeil)+1, func(op *ops.Resize, i int) bool {
		op.Nearest = ops.NearestRule(i)
		return op.Interpolation == ops.InterpolationNearest
	})
	branch(3, func(op *ops.Resize, i int) bool {
		op.CubicA = []float32{-0.75, -0.5, -1}[i]
		return op.Interpolation == ops.InterpolationCubic
	})
	branch(1, func(op *ops.Resize, _ int) bool {
		op.Antialias = !op.Antialias
		return shrinks && op.Interpolation != ops.InterpolationNearest
	})
	branch(1, func(op *ops.Resize, _ int) bool {
		op.ExcludeOutside = !op.ExcludeOutside
		return op.Interpolation == ops.InterpolationCubic || op.Interpolation == ops.InterpolationLinear && op.Antialias
	})
	branch(1, func(op *ops.Resize, _ int) bool {
		op.Scale, op.Size = nil, sizes
		return inexact
	})
	slices.SortStableFunc(rules, func(a, b ops.Resize) int {
		return len(resizeDifferences(a, own)) - len(resizeDifferences(b, own))
	})
	return rules
}

// resizeSettings names what decides a resize's output, but for the size. A setting that is idle is empty.
func resizeSettings(op ops.Resize) [7][2]string {
	when := func(applies bool, value any) string {
		if !applies {
			return ""
		}
		return fmt.Sprint(value)
	}
	nearest, scale := op.Interpolation == ops.InterpolationNearest, "the given one"
	if len(op.Scale) == 0 {
		scale = "that of the sizes"
	}
	return [...][2]string{
		{"the interpolation", op.Interpolation.String()},
		{"the coordinate rule", op.Coordinates.String()},
		{"the rounding to the nearest cell", when(nearest, op.Nearest)},
		{"the cubic's coefficient", when(op.Interpolation == ops.InterpolationCubic, cmp.Or(op.CubicA, -0.75))},
		{"antialias", when(!nearest, op.Antialias)},
		{"exclude_outside", when(!nearest, op.ExcludeOutside)},
		{"the scale", scale},
	}
}

func resizeDifferences(op, own ops.Resize) (parts []string) {
	mine := resizeSettings(own)
	for i, setting := range resizeSettings(op) {
		switch name, value := setting[0], setting[1]; {
		case value == "" || value == cmp.Or(mine[i][1], "false"):
		case mine[i][1] == "":
			parts = append(parts, name+" is "+value)
		default:
			parts = append(parts, name+" is "+value+", not "+mine[i][1])
		}
	}
	return parts
}

// resizing offers v with another resize. Codes get each arithmetic that takes it.
func (v *variant) resizing(op ops.Resize, offer func(*variant)) {
	q := v.output().Quantization
	if len(q.Scale) == 0 || op.Interpolation == ops.InterpolationNearest && op.OutputScale == 0 {
		offer(v.withOp(&op))
		return
	}
	op.OutputScale, op.OutputZeroPoint = q.ScaleOf(0), q.ZeroPointOf(0)
	if next := v.withOp(new(op)); next != nil {
		offer(next)
		if v.Op.(*ops.Resize).OutputScale != 0 {
			return
		}
	}
	op.Rounding = ops.RoundFloat
	offer(v.withOp(&op))
}

func coordinates(v *variant, add variants) {
	own, fix := *v.Op.(*ops.Resize), v.resizeFix()
	for _, op := range v.resizeRules()[1:] {
		v.resizing(op, func(next *variant) { add(next, strings.Join(resizeDifferences(op, own), "; "), fix) })
	}
	if len(own.Scale) > 0 {
		add(v.withScaleInverted(own), "positions are multiplied by the scale, where they should be divided by it", fix)
	}
}

// withScaleInverted returns an enlargement that samples as the opposite reduction does. The input's
// last cells are repeated as far as the samples reach.
func (v *variant) withScaleInverted(op ops.Resize) *variant {
	in, out := v.Inputs[0].Spec().Shape, v.output().Shape
	pad, scales := ops.Pad{Padding: make([][2]int, len(in)), Mode: ops.PadEdge}, op.Scale
	op.Scale, op.Size = nil, nil
	for i, axis := range resizedAxes(*v.Op.(*ops.Resize), len(in)) {
		pad.Padding[axis][1] = max(int(math.Round(float64(out[axis])*float64(scales[i])))-in[axis], 0)
		op.Scale, op.Size = append(op.Scale, 1/scales[i]), append(op.Size, out[axis])
	}
	x := paddedInput(v.Inputs[0], pad)
	if x == nil {
		return nil
	}
	return v.withOp(&op, x)
}

// solveSize tries the size that got has, by every rule.
func solveSize(s *search, add variants) {
	v, given := s.origin, s.got.Spec().Shape
	own, want := *v.Op.(*ops.Resize), v.output().Shape
	if len(given) != len(want) || slices.Equal(given, want) {
		return
	}
	sized, ownSize := own, []int(nil)
	sized.Scale, sized.Size = nil, nil
	for _, axis := range resizedAxes(own, len(want)) {
		sized.Size, ownSize = append(sized.Size, given[axis]), append(ownSize, want[axis])
	}
	base := v.withOp(&sized)
	if base == nil {
		return
	}
	text := fmt.Sprintf("the size is %s, not %s", words.List(sized.Size), words.List(ownSize))
	for _, op := range base.resizeRules() {
		v.resizing(op, func(next *variant) {
			add(next, strings.Join(append([]string{text}, resizeDifferences(op, sized)...), "; "),
				"give the size as "+words.List(ownSize)+", the height before the width, and "+v.resizeFix())
		})
	}
}

func (v *variant) resizeFix() string {
	op := *v.Op.(*ops.Resize)
	rule := op.Coordinates
	if rule == ops.CoordinatesPyTorchHalfPixel {
		rule = ops.CoordinatesHalfPixel
	}
	what := fmt.Sprintf("resize by the interpolation %v and the coordinate rule %v", op.Interpolation, op.Coordinates)
	method := [...]string{"nearest", "bilinear", "bicubic"}[op.Interpolation]
	in := how{ONNX: fmt.Sprintf(`set mode="%v" and coordinate_transformation_mode="%v"`, op.Interpolation, op.Coordinates)}
	legacy := fmt.Sprintf("tf.compat.v1.image.resize(x, size, %q, align_corners=%s)",
		method, python(rule == ops.CoordinatesAlignCorners))
	if op.Interpolation == ops.InterpolationNearest {
		what += ", rounding positions by " + op.Nearest.String()
		in[ONNX] += fmt.Sprintf(", with nearest_mode=%q",
			[...]string{"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}[op.Nearest])
		switch {
		case rule == ops.CoordinatesAsymmetric && op.Nearest == ops.NearestFloor:
			in[PyTorch], in[Keras] = `F.interpolate(x, size, mode="nearest")`, legacy
		case rule == ops.CoordinatesHalfPixelUnshifted && op.Nearest == ops.NearestFloor,
			rule == ops.CoordinatesHalfPixel && op.Nearest == ops.NearestHalfUp:
			in[PyTorch], in[Keras] = `F.interpolate(x, size, mode="nearest-exact")`, `tf.image.resize(x, size, "nearest")`
		}
		return v.advise(what, in)
	}
	linear, antialias := op.Interpolation == ops.InterpolationLinear, ", antialias="+python(op.Antialias)
	slope := cmp.Or(op.CubicA, -0.75)
	if !linear {
		what += fmt.Sprintf(", with the coefficient %g", slope)
	}
	// PyTorch's cubic has −0.75, or with antialias −0.5 as TensorFlow's does.
	if rule <= ops.CoordinatesAlignCorners && (linear || (slope == -0.5) == op.Antialias) {
		in[PyTorch] = fmt.Sprintf("F.interpolate(x, size, mode=%q, align_corners=%s%s)",
			method, python(rule == ops.CoordinatesAlignCorners), antialias)
	}
	if rule == ops.CoordinatesHalfPixel && (linear || slope == -0.5) {
		in[Keras] = fmt.Sprintf("tf.image.resize(x, size, %q%s)", method, antialias)
	} else if rule != ops.CoordinatesHalfPixel && rule <= ops.CoordinatesAsymmetric &&
		!op.Antialias && (linear || slope == -0.75) {
		in[Keras] = legacy
	}
	if linear && rule <= ops.CoordinatesAsymmetric {
		in[TFLite] = fmt.Sprintf("set align_corners=%t and half_pixel_centers=%t",
			rule == ops.CoordinatesAlignCorners, rule == ops.CoordinatesHalfPixel)
	}
	return v.advise(what, in)
}

func python(b bool) string {
	if b {
		return "True"
	}
	return "False"
}
