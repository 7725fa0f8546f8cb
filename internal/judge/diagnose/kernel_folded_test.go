package diagnose

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func TestAKernelIsReshapedBeforeAFoldedBatchNorm(t *testing.T) {
	gain := func(filter int) float64 { return 0.5 + 0.3*float64(filter) }
	reshaped := reshapedFrom(ops.Shape{6, 4, 3, 3}, []int{2, 3, 1, 0}, []int{0, 1, 2, 3})
	refolded := func(at []int, old func(...int) float64) float64 {
		return gain(at[0]) * reshaped(at, func(from ...int) float64 { return old(from...) / gain(from[0]) })
	}
	c := ported(t, fusedConv.build(t, 1), map[string]edit{"kernel": refolded})
	wantCause(t, c, Options{Port: PyTorch}, "kernel_layout", "as oihw, not hwio, before a BatchNorm")
}

func TestAMisreadInputIsMendedInThePortsLayout(t *testing.T) {
	for port, want := range map[Framework]string{
		PyTorch: "x = x.permute(0, 1, 3, 2).reshape(-1, 5, 7, 3).permute(0, 3, 1, 2)",
		Keras:   "x = x.transpose(0, 3, 2, 1).reshape(-1, 5, 7, 3)",
	} {
		v := &variant{Case: fusedConv.build(t, 1), port: port}
		if fix := v.misreadFix(ops.Shape{1, 3, 5, 7}, "nhwc", "ncwh"); !strings.HasSuffix(fix, want) {
			t.Errorf("%v: %s", port, fix)
		}
	}
}
