package tensorio

import (
	"image"
	"math"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

// The sample picture is small enough for a terminal to show every pixel.
const sampleName, sampleWidth, sampleHeight = "sample", 56, 32

// sample returns a grey picture of a house under the sun, from 0 to 255.
func sample() ops.AnyTensor {
	t := &ops.Tensor[float64]{Shape: ops.Shape{sampleHeight, sampleWidth}}
	for y := range sampleHeight {
		for x := range sampleWidth {
			t.Data = append(t.Data, float64(sampleGrey(x, y)))
		}
	}
	return catalog.Untyped{AnyTensor: t, Picture: true}
}

// sampleGrey lists the shapes from front to back. Between them they have
// upright, level, slanted and round edges, lines one pixel wide, and gradients.
func sampleGrey(x, y int) int {
	in := func(left, top, right, bottom int) bool {
		return image.Pt(x, y).In(image.Rect(left, top, right, bottom))
	}
	switch {
	case in(12, 20, 18, 28), in(22, 18, 28, 24): // the door and the window
		return 20
	case in(8, 14, 32, 28): // the wall
		return 225
	case y < 14 && math.Abs(float64(x)-19.5) < 1.2*float64(y-1): // the roof
		return 150
	case in(37, 19, 54, 28) && (x%8 == 5 || y == 22): // the fence
		return 240
	case math.Hypot(float64(x-45), float64(y-8)) < 6.5: // the sun
		return 255
	case y >= 28: // the ground
		return 190 - 2*x
	}
	return 30 + 2*y // the sky
}
