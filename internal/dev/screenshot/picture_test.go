package main

import (
	"image/color"
	"testing"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
)

func TestHalfBlockShowsBothColours(t *testing.T) {
	img := render(canvas.Parse("\x1b[38;2;255;0;0;48;2;0;0;255m▀"), canvas.RGB(0xffffff), canvas.RGB(0))
	lines := map[int]color.RGBA{0: {0, 0, 0, 255}, margin: {255, 0, 0, 255}, margin + cellHeight - 1: {0, 0, 255, 255}}
	for y, want := range lines {
		if got := img.RGBAAt(margin, y); got != want {
			t.Errorf("line %d is %v, want %v", y, got, want)
		}
	}
}
