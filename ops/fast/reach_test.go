package fast_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Under a mask without a live cell, the planned matrix product is never called.
func TestKernelsAreThoseThatRan(t *testing.T) {
	x := kerneltest.Random(t, "x", ops.Float32, 1, 3, 2, 2)
	op := &ops.MaskConv{Kernel: kerneltest.Random(t, "w", ops.Float32, 4, 3, 1, 1)}
	mask := &ops.Tensor[uint8]{Shape: ops.Shape{2, 2}, Data: make([]uint8, 4)}
	for _, isa := range fast.ISAs() {
		plan, output := planAndOutput(t, op, fast.Options{ISA: isa}, x, mask)
		multiplies := func() bool { return strings.Contains(fmt.Sprint(plan.Kernels()), "/gemm-") }
		if !multiplies() {
			t.Errorf("%s plans %v", isa, plan.Kernels())
		}
		for _, live := range []uint8{0, 1, 0} {
			mask.Data[0] = live
			if err := plan.Run(output, x, mask); err != nil {
				t.Fatal(err)
			}
			if multiplies() != (live == 1) {
				t.Errorf("%s with %d live cells ran %v", isa, live, plan.Kernels())
			}
		}
	}
}
