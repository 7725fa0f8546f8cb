package network

import (
	"os"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func TestAnErrorOfReadingNamesTheOption(t *testing.T) {
	const path = "../../internal/cli/testdata/exports/net_i8.tflite"
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	huge := Options{InputShapes: map[string]ops.Shape{"": {1, 1 << 16, 1 << 16, 3}}}
	_, fromPath := Load(path, huge)
	_, fromBytes := LoadBytes(content, huge)
	for _, err := range []error{fromPath, fromBytes} {
		if err == nil || !strings.HasSuffix(err.Error(), "raise it with Options.MaxMemory") {
			t.Errorf("got %v", err)
		}
	}
}

func TestARefusalNamesTheOption(t *testing.T) {
	_, err := Load("../../internal/cli/testdata/exports/se_expand.onnx", Options{MaxMemory: 1})
	if err == nil || !strings.HasSuffix(err.Error(), "raise it with Options.MaxMemory") {
		t.Errorf("got %v", err)
	}
}
