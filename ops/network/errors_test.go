package network

import (
	"strings"
	"testing"
)

func TestARefusalNamesTheOption(t *testing.T) {
	_, err := Load("../../internal/cli/testdata/exports/se_expand.onnx", Options{MaxMemory: 1})
	if err == nil || !strings.HasSuffix(err.Error(), "raise it with Options.MaxMemory") {
		t.Errorf("got %v", err)
	}
}
