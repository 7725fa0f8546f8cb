package rows_test

import (
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// recorded returns cases whose expected outputs are those of the libraries that their notes name.
func recorded(t *testing.T, file string) (cases []ops.Case) {
	for entry := range casefile.ReadFile("testdata/"+file, limit.Limits{}) {
		if entry.Err != nil {
			t.Fatal(entry.Err)
		}
		cases = append(cases, entry.Case)
	}
	return cases
}

func TestCodesAreTFLitesBitForBit(t *testing.T) {
	for _, c := range recorded(t, "tflite.jsonl") {
		if y, err := ref.Run(c.Op, c.Inputs...); err != nil || !compare.Identical(y, c.Expect) {
			t.Errorf("%s: ref gives %v, %v; want %v", c.Name, y, err, c.Expect)
		}
		for _, isa := range fast.ISAs() {
			if y, err := fast.Run(c.Op, fast.Options{ISA: isa}, c.Inputs...); err != nil || !compare.Identical(y, c.Expect) {
				t.Errorf("%s: %s gives %v, %v; want %v", c.Name, isa, y, err, c.Expect)
			}
		}
	}
}

func admits(t *testing.T, op ops.Operator, x, y ops.AnyTensor) bool {
	t.Helper()
	want, err := compare.Expect(t.Context(), op, x)
	if err != nil {
		t.Fatal(err)
	}
	return want.Compare(y, compare.Tolerance{}).OK()
}

func TestBoundsAdmitTheLibraries(t *testing.T) {
	for _, c := range recorded(t, "floats.jsonl") {
		if !admits(t, c.Op, c.Inputs[0], c.Expect) {
			t.Errorf("%s is out of bounds", c.Name)
		}
	}
}

func TestBoundsRefuseAnotherSetting(t *testing.T) {
	x := kerneltest.Random(t, "x", ops.Float32, 1, 2, 96, 96)
	layer := func(axis int, epsilon float32) ops.Operator {
		return &ops.Normalize{Kind: ops.NormLayer, Axis: axis, Epsilon: epsilon}
	}
	resize := func(i ops.Interpolation, c ops.Coordinates) ops.Operator {
		return &ops.Resize{Size: []int{97}, Interpolation: i, Coordinates: c}
	}
	for _, pair := range [][2]ops.Operator{
		{layer(3, 1e-5), layer(3, 1e-6)}, {layer(2, 1e-5), layer(2, 1e-3)}, {layer(1, 1e-5), layer(2, 1e-5)},
		{
			resize(ops.InterpolationLinear, ops.CoordinatesHalfPixel),
			resize(ops.InterpolationLinear, ops.CoordinatesAlignCorners),
		},
		{
			resize(ops.InterpolationNearest, ops.CoordinatesAsymmetric),
			resize(ops.InterpolationNearest, ops.CoordinatesHalfPixelUnshifted),
		},
		{&ops.Reduce{Axes: []int{2}}, &ops.Reduce{Axes: []int{3}}},
	} {
		y, err := fast.Run(pair[0], fast.Options{}, x)
		if err != nil || !admits(t, pair[0], x, y) || admits(t, pair[1], x, y) {
			t.Errorf("the output of %+v is not told from that of %+v: %v", pair[0], pair[1], err)
		}
	}
}

// Where runtimes differ, the value is ONNX Runtime's, and the bound reaches that of ONNX's reference and no further.
func TestBoundsReachWhereRuntimesDiffer(t *testing.T) {
	vector := func(data ...float32) ops.AnyTensor {
		return &ops.Tensor[float32]{Shape: ops.Shape{len(data)}, Data: data}
	}
	x := vector(1, 2, 3, 4)
	op := &ops.Resize{
		Scale: []float32{0.6}, Interpolation: ops.InterpolationLinear, Coordinates: ops.CoordinatesAlignCorners,
	}
	if y, err := ref.Run(op, x); err != nil || !slices.Equal(y.(*ops.Tensor[float32]).Data, []float32{1, 4}) {
		t.Errorf("got %v, %v", y, err)
	}
	if !admits(t, op, x, vector(1, 3.142857)) || admits(t, op, x, vector(1, 3.1)) || admits(t, op, x, vector(1.01, 4)) {
		t.Error("the bound does not end at the reference's value")
	}
}
