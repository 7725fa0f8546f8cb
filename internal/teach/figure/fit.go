package figure

import (
	"image"
	"math"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
)

const (
	largestCell  = 110
	enlargedCell = 64 // the most that a small grid's cells grow to beside a picture
	legibleCell  = 24
)

// sizes are what a body is scaled by.
type sizes struct {
	side float64 // of a cell
	font int     // of titles and texts
	// span, if not 0, is the length in cells that small grids are enlarged to, to be legible beside large ones.
	span int
}

// sideOf returns the side of a grid's cells. It is whole if they are large enough to be told apart.
func (s sizes) sideOf(g *diagram.Grid) float64 {
	side := max(s.side, min(enlargedCell, s.side*float64(s.span)/float64(max(length(g), 1))))
	if g.Dots.X > 0 {
		return s.side * float64(g.Dots.X) / float64(g.Bounds.Dx())
	}
	if side >= leastBoxed {
		return math.Floor(side)
	}
	return side
}

func length(g *diagram.Grid) int { return max(g.Bounds.Dx(), g.Bounds.Dy()) }

// fit returns the sizes at which every frame's body best fills some room.
func (f *figure) fit(room image.Point) sizes {
	best := f.fitFont(room, 0)
	if best.side >= legibleCell {
		return best
	}
	longest := 0
	for g := range grids(f.frames[0].Body) {
		longest = max(longest, length(g))
	}
	return f.fitFont(room, longest/3)
}

// fitFont chooses the largest font that costs the cells little, or that is no larger than their numbers.
func (f *figure) fitFont(room image.Point, span int) sizes {
	const least = 16
	best := f.fitCells(room, sizes{font: least, span: span})
	for font := least - 2; best.side == 0 && font > 0; font -= 2 {
		best = f.fitCells(room, sizes{font: font, span: span})
	}
	for font := 28; font > least; font -= 2 {
		s := f.fitCells(room, sizes{font: font, span: span})
		if s.side > 0 && s.side >= 0.9*best.side || s.side*0.6 >= float64(font) {
			return s
		}
	}
	return best
}

// fitCells finds the largest cells that fit, by bisection. Their side is 0 if none do.
func (f *figure) fitCells(room image.Point, s sizes) sizes {
	low, high := 0.0, largestCell+1.0
	for high-low > max(low/200, 1e-4) {
		s.side = (low + high) / 2
		if f.fits(room, s) {
			low = s.side
		} else {
			high = s.side
		}
	}
	s.side = low
	return s
}

func (f *figure) fits(room image.Point, s sizes) bool {
	for _, frame := range f.frames {
		if size := f.body(frame, s).size; size.X > room.X || size.Y > room.Y {
			return false
		}
	}
	return true
}

func (f *figure) body(fr frame, s sizes) block {
	l := layout{figure: f, sizes: s, cursor: fr.cursor}
	return l.measure(fr.Body)
}
