package figure

import (
	"image"
	"iter"
)

// points goes through a rectangle in reading order.
func points(r image.Rectangle) iter.Seq[image.Point] {
	return func(yield func(image.Point) bool) {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				if !yield(image.Pt(x, y)) {
					return
				}
			}
		}
	}
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }
