package ui

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/app"
)

func TestFirstScreenAsText(t *testing.T) {
	var screen, hint strings.Builder
	if err := printScreen(t.Context(), app.Config{}, nil, &screen, &hint); err != nil {
		t.Fatal(err)
	}
	if text := screen.String(); !strings.Contains(text, "= -14") || strings.Contains(text, "\x1b") || hint.Len() == 0 {
		t.Errorf("screen:\n%s\nhint: %s", text, hint.String())
	}
}

func TestInvalidCaseIsAnError(t *testing.T) {
	if err := Run(t.Context(), Options{Cases: []ops.Case{{Op: &ops.Conv2D{}}}}); err == nil {
		t.Error("a case without an input opened")
	}
}

func TestABadStackOrModelIsRefused(t *testing.T) {
	for want, options := range map[string]Options{
		"needs a window": {Stack: "8x8 conv"},
		"layer 1":        {Stack: "2x2 conv3"},
		"none.onnx":      {Path: "none.onnx"},
		"not both":       {Path: "a.json", Stack: "vgg16"},
	} {
		if err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want an error with %q", options, err, want)
		}
	}
}
