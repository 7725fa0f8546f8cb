package diagram

import (
	"image"
	"iter"
)

// Points goes through a rectangle in reading order.
func Points(r image.Rectangle) iter.Seq[image.Point] {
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

// Area counts the points of a rectangle.
func Area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// Nearest returns the point of r that is closest to p.
func Nearest(p image.Point, r image.Rectangle) image.Point {
	return image.Pt(max(min(p.X, r.Max.X-1), r.Min.X), max(min(p.Y, r.Max.Y-1), r.Min.Y))
}
