package depthwise_test

import (
	"math"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
)

// shrinkCaches makes small layers divide and prefetch as large ones do, until the test ends.
func shrinkCaches(t *testing.T) {
	actual := kernel.Caches
	t.Cleanup(func() { kernel.Caches = actual })
	kernel.Caches.L1, kernel.Caches.L2, kernel.Caches.Last = 1<<10, 2<<10, 4<<10
}

func TestRandomLayersOfManyChannels(t *testing.T) {
	r, pick := dice(3)
	for i := range 400 {
		if i == 300 {
			shrinkCaches(t)
		}
		run, stride := slides[i%len(slides)][0], slides[i%len(slides)][1]
		l := layer{
			dtype: []ops.DType{ops.Float32, ops.Int8, ops.Uint8}[r.IntN(3)], narrowWeights: r.IntN(2) == 0,
			batch: pick(1, 1, 1, 2), channels: pick(9, 16, 17, 24, 35), window: ops.HW{pick(run, run, 1, 2, 4, 15), run},
			size: ops.HW{1 + r.IntN(8*stride), pick(7, 8, 1+r.IntN(23), 1+r.IntN(23)) * stride},
			op: ops.DepthwiseConv2D{
				Layout: ops.NHWC, Stride: ops.HW{stride, stride}, Padding: ops.Padding{Auto: ops.SameUpper},
				Activation: ops.Activation(r.IntN(3)), Flip: r.IntN(2) == 0,
			},
		}
		if l.dtype != ops.Float32 {
			l.op.OutputScale, l.op.Rounding = []float32{0.05, 0.07, 0.0625, 2e-4}[r.IntN(4)], ops.Rounding(r.IntN(4))
		}
		if stride == 1 {
			l.op.Dilation = ops.HW{pick(1, 1, 2, 3), pick(1, 1, 2, 6)}
		}
		op, input := l.build(t)
		if r.IntN(2) == 0 {
			op.Padding = ops.Padding{Top: r.IntN(9), Bottom: r.IntN(9), Left: r.IntN(9), Right: r.IntN(9)}
		}
		if _, err := op.Output(input.Spec()); err != nil {
			op.Padding = ops.Padding{Auto: ops.SameLower}
		}
		kerneltest.Check(t, op, input)
	}
}

func TestSeveralBandsAndGroupsOfPatches(t *testing.T) {
	eachForm(func(l layer) {
		for _, size := range [][3]int{{16, 70, 9}, {1024, 4, 7}, {1000, 7, 3}} {
			l.channels, l.size = size[0], ops.HW{size[1], size[2]}
			l.check(t)
		}
	})
}

// The middle tap of ±1 turns the 256 codes into consecutive sums, on both sides of what a float32 holds.
// In half of the layers, the last filter's weight of 129 rules out int8 products.
func TestPatchesRoundEverySum(t *testing.T) {
	for _, c := range []struct {
		scales []float32
		bias   int64
	}{
		{[]float32{0, 0.5, 0.25, 0.375, 0.75, 1.0 / 64, 0.3, 0.999999}, 0},
		{[]float32{0.3, 0.999999, 0.7, 0.1, 0.01, 1.1, 100.3, 0.499999}, 1},
		{slices.Repeat([]float32{1e-4, 7e-5}, 4), 1e6 + 5e3},
		{slices.Repeat([]float32{1e-6, 0x1p-24}, 4), 3<<23 - 1},
		{slices.Repeat([]float32{0x1p-29, 0x3p-30}, 4), math.MaxInt32 / 4},
	} {
		for i, dtype := range []ops.DType{ops.Int8, ops.Uint8, ops.Int8, ops.Uint8} {
			l := layer{dtype: dtype, channels: 17, size: ops.HW{16, 16}, window: ops.HW{1, 3}}
			l.op = ops.DepthwiseConv2D{
				Layout: ops.NHWC, KernelLayout: ops.OIHW, Padding: ops.Padding{Auto: ops.SameUpper}, OutputScale: 1.0 / 32,
			}
			op, input := l.build(t)
			lowest, _ := dtype.Range()
			for at := range 256 * l.channels {
				input.SetInt(at, lowest+int64(at/l.channels))
			}
			weights := &ops.Tensor[int8]{Shape: op.Kernel.Spec().Shape}
			for f := range 16 {
				sign := 1 - f/8*2
				weights.Data = append(weights.Data, 0, int8(sign), 0)
				op.Bias.SetInt(f, int64(sign)*c.bias)
			}
			weights.Data = append(weights.Data, 0, 127, 0)
			weights.Quantization.Scale = slices.Concat(c.scales, c.scales, []float32{0.01})
			weights.Quantization.ZeroPoint = append(make([]int32, 16), int32(i/2*-2))
			op.Kernel = weights
			for op.Rounding = range ops.RoundFloat + 1 {
				kerneltest.Check(t, op, input)
			}
		}
	}
}
