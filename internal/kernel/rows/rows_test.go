package rows_test

import (
	"math"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
)

// codes returns random codes, and the requantization that keeps their meaning.
func codes(tb testing.TB, dtype ops.DType, shape ...int) (ops.AnyTensor, ops.Requantization) {
	x := kerneltest.Random(tb, "x", dtype, shape...)
	return x.Reshape(shape, ops.Quantization{Scale: []float32{0.5}, ZeroPoint: []int32{3}}),
		ops.Requantization{OutputScale: 0.5, OutputZeroPoint: 3}
}

// The widths lie around one vector and around four, of either size.
func TestEveryKernel(t *testing.T) {
	widths := []int{3, 8, 9, 16, 21, 32, 33, 64, 65, 150}
	if testing.Short() {
		widths = []int{3, 16, 21, 83}
	}
	var ran []string
	check := func(op ops.Operator, x ops.AnyTensor) { ran = append(ran, kerneltest.Check(t, op, x)...) }
	for _, n := range widths {
		x, perChannel := kerneltest.Random(t, "x", ops.Float32, 1, 3, n), kerneltest.Random(t, "scale", ops.Float32, n)
		check(&ops.Normalize{Kind: ops.NormLayer, Axis: -1, Scale: perChannel, Bias: perChannel, Epsilon: 0.1}, x)
		check(&ops.Normalize{Kind: ops.NormInstance, Layout: ops.NHWC, Scale: perChannel, Bias: perChannel}, x)
		check(&ops.Normalize{Kind: ops.NormInstance, Bias: kerneltest.Random(t, "bias", ops.Float32, 3), Epsilon: 0.1}, x)
		for layout, beta := range []float32{0.75, 0.75, 0.5} {
			check(&ops.Normalize{
				Kind: ops.NormLocalResponse, Layout: ops.Layout(layout % 2), Size: 4, Alpha: 2, Beta: beta, Epsilon: 1,
			}, x)
		}
		for _, interpolation := range []ops.Interpolation{ops.InterpolationLinear, ops.InterpolationCubic} {
			check(&ops.Resize{Axes: []int{1}, Size: []int{4}, Interpolation: interpolation}, x)
			check(&ops.Resize{Size: []int{2, n + 1}, Interpolation: interpolation}, x)
		}
		odd := x.Clone() // It has ties, NaNs and an infinity.
		nan := math.NaN()
		for offset, v := range map[int]float64{1: nan, n - 1: nan, n + 1: 9, 2*n - 1: 9, 2 * n: math.Inf(-1)} {
			odd.SetFloat(offset, v)
		}
		for axis := 1; axis <= 2; axis++ {
			check(&ops.Reduce{Mode: ops.ReduceMean, Axes: []int{axis}}, x)
			for _, mode := range []ops.ReduceMode{ops.ReduceMax, ops.ReduceMin, ops.ReduceArgMax, ops.ReduceArgMin} {
				check(&ops.Reduce{Mode: mode, Axes: []int{axis}}, odd)
			}
		}
		for axis, dtype := range []ops.DType{ops.Int8, ops.Uint8} {
			x, r := codes(t, dtype, 2, 2, n)
			check(&ops.Reduce{Mode: ops.ReduceMean, Axes: []int{axis + 1}, Requantization: r}, x)
			check(&ops.Reduce{Mode: ops.ReduceMax, Axes: []int{axis + 1}}, x)
			check(&ops.Reduce{Mode: ops.ReduceMin, Axes: []int{2 - axis}}, x)
			check(&ops.Reduce{Mode: ops.ReduceArgMax, Axes: []int{axis + 1}}, x)
			check(&ops.Reduce{Mode: ops.ReduceArgMin, Axes: []int{2 - axis}}, x)
			check(&ops.Resize{
				Axes: []int{0, 1}, Size: []int{3, 4}, Interpolation: ops.InterpolationLinear, Requantization: r,
			}, x)
		}
	}
	kerneltest.RequireReached(t, "rows/", ran)
}

// These are large enough for threads, chunks, pieces, joined rows and bands.
func TestWorkThatIsCut(t *testing.T) {
	if testing.Short() {
		t.Skip("large cases")
	}
	for _, shape := range []ops.Shape{{2, 50, 56, 12}, {1, 5, 13, 1030}} {
		x := kerneltest.Random(t, "x", ops.Float32, shape...)
		bytes, r := codes(t, ops.Int8, shape...)
		for _, mode := range []ops.ReduceMode{ops.ReduceMean, ops.ReduceMin, ops.ReduceL2, ops.ReduceArgMax} {
			kerneltest.Check(t, &ops.Reduce{Mode: mode, Axes: []int{1, 2}}, x)
		}
		kerneltest.Check(t, &ops.Reduce{Axes: []int{1, 3}}, x)
		kerneltest.Check(t, &ops.Reduce{Mode: ops.ReduceMean, Axes: []int{1, 2}, Requantization: r}, bytes)
		kerneltest.Check(t, &ops.Reduce{Mode: ops.ReduceMin, Axes: []int{1, 2}}, bytes)
		kerneltest.Check(t, &ops.Normalize{Kind: ops.NormGroup, Groups: 2, Layout: ops.NHWC}, x)
		kerneltest.Check(t, &ops.Normalize{Kind: ops.NormLayer, Axis: 2}, x)
		kerneltest.Check(t, &ops.Normalize{Kind: ops.NormLocalResponse, Size: 3, Alpha: 1, Beta: 0.75, Epsilon: 1}, x)
		for interpolation := range ops.InterpolationCubic {
			kerneltest.Check(t, &ops.Resize{Axes: []int{1, 2}, Scale: []float32{1.7, 0.6}, Interpolation: interpolation}, x)
		}
	}
}
