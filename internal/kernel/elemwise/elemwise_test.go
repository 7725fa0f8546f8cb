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
		{{67}, {}, {}, {}},
		{{2, 17}, {2, 1}, {}, {}}, // A second row starts inside a cache line.
		{{2, 1}, {2, 67}, {2, 1}, {67}},
	})
	a, b := kerneltest.Random(t, "a", ops.Float32, 2, 37), kerneltest.Random(t, "b", ops.Float32, 37)
	for _, mode := range []ops.ElemwiseMode{ops.Add, ops.Mul, ops.Mean} {
		ran = append(ran, kerneltest.Check(t, &ops.Elemwise{Mode: mode, Activation: ops.ActivationReLU}, a, b)...)
	}
	kerneltest.RequireReached(t, "elemwise/", append(ran, checkCodes(t)...))
}

// checkCodes has rows with a partial vector, and each operand as a scalar.
func checkCodes(t *testing.T) (ran []string) {
	t.Helper()
	for i, shapes := range [][2]ops.Shape{{{2, 69}, {69}}, {{2, 1}, {2, 19}}, {{64}, {}}} {
		dtype := []ops.DType{ops.Int8, ops.Uint8}[i%2]
		activation := []ops.Activation{ops.ActivationNone, ops.ActivationReLUN1To1, ops.ActivationReLU}[i]
		a := kerneltest.Codes(t, "a", dtype, 0.021, 100, shapes[0]...)
		b := kerneltest.Codes(t, "b", dtype, 0.008, 7, shapes[1]...)
		for _, rounding := range []ops.Rounding{ops.RoundDouble, ops.RoundFloat} {
			for _, mode := range []ops.ElemwiseMode{ops.Add, ops.Sub, ops.Mul, ops.PReLU} {
				op := &ops.Elemwise{Mode: mode, Activation: activation}
				op.Requantization = ops.Requantization{OutputScale: 0.03, OutputZeroPoint: 60, Rounding: rounding}
				ran = append(ran, kerneltest.Check(t, op, a, b)...)
			}
		}
	}
	return ran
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
	for i, shapes := range lists {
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
			if i > 1 && mode > ops.HSwish && mode != ops.SiLU {
				continue // The later modes walk their rows as the earlier ones do.
			}
			_, most := mode.Operands()
			ran = append(ran, kerneltest.Check(t, withCoefficients(mode), inputs[:min(most, len(inputs))]...)...)
		}
	}
	return ran
}
