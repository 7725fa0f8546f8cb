package depthwise_test

import (
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
)

// kinds has a layer for each way of summing.
var kinds = []layer{
	{dtype: ops.Float32},
	{dtype: ops.Int8, narrowWeights: true}, {dtype: ops.Uint8, narrowWeights: true},
	{dtype: ops.Int8}, {dtype: ops.Uint8},
}

// outputs has an operator for each form of requantization: with and without a left shift, in floats, and split.
var outputs = []ops.DepthwiseConv2D{
	{OutputScale: 0.05, Rounding: ops.RoundDoubleUp},
	{OutputScale: 2e-4, Rounding: ops.RoundDoubleUp},
	{OutputScale: 0.05, Rounding: ops.RoundFloat},
	{OutputScale: 0.07, Rounding: ops.RoundDouble},
}

// TestEveryKernel is small enough for an emulator.
func TestEveryKernel(t *testing.T) {
	var ran []string
	check := func(l layer, s ops.HW, layout ops.Layout, channels, rows, columns int) {
		l.op.Layout, l.op.Stride, l.op.Padding.Auto = layout, ops.HW{s[1], s[1]}, ops.SameUpper
		l.window, l.channels, l.size = ops.HW{max(l.window[0], 3), s[0]}, channels, ops.HW{rows * s[1], columns * s[1]}
		ran = append(ran, l.check(t)...)
	}
	for i, s := range slides {
		if i == len(slides)/2 {
			shrinkCaches(t)
		}
		for j, l := range kinds {
			// Each width of patch meets a whole strip, and a ragged one is narrower than them all.
			for k, columns := range []int{7, 8, 3} {
				if l.dtype != ops.Float32 {
					if testing.Short() && (j+k)%2 == 1 {
						continue // Signed and unsigned codes take turns.
					}
					l.op = outputs[(i+j+k)%len(outputs)]
				}
				l.op.Activation = ops.Activation((i + k) % 3)
				check(l, s, ops.NHWC, 16+k%2, 3-k/2*2, columns)
			}
		}
		for _, size := range []ops.HW{{7, 9}, {4, 19}} {
			check(layer{dtype: ops.Float32, window: ops.HW{s[0]}}, s, ops.NCHW, 1, size[0], size[1])
		}
		check(layer{dtype: ops.Int8, op: outputs[i%len(outputs)]}, s, ops.NCHW, 2, 1, 9)
		check(layer{dtype: ops.Float32, multiplier: 2}, s, ops.NHWC, 4, 1, 9)
	}
	check(layer{dtype: ops.Float32, op: ops.DepthwiseConv2D{Dilation: ops.HW{2, 2}}}, slides[0], ops.NHWC, 16, 3, 14)
	// No routine is unrolled for four taps.
	single := ops.HW{4, 1}
	for _, layout := range layouts {
		check(layer{dtype: ops.Float32}, single, layout, 9, 3, 9)
		check(layer{dtype: ops.Int8}, single, layout, 9, 1, 9)
		check(layer{dtype: ops.Int8, op: ops.DepthwiseConv2D{OutputScale: 1e-8, Rounding: ops.RoundSingle}},
			single, layout, 9, 1, 9)
	}
	kerneltest.RequireReached(t, "depthwise/", ran)
}
