package fast_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Under a mask without a live cell, the planned matrix product is never called.
// One without a dead cell takes the route of a plain convolution, which must not
// see the mask before it.
func TestEachRunHasItsOwnMaskAndKernels(t *testing.T) {
	x := kerneltest.Random(t, "x", ops.Float32, 1, 3, 2, 2)
	op := &ops.MaskConv{Kernel: kerneltest.Random(t, "w", ops.Float32, 4, 3, 1, 1)}
	mask := &ops.Tensor[uint8]{Shape: ops.Shape{2, 2}, Data: make([]uint8, 4)}
	for _, isa := range fast.ISAs() {
		plan, output := planAndOutput(t, op, fast.Options{ISA: isa}, x, mask)
		multiplies := func() bool { return strings.Contains(fmt.Sprint(plan.Kernels()), "/gemm/") }
		if !multiplies() {
			t.Errorf("%s plans %v", isa, plan.Kernels())
		}
		for _, mask.Data = range [][]uint8{{1, 0, 0, 1}, {1, 1, 1, 1}, {0, 0, 0, 0}, {1, 1, 1, 1}} {
			want, err := compare.Expect(t.Context(), op, x, mask)
			if err != nil {
				t.Fatal(err)
			}
			if err := plan.Run(output, x, mask); err != nil {
				t.Fatal(err)
			}
			if report := want.Compare(output, compare.Tolerance{}); !report.OK() {
				t.Errorf("%s under %v: %v", isa, mask.Data, report)
			}
			if multiplies() != slices.Contains(mask.Data, 1) {
				t.Errorf("%s under %v ran %v", isa, mask.Data, plan.Kernels())
			}
		}
	}
}
