package elemwise_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
)

// TestEveryKernel is short enough for an emulator. The operators' own tests are in ops/fast.
func TestEveryKernel(t *testing.T) {
	t.Run("cached", checkModes)

	last := kernel.Caches.Last
	t.Cleanup(func() { kernel.Caches.Last = last })
	kernel.Caches.Last = 1
	t.Run("uncached", checkModes)
}

func checkModes(t *testing.T) {
	var ran []string
	for mode := ops.Add; mode <= ops.HSwish; mode++ {
		_, most := mode.Operands()
		for _, shapes := range [][][]int{
			{{3}, {}, {3}, {3}},
			{{2, 8}, {8}, {2, 1}, {}},
			{{3, 17}, {3, 1}, {17}, {3, 17}}, // The rows start at different places in a cache line.
			{{2, 1}, {2, 83}, {2, 1}, {83}},
			{{2, 5}, {2, 1}, {}, {}},
			{{3, 83}, {3, 1}, {}, {3, 1}},
			{{2, 64}, {2, 1}, {}, {}},
			{{96}, {96}, {}, {96}},
		} {
			var inputs []ops.AnyTensor
			for i, shape := range shapes[:min(most, len(shapes))] {
				x := kerneltest.Random(t, fmt.Sprint("operand", i), ops.Float32, shape...)
				if slices.Equal(shape, []int{96}) {
					x.SetFloat(i, math.NaN())
					x.SetFloat(9, 0)
				}
				inputs = append(inputs, x)
			}
			ran = append(ran, kerneltest.Check(t, &ops.Elemwise{Mode: mode}, inputs...)...)
		}
	}
	kerneltest.RequireReached(t, "elemwise/", ran)
}
