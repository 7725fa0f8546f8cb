package fast_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// masked returns the layer with its input and a random mask.
func (l convLayer) masked(
	tb testing.TB, dtype ops.DType, density float64,
) (op *ops.MaskConv, input, mask ops.AnyTensor) {
	tb.Helper()
	dense, input := l.build(tb)
	geometry, err := dense.Geometry(input.Spec())
	if err != nil {
		tb.Fatal(err)
	}
	mask, err = fill.New(ops.Spec{DType: dtype, Shape: geometry.Out[:]}, fill.NewNoise(0, "mask").Mask(density))
	if err != nil {
		tb.Fatal(err)
	}
	return (*ops.MaskConv)(dense), input, mask
}

func checkMaskConv(t *testing.T, l convLayer, dtype ops.DType, density float64) []string {
	t.Helper()
	op, input, mask := l.masked(t, dtype, density)
	return kerneltest.Check(t, op, input, mask)
}

func TestMaskConvParameters(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	dtypes := []ops.DType{ops.Bool, ops.Uint8, ops.Int8, ops.Int16, ops.Int32, ops.Int64, ops.Float32, ops.Float64}
	for i := range 160 {
		checkMaskConv(t, randomConvLayer(r, ops.Float32, ops.Float32, ops.Float64), dtypes[i%len(dtypes)], float64(i%5)/4)
	}
}

func TestMaskConvBlocks(t *testing.T) {
	for _, layout := range convLayouts {
		for _, density := range []float64{0.002, 0.1, 0.98} {
			for _, window := range []ops.HW{{1, 1}, {2, 2}} {
				l := convLayer{
					Conv2D: ops.Conv2D{Layout: layout, Padding: convSame},
					dtype:  ops.Float32, batch: 2, channels: 3, filters: 19, size: ops.HW{7, 130}, window: window,
				}
				checkMaskConv(t, l, ops.Uint8, density)
			}
		}
	}
}

// A plan may be given another mask on each run. Dead outputs are +0 even over a NaN.
func TestMaskConvDeadOutputs(t *testing.T) {
	for _, layout := range convLayouts {
		l := convLayer{Conv2D: ops.Conv2D{Layout: layout}, dtype: ops.Float32, channels: 2, filters: 17, size: ops.HW{5, 9}}
		op, input, mask := l.masked(t, ops.Bool, 1)
		for i := range kernel.Data[float32](input) {
			input.SetFloat(i, math.NaN())
		}
		plan, output := planAndOutput(t, op, fast.Options{Threads: 1}, input, mask)
		for live := 45; live >= 0; live -= 9 {
			clear(kernel.Data[bool](mask)[live:])
			if err := plan.Run(output, input, mask); err != nil {
				t.Fatal(err)
			}
			zeros := 0
			for _, y := range kernel.Data[float32](output) {
				if math.Float32bits(y) == 0 {
					zeros++
				}
			}
			if want := (45 - live) * l.filters; zeros != want {
				t.Errorf("%v with %d live: %d outputs are +0, want %d", layout, live, zeros, want)
			}
		}
	}
}

func TestMaskConvMemory(t *testing.T) {
	for _, layout := range convLayouts {
		op, input, mask := convLayer{
			Conv2D: ops.Conv2D{Layout: layout, Padding: convSame},
			dtype:  ops.Float32, channels: 8, filters: 20, size: ops.HW{30, 30}, window: ops.HW{3, 3},
		}.masked(t, ops.Int32, 0.3)
		checkConvMemory(t, op, input, mask)
	}
}
