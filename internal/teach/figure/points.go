package figure

import (
	"image"
	"iter"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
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

// grids goes through those of a part in reading order.
func grids(part diagram.Part) iter.Seq[*diagram.Grid] {
	return func(yield func(*diagram.Grid) bool) { visitGrids(part, yield) }
}

func visitGrids(part diagram.Part, yield func(*diagram.Grid) bool) bool {
	switch p := part.(type) {
	case *diagram.Grid:
		return yield(p)
	case diagram.Box:
		return visitGrids(p.Part, yield)
	case diagram.Table:
		for _, row := range p {
			for _, inner := range row {
				if !visitGrids(inner, yield) {
					return false
				}
			}
		}
	}
	return true
}
