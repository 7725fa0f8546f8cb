package limit

import (
	"runtime"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func TestMemoryInUseCounts(t *testing.T) {
	system := capacity
	defer func() { capacity = system }()
	capacity = func() int64 { return 200e6 }

	spec := ops.Spec{DType: ops.Float32, Shape: ops.Shape{20e6}}
	if err := CheckMadeUp(spec); err != nil {
		t.Errorf("twice 80 MB of 200: %v", err)
	}
	held := make([]byte, 100e6)
	if err := CheckMadeUp(spec); err == nil || !strings.Contains(err.Error(), "has 0.1 GB left") {
		t.Errorf("twice 80 MB of 100: %v", err)
	}
	runtime.KeepAlive(held)
	if err := CheckMadeUp(spec); err != nil {
		t.Errorf("garbage counts: %v", err)
	}
}
