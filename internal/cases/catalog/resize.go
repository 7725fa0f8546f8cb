package catalog

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "resize", Summary: "Sample on a finer or a coarser grid: the nearest cell, or a linear or cubic blend",
		Tensors: []string{"input"},
		Traits:  Differentiable,
		Causes:  "coordinates quantization pitch",
		Usage:   "--input 1x1x3x3 --size 6,6 --interpolation linear",
		Aims: []string{
			"dtype=float32 interpolation=linear,cubic axes=[0,1],[1,2] shape=3x4x12,5x3x21,3x4x2",
			"dtype=uint8,int8 interpolation=linear axes=[0,1] size=[5,7],[2,9] antialias=false " +
				"coordinates=half_pixel,align_corners,asymmetric rounding=double shape=3x4x12,5x3x21,4x4x3",
		},
		Layers: []string{
			"dtype=float32,int8 interpolation=linear axes=[1,2] size=[65,65] shape=1x9x9x21",
			"dtype=float32 interpolation=linear axes=[2,3] size=[64,64] shape=1x21x8x8",
			"dtype=float32,uint8 interpolation=nearest axes=[1,2] size=[40,40] shape=1x20x20x128",
		},
		recipe: simple[ops.Resize]{
			shape: ops.Shape{2, 3}, ranks: [2]int{1, 5}, dtypes: slices.Concat(floatTypes, floatTypes, movedTypes),
			codes: eightBitTypes, params: resizeParams, fit: fitResize,
		}.recipe,
		example:   []Setting{{"interpolation", "linear"}, {"size", "4,6"}},
		values:    map[string][]float64{"input": {0, 16, 48, 32, 16, 0}},
		dependent: "input_scale input_zero_point output_scale output_zero_point rounding",
		work:      resizeWork,
	})
}

var interpolationAliases = map[string]ops.Interpolation{
	"bilinear": ops.InterpolationLinear, "trilinear": ops.InterpolationLinear, "bicubic": ops.InterpolationCubic,
}

func resizeParams(op *ops.Resize, x ops.Spec) []param.Param {
	nearest, cubic := op.Interpolation == ops.InterpolationNearest, op.Interpolation == ops.InterpolationCubic
	slope, count := cmp.Or(op.CubicA, -0.75), cmp.Or(len(op.Axes), len(op.Size), len(op.Scale), 1)
	return append([]param.Param{
		param.Enum("interpolation", &op.Interpolation, param.Through(ops.InterpolationCubic), interpolationAliases,
			"which cells around a position make its value"),
		param.Axes("axes", &op.Axes, len(x.Shape), "those that change; unless given the last, one for each size or scale").
			EmptyMeans("last"),
		resizeSizeParam(op, x, count).IdleUnless(len(op.Size) > 0 || len(op.Scale) == 0),
		resizeScaleParam(op, count).IdleUnless(len(op.Scale) > 0 || len(op.Size) == 0),
		param.Enum("coordinates", &op.Coordinates, param.Through(ops.CoordinatesHalfPixelUnshifted), nil,
			"where in the input an output lies"),
		param.Enum("nearest", &op.Nearest, param.Through(ops.NearestCeil), nil, "how a position is rounded to a cell").
			IdleUnless(nearest),
		param.Float32("cubic_a", &slope, []float32{-0.75, -0.5}, "slope of the cubic at a distance of 1").
			Then(func() { op.CubicA = slope }).IdleUnless(cubic),
		param.Bool("antialias", &op.Antialias, 4, "widen the filter on an axis that shrinks").IdleUnless(!nearest),
		param.Bool("exclude_outside", &op.ExcludeOutside, 3, "give no weight to cells beyond an end").
			IdleUnless(cubic || !nearest && op.Antialias),
	}, requantizationParams(&op.Requantization, x)...)
}

// resizedLength returns the input's length for entry i of some.
func resizedLength(op *ops.Resize, x ops.Spec, i, count int) int {
	if i < len(op.Axes) {
		return lengthOf(op.Axes[i], x.Shape)
	}
	return lengthOf(i-count, x.Shape)
}

func resizeSizeParam(op *ops.Resize, x ops.Spec, count int) param.Param {
	p := param.List("size", &op.Size, count, 1, param.Range{Least: 1}, "new length of each of the axes")
	lengths := p.DrawnEach(func(r *rand.Rand, i int) int {
		n := resizedLength(op, x, i, count)
		return param.Pick(r, 2*n, 2*n-1, 1+r.IntN(n), 1+r.IntN(3*n))
	})
	simpler := p.Simpler
	p.Simpler = func() []string { return slices.DeleteFunc(simpler(), func(text string) bool { return text == "none" }) }
	p.Follows = true
	return p.Drawn(func(r *rand.Rand) string { return param.Pick(r, "none", lengths.Draw(r), lengths.Draw(r)) })
}

func resizeScaleParam(op *ops.Resize, count int) param.Param {
	const anyNumber = 8
	p := param.Scales("scale", &op.Scale, anyNumber, "factor for each of the axes, not with a size; 2,2 doubles an image")
	p.Get = func() string { return param.Bracketed(op.Scale) }
	p.JSON = func() any { return append([]float32{}, op.Scale...) }
	p.Simpler = func() []string {
		if slices.ContainsFunc(op.Scale, func(scale float32) bool { return scale != 2 }) {
			return []string{param.Bracketed(slices.Repeat([]float32{2}, len(op.Scale)))}
		}
		return nil
	}
	p.Follows = true
	return p.Then(func() {
		if len(op.Scale) == 1 {
			op.Scale = slices.Repeat(op.Scale, count)
		}
	}).Drawn(func(r *rand.Rand) string {
		scales := make([]float32, count)
		for i := range scales {
			scales[i] = param.Pick[float32](r, 2, 2, 1, 3, 1.5, 1.1, 2.3, 0.5, 0.6, 0.8)
		}
		return param.Bracketed(scales)
	})
}

// fitResize keeps a size or a scale for each axis, and doubles the lengths if there is none.
func fitResize(op *ops.Resize, x ops.Spec) {
	count := max(len(op.Size), len(op.Scale))
	if count == 0 || count > len(x.Shape) || len(op.Axes) > 0 && len(op.Axes) != count {
		count = cmp.Or(len(op.Axes), min(len(x.Shape), 2))
		op.Size, op.Scale = make([]int, count), nil
		for i := range op.Size {
			op.Size[i] = 2 * resizedLength(op, x, i, count)
		}
	}
	if op.Interpolation != ops.InterpolationNearest || op.OutputScale != 0 {
		fitRequantization(&op.Requantization, x)
		fitRounding(op, &op.Requantization, x)
	}
}

// resizeWork counts the taps of each output.
func resizeWork(c ops.Case) float64 {
	op, in, out := c.Op.(*ops.Resize), c.Inputs[0].Spec().Shape, Output(c).Shape
	work, count := float64(out.Len()), max(len(op.Size), len(op.Scale))
	for i := range count {
		axis := axisOf(i-count, in)
		if len(op.Axes) > 0 {
			axis = axisOf(op.Axes[i], in)
		}
		taps := [...]float64{1, 2, 4}[op.Interpolation]
		if op.Antialias && taps > 1 {
			taps *= max(float64(in[axis])/float64(out[axis]), 1)
		}
		work *= min(taps, float64(in[axis]))
	}
	return work
}
