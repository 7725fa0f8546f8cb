package views

import (
	"cmp"
	"image"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// lettersPerCell is the width of the cells that a frame's room counts: two digits and a space.
const lettersPerCell = 3

// cellsOf estimates the room that a part takes.
func cellsOf(part diagram.Part) image.Point { return cellWidths{}.cells(part) }

// cellWidths has the letters that a cell of each role takes, where that is known.
type cellWidths map[diagram.Role]int

// cells is cellsOf for numbers of these widths.
func (w cellWidths) cells(part diagram.Part) image.Point {
	size := w.letters(part)
	return image.Pt(intmath.CeilDiv(size.X, lettersPerCell), size.Y)
}

// letters estimates a part's width in letters, and its height in cells.
func (w cellWidths) letters(part diagram.Part) (size image.Point) {
	switch p := part.(type) {
	case *diagram.Grid:
		size = image.Pt(p.Bounds.Dx()*cmp.Or(w[p.Role], lettersPerCell), p.Bounds.Dy())
		// A large plane is shaded or cropped to about nine cells, and a picture needs fewer.
		if longest := max(p.Bounds.Dx(), p.Bounds.Dy()); longest > 16 {
			size = image.Pt(min(size.X, 7*lettersPerCell), min(size.Y, 7))
		} else if longest > 9 && size.Y > 1 {
			size = image.Pt(min(size.X, 9*lettersPerCell), min(size.Y, 9))
		}
		if p.Title != "" {
			size = image.Pt(max(size.X, len(p.Title)), size.Y+1)
		}
	case diagram.Text:
		size = image.Pt(len(explain.Line(p).String()), 1)
	case diagram.Sign:
		size = image.Pt(1, 1)
	case diagram.Box:
		size = w.letters(p.Part).Add(image.Pt(2, 1))
	case diagram.Table:
		widths := map[int]int{}
		for _, row := range p {
			height := 0
			for column, part := range row {
				inner := w.letters(part)
				widths[column], height = max(widths[column], inner.X+2), max(height, inner.Y)
			}
			size.Y += height
		}
		for _, width := range widths {
			size.X += width
		}
		size.X -= 2 // The gaps are between the columns.
	}
	return size
}
