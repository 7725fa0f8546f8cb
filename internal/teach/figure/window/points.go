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

// crop returns the part of bounds that has at most a size, and starts as near to a corner as it can.
func crop(bounds image.Rectangle, corner, size image.Point) image.Rectangle {
	corner.X = max(bounds.Min.X, min(corner.X, bounds.Max.X-size.X))
	corner.Y = max(bounds.Min.Y, min(corner.Y, bounds.Max.Y-size.Y))
	return image.Rectangle{corner, corner.Add(size)}.Intersect(bounds)
}
