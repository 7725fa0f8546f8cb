package picture

import (
	"image/color"
	"testing"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
)

func TestHalfBlockShowsBothColours(t *testing.T) {
	r, err := NewRenderer(canvas.RGB(0xffffff), canvas.RGB(0))
	if err != nil {
		t.Fatal(err)
	}
	img := r.Render(canvas.Parse("\x1b[38;2;255;0;0;48;2;0;0;255m▀"))
	for y, want := range map[int]color.RGBA{0: {0, 0, 0, 255}, Margin: {255, 0, 0, 255}, Margin + CellHeight - 1: {0, 0, 255, 255}} {
		if got := img.RGBAAt(Margin, y); got != want {
			t.Errorf("line %d is %v, want %v", y, got, want)
		}
	}
}
