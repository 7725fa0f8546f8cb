package ui

import (
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/app"
)

func TestFirstScreenAsText(t *testing.T) {
	var screen, hint strings.Builder
	if err := printScreen(t.Context(), app.Config{}, &screen, &hint); err != nil {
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
