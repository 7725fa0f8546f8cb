package fast_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func TestWindowsOfAnyAxesMatchRef(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"conv", "conv_transpose", "max_pool", "avg_pool"} {
		o, _ := catalog.Lookup(name)
		g, _ := generate.New(o, "size=1..5", "channels=1..9", "filters=1..9")
		for range 25 {
			c, _ := g.Case(r)
			if _, err := ref.Run(c.Op, c.Inputs...); err == nil { // Some draws overflow int32 on purpose.
				kerneltest.Check(t, c.Op, c.Inputs...)
			}
		}
	}
}

// Seven slices of which a batch holds a few leave a shorter last batch.
func TestAVolumeIsWovenInBoundedBatches(t *testing.T) {
	const taps, depth = 3, 7
	columns := 2 * kernel.Caches.L2 / (3 * taps * 4)
	x := kerneltest.Random(t, "x", ops.Float32, 1, depth, 1, columns, 1)
	op := &ops.Conv{
		Kernel: kerneltest.Random(t, "w", ops.Float32, taps, 1, 1, 1, 2), Layout: ops.NHWC,
		Stride: []int{1, 1, 500}, AutoPad: ops.SameUpper,
	}
	kerneltest.Check(t, op, x)
	plan, _ := planAndOutput(t, op, fast.Options{Threads: 1}, x)
	if whole := depth * taps * columns * 4; plan.Workspace() > whole*2/3 {
		t.Errorf("%d bytes of scratch memory, where all slices take %d", plan.Workspace(), whole)
	}
}

// Each window has one sum, and together they have every remainder on either side of zero.
func TestAveragesOfCodesRoundTiesAwayFromZero(t *testing.T) {
	for _, taps := range []int{2, 6, 49, 1022, 1024, 1026} {
		for _, level := range []int{-128, -1, 0, 126} {
			var sums []int
			x := &ops.Tensor[int8]{Quantization: ops.Quantization{Scale: []float32{0.1}, ZeroPoint: []int32{5}}}
			for ones := taps/2 - 1; ones <= taps/2+1; ones++ {
				x.Data = slices.Concat(x.Data,
					slices.Repeat([]int8{int8(level + 1)}, ones), slices.Repeat([]int8{int8(level)}, taps-ones))
				sums = append(sums, level*taps+ones)
			}
			x.Shape = ops.Shape{1, len(sums), taps}
			op := &ops.AvgPool{Window: []int{taps}, Requantization: ops.Requantization{OutputScale: 0.1, OutputZeroPoint: 5}}
			kerneltest.Check(t, op, x)
			y, _ := ref.Run(op, x)
			for i, sum := range sums {
				want := (sum + taps/2) / taps
				if sum < 0 {
					want = (sum - taps/2) / taps
				}
				if y.Int(i) != int64(want) {
					t.Errorf("%d / %d is %d, want %d", sum, taps, y.Int(i), want)
				}
			}
		}
	}
}
