package network

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/ops"
)

func TestALayerOpensAfterItsFileIsTruncated(t *testing.T) {
	content, err := os.ReadFile("../../../internal/cli/testdata/models/conv.onnx")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "conv.onnx")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	n, err := Read(path, nil, limit.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, 0); err != nil {
		t.Fatal(err)
	}
	c, err := n.Case(1, limit.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if kernel := c.Op.(*ops.Conv2D).Kernel; kernel.Float(0) != 2 || kernel.Float(1) != -1 {
		t.Errorf("the kernel is %v, want 2 −1", kernel)
	}
}
