package diagram

import "iter"

// Grids goes through those of a part in reading order. It passes over a nil one, which is an empty place.
func Grids(part Part) iter.Seq[*Grid] {
	return func(yield func(*Grid) bool) { visitGrids(part, yield) }
}

func visitGrids(part Part, yield func(*Grid) bool) bool {
	switch p := part.(type) {
	case *Grid:
		return p == nil || yield(p)
	case Box:
		return visitGrids(p.Part, yield)
	case Table:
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
