package fast_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

func TestTransposedRowsByHand(t *testing.T) {
	row := func(data ...float32) ops.AnyTensor {
		return &ops.Tensor[float32]{Shape: ops.Shape{1, 1, 1, len(data)}, Data: data}
	}
	inf, same := float32(math.Inf(1)), func(rule ops.AutoPad) ops.Padding { return ops.Padding{Auto: rule} }
	for name, c := range map[string]struct {
		op   ops.ConvTranspose2D
		x    ops.AnyTensor
		want []float32
	}{
		"overlap": {
			ops.ConvTranspose2D{Kernel: row(1, 2, 3), Stride: ops.HW{1, 2}}, row(1, 10), []float32{1, 2, 13, 20, 30},
		},
		"infinity": {
			ops.ConvTranspose2D{Kernel: row(1, 2, 3), Stride: ops.HW{1, 2}}, row(inf, 10), []float32{inf, inf, inf, 20, 30},
		},
		"negative same_upper": {
			ops.ConvTranspose2D{Kernel: row(1), Stride: ops.HW{1, 2}, Padding: same(ops.SameUpper)}, row(1, 10),
			[]float32{0, 1, 0, 10},
		},
		"negative same_lower": {
			ops.ConvTranspose2D{
				Kernel: row(1), Stride: ops.HW{1, 2}, Padding: same(ops.SameLower), Bias: vectorOver([]float32{5}),
			},
			row(1, 10), []float32{6, 5, 15, 5},
		},
		"output padding uncovers a product": {
			ops.ConvTranspose2D{
				Kernel: row(1, 2, 3), Stride: ops.HW{1, 2}, Padding: ops.Padding{Left: 1, Right: 1}, OutputPadding: ops.HW{0, 1},
			},
			row(1, 10), []float32{2, 13, 20, 30},
		},
	} {
		kerneltest.Check(t, &c.op, c.x)
		if y, err := fast.Run(&c.op, fast.Options{}, c.x); err != nil || !slices.Equal(kernel.Data[float32](y), c.want) {
			t.Errorf("%s: %v, %v; want %v", name, y, err, c.want)
		}
	}
}

func TestTransposedExtremesStayLean(t *testing.T) {
	const huge = math.MaxInt32
	weights := func(shape ...int) ops.AnyTensor { return kerneltest.Random(t, "w", ops.Float32, shape...) }
	for _, c := range []struct {
		op    ops.ConvTranspose2D
		input ops.Shape
	}{
		{ops.ConvTranspose2D{Kernel: weights(8, 1, 32, 32), Stride: ops.HW{16, 16}}, ops.Shape{1, 8, 16, 16}},
		{ops.ConvTranspose2D{Kernel: weights(2, 1, 32, 32), Stride: ops.HW{16, 16}, Groups: 2}, ops.Shape{1, 2, 16, 16}},
		{ops.ConvTranspose2D{Kernel: weights(2, 3, 3, 3), Stride: ops.HW{huge, huge}}, ops.Shape{1, 2, 1, 1}},
		{ops.ConvTranspose2D{
			Kernel: weights(2, 3, 3, 3), Stride: ops.HW{1, huge}, Padding: ops.Padding{Left: huge - 2},
		}, ops.Shape{1, 2, 2, 2}},
		{ops.ConvTranspose2D{
			Kernel: weights(2, 3, 3, 2), Dilation: ops.HW{1, huge}, Padding: ops.Padding{Right: huge},
		}, ops.Shape{1, 2, 4, 4}},
	} {
		x := kerneltest.Random(t, "x", ops.Float32, c.input...)
		kerneltest.Check(t, &c.op, x)
		requireLeanRun(t, &c.op, x)
	}
}

func TestTransposedPhasesByWinograd(t *testing.T) {
	for window := 3; window <= 5; window++ {
		op := &ops.ConvTranspose2D{
			Kernel: kerneltest.Random(t, "w", ops.Float32, 32, 32, window, window), Stride: ops.HW{2, 2},
			Bias: kerneltest.Random(t, "b", ops.Float32, 32), Padding: ops.Padding{Top: 1, Left: 3, Right: 1},
		}
		needKernels(t, kerneltest.Check(t, op, kerneltest.Random(t, "x", ops.Float32, 1, 32, 7, 8)),
			"generic/winograd/F4x2-down", "generic/transposed/interleaved")

		op.Layout = ops.NHWC
		x := kerneltest.Random(t, "x", ops.Float32, 2, 7, 8, 32)
		needKernels(t, kerneltest.Check(t, op, x), "generic/winograd/F4x2-down", "generic/transposed/in-place")
		requireLeanRun(t, op, x)
		x.SetFloat(300, math.NaN())
		needKernels(t, kerneltest.Check(t, op, x), repeatedDirectly)
	}
}

func TestTransposedRefusals(t *testing.T) {
	x, w := kerneltest.Random(t, "x", ops.Float32, 1, 2, 3, 3), kerneltest.Random(t, "w", ops.Float32, 2, 1, 2, 2)
	for want, op := range map[string]*ops.ConvTranspose2D{
		"padding full":          {Kernel: w, Padding: ops.Padding{Auto: ops.Full}},
		"padding crops 4":       {Kernel: w, Padding: ops.Padding{Top: 4}},
		"output_padding 2":      {Kernel: w, Stride: ops.HW{2, 2}, OutputPadding: ops.HW{0, 2}},
		"groups 3":              {Kernel: w, Groups: 3},
		"layout nchw would fit": {Kernel: w, Layout: ops.NHWC},
	} {
		if _, err := fast.Run(op, fast.Options{}, x); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}
