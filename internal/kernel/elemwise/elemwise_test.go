package elemwise_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
)

// TestEveryKernel is short enough for an emulator. The operators' own tests are in ops/fast.
func TestEveryKernel(t *testing.T) {
	ran := checkModes(t, [][]ops.Shape{
		{{2, 3}, {3}, {}, {2, 3}},
		{{2, 17}, {2, 1}, {}, {}}, // A second row starts inside a cache line.
		{{2, 1}, {2, 67}, {2, 1}, {67}},
		{{67}, {}, {}, {}},
	})
	kerneltest.RequireReached(t, "elemwise/", ran)
}

func TestEveryKernelPastTheCache(t *testing.T) {
	last := kernel.Caches.Last
	t.Cleanup(func() { kernel.Caches.Last = last })
	kernel.Caches.Last = 1
	checkModes(t, [][]ops.Shape{
		{{2, 64}, {2, 1}, {}, {}},
		{{64}, {64}, {}, {64}},
		{{2, 51}, {51}, {51}, {}}, // The second row is not aligned.
	})
}

func withCoefficients(mode ops.ElemwiseMode) *ops.Elemwise {
	switch mode {
	case ops.LeakyReLU, ops.CELU:
		return &ops.Elemwise{Mode: mode, Alpha: 0.3}
	case ops.ELU, ops.HardSigmoid:
		return &ops.Elemwise{Mode: mode, Alpha: 1.7, Beta: 0.6}
	}
	return &ops.Elemwise{Mode: mode}
}

// checkModes runs each mode on as many of each list's operands as it takes, and returns the kernels that ran.
func checkModes(t *testing.T, lists [][]ops.Shape) (ran []string) {
	t.Helper()
	for _, shapes := range lists {
		var inputs []ops.AnyTensor
		for i, shape := range shapes {
			x := kerneltest.Random(t, fmt.Sprint("operand", i), ops.Float32, shape...)
			if shape.Len() > 9 {
				x.SetFloat(i, math.NaN())
				x.SetFloat(9, 0)
			}
			inputs = append(inputs, x)
		}
		for mode := ops.Add; mode <= ops.Round; mode++ {
			_, most := mode.Operands()
			ran = append(ran, kerneltest.Check(t, withCoefficients(mode), inputs[:min(most, len(inputs))]...)...)
		}
	}
	return ran
}
