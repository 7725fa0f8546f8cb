package fast_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
)

func TestMaskPropagateRandomWindows(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	pair := func(most int) ops.HW { return ops.HW{1 + r.IntN(most), 1 + r.IntN(most)} }
	for checked := 0; checked < 600; {
		op := &ops.MaskPropagate{
			Window: pair(5), Stride: pair(3), Dilation: pair(3), Padding: ops.Padding{Auto: ops.AutoPad(r.IntN(4))},
		}
		if op.Padding.Auto == ops.Explicit {
			op.Padding = ops.Padding{Top: r.IntN(9), Bottom: r.IntN(9), Left: r.IntN(9), Right: r.IntN(9)}
		}
		mask := kerneltest.Random(t, "mask", everyDType[r.IntN(len(everyDType))], 1+r.IntN(12), 1+r.IntN(35))
		if _, err := op.Output(mask.Spec()); err != nil {
			continue
		}
		for offset := range mask.Spec().Shape.Len() {
			if r.IntN(10) > 0 {
				mask.SetInt(offset, 0)
			}
		}
		kerneltest.Check(t, op, mask)
		checked++
	}
}

func TestMaskPropagateKnowsWhatIsZero(t *testing.T) {
	op, shape := &ops.MaskPropagate{Window: ops.HW{1, 1}}, ops.Shape{1, 5}
	kerneltest.Check(t, op, &ops.Tensor[float64]{
		Shape: shape, Data: []float64{math.NaN(), math.Copysign(0, -1), 5e-324, 0, math.Inf(-1)},
	})
	kerneltest.Check(t, op, &ops.Tensor[int64]{Shape: shape, Data: []int64{256, 1 << 32, math.MinInt64, 0, -1}})
}

func TestMaskPropagateAllocatesNothing(t *testing.T) {
	for _, dtype := range everyDType {
		requireLeanRun(t, &ops.MaskPropagate{Window: ops.HW{3, 3}}, kerneltest.Random(t, "mask", dtype, 20, 20))
	}
}

func BenchmarkMaskPropagate(b *testing.B) {
	op := &ops.MaskPropagate{Window: ops.HW{3, 3}, Padding: ops.Padding{Auto: ops.SameUpper}}
	benchmarkOnThreads(b, "3x3-224", op, kerneltest.Random(b, "mask", ops.Bool, 224, 224))
}
