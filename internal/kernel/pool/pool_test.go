package pool_test

import (
	"math"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// window is a pooling of either kind, with the same padding on all sides.
type window struct {
	taps                      ops.HW
	stride, dilation, padding int
}

func square(taps, stride, padding int) window { return window{ops.HW{taps, taps}, stride, 1, padding} }

func (w window) operators(layout ops.Layout) []ops.Operator {
	stride, dilation := ops.HW{w.stride, w.stride}, ops.HW{w.dilation, w.dilation}
	padding := ops.Padding{Top: w.padding, Bottom: w.padding, Left: w.padding, Right: w.padding}
	return []ops.Operator{
		&ops.MaxPool2D{Window: w.taps, Stride: stride, Dilation: dilation, Padding: padding, Layout: layout},
		&ops.AvgPool2D{Window: w.taps, Stride: stride, Dilation: dilation, Padding: padding, Layout: layout},
	}
}

// check runs both kinds on a random image, in which it first plants some values, evenly spread.
// It returns the kernels that ran.
func check(t *testing.T, w window, layout ops.Layout, batch, channels, height, width int, planted ...float64) []string {
	t.Helper()
	shape := []int{batch, channels, height, width}
	if layout == ops.NHWC {
		shape = []int{batch, height, width, channels}
	}
	x := kerneltest.Random(t, "x", ops.Float32, shape...)
	for i, value := range planted {
		x.SetFloat(i*(ops.Shape(shape).Len()-1)/(len(planted)-1), value)
	}
	var ran []string
	for _, op := range w.operators(layout) {
		ran = append(ran, kerneltest.Check(t, op, x)...)
	}
	return ran
}

// TestEveryKernel is short enough for an emulator. On x86, a NaN takes a maximum to a second routine.
func TestEveryKernel(t *testing.T) {
	var ran []string
	for _, planted := range [][]float64{nil, {math.NaN(), math.Inf(-1), math.NaN()}} {
		for _, channels := range []int{7, 16, 29} {
			ran = append(ran, check(t, square(2, 1, 0), ops.NHWC, 1, channels, 3, 6, planted...)...)
		}
		for channels := 37; channels < 150; channels += 16 {
			ran = append(ran, check(t, square(2, 1, 0), ops.NHWC, 1, channels, 2, 3, planted...)...)
		}
		ran = append(ran, check(t, square(3, 2, 1), ops.NCHW, 1, 1, 9, 53, planted...)...)
		for _, width := range []int{9, 32, 171} {
			ran = append(ran, check(t, window{ops.HW{1, width}, 1, 1, 0}, ops.NCHW, 1, 3, 1, width, planted...)...)
		}
	}
	for i, channels := range []int{4, 28, 32, 64, 100, 128, 200, 260, 520, 7} {
		for _, dtype := range []ops.DType{ops.Int8, ops.Uint8} {
			x := kerneltest.Random(t, "x", dtype, 1, 3, 10/(1+i/5*2), channels)
			ran = append(ran, kerneltest.Check(t, square(3, 1+i%2, 1).operators(ops.NHWC)[0], x)...)
		}
	}
	// The 16-bit sums of a large window of the highest code must be carried before they overflow.
	highest := &ops.Tensor[uint8]{Shape: ops.Shape{1, 1100, 9}, Data: slices.Repeat([]uint8{255}, 1100*9)}
	highest.Quantization.Scale = []float32{1}
	mean := &ops.AvgPool{Window: []int{1100}, Layout: ops.NHWC, Requantization: ops.Requantization{OutputScale: 1}}
	ran = append(ran, kerneltest.Check(t, mean, highest)...)
	kerneltest.RequireReached(t, "pool/", ran)
}

func TestEveryTileOfAPixel(t *testing.T) {
	for channels := 1; channels <= 150; channels += 1 + channels/18*6 {
		check(t, square(3, 2, 1), ops.NHWC, 2, channels, 3, 13)
	}
}

func TestEveryLengthOfARow(t *testing.T) {
	windows := []window{square(2, 2, 0), square(3, 1, 1), square(3, 2, 1), {ops.HW{3, 5}, 3, 2, 4}}
	for width := 2; width <= 36; width++ {
		for _, w := range windows {
			check(t, w, ops.NCHW, 1, 2, 5, width)
		}
	}
	check(t, window{ops.HW{2, 40}, 1, 1, 1}, ops.NCHW, 1, 2, 3, 70)
}

func TestGlobalWindows(t *testing.T) {
	for width := 1; width <= 200; width += 1 + width/18*6 {
		check(t, window{ops.HW{1, width}, 1, 1, 0}, ops.NCHW, 1, 3, 1, width)
	}
	check(t, square(30, 1, 0), ops.NHWC, 2, 20, 30, 30)  // in chunks
	check(t, square(75, 1, 0), ops.NHWC, 1, 3, 75, 75)   // in groups of many pixels
	check(t, square(11, 1, 0), ops.NHWC, 1, 385, 11, 11) // in pieces
}

func TestValuesThatAreNotFinite(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	planted := slices.Repeat([]float64{nan, inf, -inf, -nan}, 5)
	for _, layout := range []ops.Layout{ops.NCHW, ops.NHWC} {
		for _, channels := range []int{3, 7, 29, 141} {
			for _, w := range []window{square(3, 2, 1), square(5, 1, 2), {ops.HW{4, 39}, 1, 1, 0}} {
				check(t, w, layout, 1, channels, 4, 39, planted...)
			}
		}
	}
}

// In float32, 41 · (1/41) is less than 1.
func TestTheAverageOfOnesIsOne(t *testing.T) {
	for _, isa := range fast.ISAs() {
		for layout, shape := range map[ops.Layout]ops.Shape{ops.NHWC: {1, 1, 41, 20}, ops.NCHW: {1, 20, 1, 41}} {
			x := &ops.Tensor[float32]{Shape: shape, Data: slices.Repeat([]float32{1}, shape.Len())}
			y, err := fast.Run(&ops.AvgPool2D{Window: ops.HW{1, 41}, Layout: layout}, fast.Options{ISA: isa}, x)
			if err != nil || !slices.Equal(kernel.Data[float32](y), x.Data[:20]) {
				t.Errorf("%s, %v: %v, %v", isa, layout, y, err)
			}
		}
	}
}
