package figure

import (
	"bytes"
	"fmt"
	"image"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
)

// An inset has five units to the millimetre.
const (
	unitsPerMillimetre = 5
	insetFont          = 16 // about 9 points
	insetCell          = 36 // the side of the largest cells
	insetSmallCell     = 28 // that to which they shrink, to save paper
	insetBlankCell     = 15 // the same for cells that hold no number
	insetRim           = 6  // for the outlines, which straddle the edge
	insetUsualHeight   = 50 * unitsPerMillimetre
)

// insetSize leaves a third of an A4 or Letter page for text.
var insetSize = image.Pt(176, 150).Mul(unitsPerMillimetre)

// InsetRoom is that size as a source counts it, for cells with numbers.
var InsetRoom = image.Pt(38, 24)

// Inset is a still for a printed page. The page sets the diagram's words itself.
type Inset struct {
	diagram.Diagram
	// SVG is an element for HTML that holds the body alone, with no margin. It is empty if there is no body.
	SVG string
	// Shaded says that some grid is too large to show its numbers.
	Shaded bool
}

// NewInset draws a source at its start, no larger than is needed to read it, and fit for black and white.
func NewInset(source diagram.Source) (Inset, error) {
	f := newFigure(source, Options{})
	f.theme = printed
	still := &f.frames[0]
	var s sizes
	// Told of more room, a source crops less. That is taken for as long as the cells stay large enough.
	for _, room := range []image.Point{InsetRoom.Mul(3), InsetRoom.Mul(3).Div(2), InsetRoom} {
		still.Diagram = source.Draw(diagram.Frame{Cursor: still.cursor, Room: room, Dots: dots})
		clear(f.reserved)
		if s = f.fitInset(); s.side >= f.leastInsetCell() && !f.shades(s) {
			break
		}
	}
	inset := Inset{Diagram: still.Diagram, Shaded: f.shades(s)}
	body := f.body(*still, s)
	if body.size == (image.Point{}) {
		return inset, nil
	}
	var d drawing
	body.paint(&d, image.Pt(insetRim, insetRim))
	size := body.size.Add(image.Pt(2*insetRim, 2*insetRim))
	var b bytes.Buffer
	fmt.Fprintf(&b, `<svg width="%.1fmm" viewBox="0 0 %d %d" font-family="%s">`+"\n",
		float64(size.X)/unitsPerMillimetre, size.X, size.Y, fontFamily)
	err := f.finishSVG(&b, d)
	inset.SVG = b.String()
	return inset, err
}

// leastInsetCell returns the side at which the still's cells can be read, or if all are blank, counted.
func (f *figure) leastInsetCell() float64 {
	for g := range diagram.Grids(f.frames[0].Body) {
		if mayHaveNumbers(g) && f.widestNumber(g) > 0 {
			return insetSmallCell
		}
	}
	return insetBlankCell
}

// shades reports whether some grid of the still has no room for its numbers.
func (f *figure) shades(s sizes) bool {
	for g := range diagram.Grids(f.frames[0].Body) {
		if !mayHaveNumbers(g) || f.widestNumber(g) > 0 && s.digitsOf(g, f.widestNumber(g)) < leastDigits {
			return true
		}
	}
	return false
}

// fitInset widens the cells for as long as that makes small numbers larger.
func (f *figure) fitInset() (best sizes) {
	const ample = 14
	for i, stretch := range []float64{1, 1.3, 1.6, 2, 2.6, 3.4} {
		s := f.fitCells(insetSize, sizes{stretch: stretch}, insetFont)
		for font := insetFont - 2; s.side < insetBlankCell && font >= leastDigits; font -= 2 {
			s = f.fitCells(insetSize, s, font)
		}
		low := f.fitCells(image.Pt(insetSize.X, insetUsualHeight), s, s.font)
		s.side = min(s.side, insetCell, max(low.side, f.leastInsetCell()))
		if i == 0 || f.smallestDigits(s) > f.smallestDigits(best) {
			best = s
		}
		if f.smallestDigits(best) >= ample {
			break
		}
	}
	return best
}

// Typeset gives a diagram's words the signs that its figure has.
func Typeset(words string) string { return typeset(words) }
