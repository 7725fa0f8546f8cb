package ops_test

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func TestWindowsOfAnyAxesSayWhatIsWrong(t *testing.T) {
	kernel := func(shape ...int) ops.AnyTensor {
		return &ops.Tensor[float32]{Shape: shape, Data: make([]float32, ops.Shape(shape).Len())}
	}
	for want, op := range map[string]ops.Operator{
		"op is nil":                     (*ops.ConvTranspose)(nil),
		"kernel is missing":             &ops.Conv{Kernel: (*ops.Tensor[float32])(nil)},
		"it needs 3 axes":               &ops.Conv{Kernel: kernel(1, 4, 3, 3)},
		"reads 2 channels":              &ops.Conv{Kernel: kernel(1, 2, 3)},
		"stride has 2 entries":          &ops.Conv{Kernel: kernel(1, 4, 3), Stride: []int{1, 1}},
		"ihwo is only for a depthwise":  &ops.Conv{Kernel: kernel(4, 3, 1), KernelLayout: ops.IHWO},
		"kernel_layout 9 is not one of": &ops.Conv{Kernel: kernel(1, 4, 3), KernelLayout: 9},
		"more than the padded input's":  &ops.Conv{Kernel: kernel(1, 4, 9)},
		"output_padding 1 must be":      &ops.ConvTranspose{Kernel: kernel(4, 1, 3), OutputPadding: []int{1}},
		"groups -1 must be":             &ops.ConvTranspose{Kernel: kernel(4, 1, 3), Groups: -1},
		"window has 0 entries":          &ops.MaxPool{},
		"layout nc4hw4 must be":         &ops.MaxPool{Window: []int{2}, Layout: ops.NC4HW4},
		"every window needs a tap":      &ops.AvgPool{Window: []int{2}, Padding: [][2]int{{2, 0}}},
		"is only for 8-bit":             &ops.AvgPool{Window: []int{2}, Requantization: ops.Requantization{OutputScale: 1}},
	} {
		if _, err := op.Output(ops.Spec{Shape: ops.Shape{1, 4, 8}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
