package figure

import (
	"image"
	"math"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
)

const (
	largestCell  = 130
	enlargedCell = 64 // the most that a small grid's cells grow to beside a picture
	legibleCell  = 24
)

// sizes are what a body is scaled by.
type sizes struct {
	side    float64 // of a cell
	stretch float64 // how much wider than that a cell with a number is
	font    int     // of titles and texts
	// span, if not 0, is the length in cells that small grids are enlarged to, to be legible beside large ones.
	span int
}

// sideOf returns the height of a grid's cells. It is whole if they are large enough to be told apart.
func (s sizes) sideOf(g *diagram.Grid) float64 {
	if g.Dots.X > 0 {
		// Cells stay square unless Dots ask for another shape by more than rounding does.
		if math.Abs(float64(g.Dots.X*g.Bounds.Dy())/float64(g.Bounds.Dx())-float64(g.Dots.Y)) < 1 {
			return s.widthOf(g)
		}
		return s.side * float64(g.Dots.Y) / float64(g.Bounds.Dy())
	}
	side := max(s.side, min(enlargedCell, s.side*float64(s.span)/float64(max(length(g), 1))))
	if side >= leastBoxed {
		return math.Floor(side)
	}
	return side
}

// cellOf returns the width and height of a grid's cells. A long strip keeps some thickness.
func (s sizes) cellOf(g *diagram.Grid) (width, height float64) {
	const thinnest, longest = 24.0, 16
	width, height = s.widthOf(g), s.sideOf(g)
	switch size := g.Bounds.Size(); {
	case g.Dots.X > 0 || g.Bounds.Empty() || height >= leastBoxed:
	case size.X > longest*size.Y:
		height = max(height, thinnest/float64(size.Y))
	case size.Y > longest*size.X:
		width = max(width, thinnest/float64(size.X))
	}
	return width, height
}

// widthOf is sideOf for the cells' width.
func (s sizes) widthOf(g *diagram.Grid) float64 {
	if g.Dots.X > 0 {
		return s.side * float64(g.Dots.X) / float64(g.Bounds.Dx())
	}
	if side := s.sideOf(g); side >= leastBoxed && mayHaveNumbers(g) {
		return math.Floor(side * s.stretch)
	}
	return s.sideOf(g)
}

func length(g *diagram.Grid) int { return max(g.Bounds.Dx(), g.Bounds.Dy()) }

// digitsOf returns the size of font in which a grid's cells hold a number of some width, as measured.
func (s sizes) digitsOf(g *diagram.Grid, widest int) int {
	return min(int(s.sideOf(g)*0.52), int(s.widthOf(g)*0.85)*measuring.size/widest)
}

// fit returns the sizes at which every frame's body best fills some room.
// Cells are square, unless wider ones make long numbers much easier to read.
func (f *figure) fit(room image.Point) sizes {
	const ample = 24
	best := f.fitFont(room, sizes{stretch: 1})
	if best.side < legibleCell {
		for g := range diagram.Grids(f.frames[0].Body) {
			best.span = max(best.span, length(g)/3)
		}
		best = f.fitFont(room, best)
	}
	for _, stretch := range []float64{1.3, 1.6, 2} {
		least := f.smallestDigits(best)
		if least >= ample {
			break
		}
		wide := f.fitFont(room, sizes{span: best.span, stretch: stretch})
		if digits := f.smallestDigits(wide); digits >= leastDigits && digits*5 >= least*6 {
			best = wide
		}
	}
	return best
}

// smallestDigits returns the size of the smallest numbers in the last frame, which has all of them.
func (f *figure) smallestDigits(s sizes) int {
	least := largestCell
	for g := range diagram.Grids(f.frames[len(f.frames)-1].Body) {
		if mayHaveNumbers(g) && g.Dots.X == 0 && f.widestNumber(g) > 0 {
			least = min(least, s.digitsOf(g, f.widestNumber(g)))
		}
	}
	return least
}

// fitFont chooses the largest font that costs the cells little, or that is no larger than their numbers.
func (f *figure) fitFont(room image.Point, s sizes) sizes {
	const least, most = 16, 28
	best := f.fitCells(room, s, least)
	for font := least - 2; best.side == 0 && font > 0; font -= 2 {
		best = f.fitCells(room, s, font)
	}
	for font := most; font > least; font -= 2 {
		s = f.fitCells(room, s, font)
		if s.side > 0 && s.side >= 0.9*best.side || s.side*0.6 >= float64(font) {
			return s
		}
	}
	return best
}

// fitCells finds the largest cells that fit, by bisection. Their side is 0 if none do.
func (f *figure) fitCells(room image.Point, s sizes, font int) sizes {
	s.font = font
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
