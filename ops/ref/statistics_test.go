package ref_test

import (
	"math"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func filled[T ops.Element](shape ops.Shape, data ...T) *ops.Tensor[T] {
	return &ops.Tensor[T]{Shape: shape, Data: data}
}

// requireValues holds the cells of op to values that are given to four decimals.
func requireValues(t *testing.T, op ops.Operator, x ops.AnyTensor, want ...float64) {
	t.Helper()
	y, err := ref.Run(op, x)
	if err != nil {
		t.Fatal(err)
	}
	if spec, _ := op.Output(x.Spec()); spec.String() != y.Spec().String() || spec.Shape.Len() != len(want) {
		t.Fatalf("%+v: ref gives %v and Output %v, for %d values", op, y.Spec(), spec, len(want))
	}
	for i, v := range want {
		if got := y.Float(i); got != v && !(math.Abs(got-v) < 1e-4) && !(math.IsNaN(got) && math.IsNaN(v)) {
			t.Fatalf("%+v: got %v, want %v", op, y, want)
		}
	}
}

func TestNormalizeByHand(t *testing.T) {
	x := filled[float32](ops.Shape{2, 2, 2}, 1, 3, 0, 8, 1, 3, 8, 0)
	pair := func(a, b float32) ops.AnyTensor { return filled(ops.Shape{2}, a, b) }
	given := &ops.Normalize{Mean: pair(1, 2), Variance: pair(3, 15), Epsilon: 1, Scale: pair(2, 4), Bias: pair(0, 1)}
	requireValues(t, given, x, 0, 2, -1, 7, 0, 2, 7, -1)
	requireValues(t, &ops.Normalize{}, x, -1, 1, -1, 1, -1, 1, 1, -1)
	requireValues(t, &ops.Normalize{Kind: ops.NormInstance, Layout: ops.NHWC}, x, 1, -1, -1, 1, -1, 1, 1, -1)
	// Each image has the mean 3 and the variance 9.5.
	for _, op := range []*ops.Normalize{{Kind: ops.NormGroup}, {Kind: ops.NormLayer, Axis: -2}} {
		op.Epsilon = 6.5
		requireValues(t, op, x, -0.5, 0, -0.75, 1.25, -0.5, 0, 1.25, -0.75)
	}
	// An even window reaches further up than down.
	requireValues(t, &ops.Normalize{Kind: ops.NormLocalResponse, Size: 2, Alpha: 2, Beta: 0.5},
		filled[float32](ops.Shape{1, 3}, 3, 4, 3), 0.6, 0.8, 1)
}

func TestReduceByHand(t *testing.T) {
	x, nan := filled[float32](ops.Shape{2, 1, 2}, 3, -4, -4, 3), math.NaN()
	for mode, want := range []float64{-2, -0.5, 3, -4, 144, 14, 50, 7.0711, 3.6941, 0, 1} {
		requireValues(t, &ops.Reduce{Mode: ops.ReduceMode(mode), Axes: []int{-1, 0}}, x, want)
	}
	requireValues(t, &ops.Reduce{Mode: ops.ReduceArgMax, Last: true}, x, 3)
	withNaN := filled(ops.Shape{4}, 1, nan, 5, nan)
	requireValues(t, &ops.Reduce{Mode: ops.ReduceMin}, withNaN, nan)
	requireValues(t, &ops.Reduce{Mode: ops.ReduceArgMin}, withNaN, 1)
	requireValues(t, &ops.Reduce{Mode: ops.ReduceArgMax, Last: true}, withNaN, 3)
	bytes := filled[int8](ops.Shape{2, 2}, 100, 101, -3, -4)
	requireValues(t, &ops.Reduce{Axes: []int{1}, KeepDims: true}, bytes, -55, -7)
	requireValues(t, &ops.Reduce{Mode: ops.ReduceMean, Axes: []int{1}}, bytes, 100, -3)
	requireValues(t, &ops.Reduce{Mode: ops.ReduceArgMax}, filled[int64](ops.Shape{2}, 1<<60, 1<<60+1), 1)
}

func TestResizeByHand(t *testing.T) {
	x := filled[float32](ops.Shape{2}, 0, 12)
	for coordinates, want := range [][]float64{
		{0, 3, 9, 12}, {0, 4, 8, 12}, {0, 6, 12, 12}, {0, 3, 9, 12}, {0, 3, 9, 12}, {3, 9, 12, 12},
	} {
		op := &ops.Resize{Size: []int{4}, Interpolation: ops.InterpolationLinear, Coordinates: ops.Coordinates(coordinates)}
		requireValues(t, op, x, want...)
	}
	for rule, want := range [][]float64{{0, 0, 12, 12}, {0, 12, 12, 12}, {0, 0, 12, 12}, {0, 12, 12, 12}} {
		op := &ops.Resize{Scale: []float32{2}, Coordinates: ops.CoordinatesAsymmetric, Nearest: ops.NearestRule(rule)}
		requireValues(t, op, x, want...)
	}
	cubic := &ops.Resize{Size: []int{4}, Interpolation: ops.InterpolationCubic}
	requireValues(t, cubic, x, -1.2656, 2.7188, 9.2812, 13.2656)
	shrink := &ops.Resize{Size: []int{2}, Interpolation: ops.InterpolationLinear, Antialias: true}
	requireValues(t, shrink, filled[float32](ops.Shape{4}, 56, 0, 0, 0), 28, 0)
	shrink.ExcludeOutside = true
	requireValues(t, shrink, filled[float32](ops.Shape{4}, 56, 0, 0, 0), 24, 0)
}

func TestStatisticsRefuseWhatMeansNothing(t *testing.T) {
	x, one := filled[float32](ops.Shape{1, 1}, 1), filled[float32](ops.Shape{1}, 1)
	codes := filled[int8](ops.Shape{1}, 1).Reshape(ops.Shape{1, 1}, ops.Quantization{Scale: []float32{1}})
	for _, c := range []struct {
		op   ops.Operator
		x    ops.AnyTensor
		want string
	}{
		{&ops.Normalize{Kind: ops.NormGroup, Groups: 2}, x, "groups 2 must be a positive divisor"},
		{&ops.Normalize{Kind: ops.NormLayer, Axis: 2}, x, "axis 2 must be from -2 to 1"},
		{&ops.Normalize{Mean: one}, x, "variance is missing"},
		{&ops.Normalize{Kind: ops.NormInstance, Mean: one, Variance: one}, x, "instance takes no mean"},
		{&ops.Normalize{Kind: ops.NormLocalResponse, Size: 1, Bias: one}, x, "takes no scale and no bias"},
		{&ops.Normalize{Scale: (*ops.Tensor[float32])(nil)}, x, "scale is missing"},
		{&ops.Normalize{Epsilon: -1}, x, "epsilon -1 must be finite and not negative"},
		{&ops.Reduce{Axes: []int{1, -1}}, x, "names axis 1 twice"},
		{&ops.Reduce{Mode: ops.ReduceL2, Requantization: ops.Requantization{OutputScale: 1}}, codes, "use rounding float"},
		{&ops.Resize{Scale: []float32{0.5}}, x, "leaves none of the 1 cells"},
		{&ops.Resize{Scale: []float32{2}, Size: []int{7}}, x, "but size says 7"},
		{&ops.Resize{Size: []int{1, 1, 1}}, x, "must be from -2 to 1"},
		{&ops.Resize{Size: []int{2}, Requantization: ops.Requantization{OutputScale: 2}}, codes, "cannot change"},
	} {
		if err := ops.Validate(c.op, c.x); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.op, err, c.want)
		}
	}
}
