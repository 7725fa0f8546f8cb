package display

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// layout gives each part of a diagram its place, in characters from the body's corner.
type layout struct {
	root    *node
	grids   []*grid // in reading order
	room    image.Point
	whole   bool // every number is in sight
	large   bool // it tries largeSpacings first
	spacing spacing
}

// node is a part with its size. One of rows, box, grid and text is set, or none for an empty place.
type node struct {
	at, size image.Point

	rows            [][]*node
	widths, heights []int // of a table's columns and rows
	gap             image.Point
	box             *diagram.Box
	inner           *node
	grid            *grid
	text            widget.Line
}

func newLayout(t *theme.Theme, body diagram.Part) *layout {
	l := new(layout)
	l.root = l.build(t, body)
	return l
}

func (l *layout) build(t *theme.Theme, part diagram.Part) *node {
	n := new(node)
	switch part := part.(type) {
	case diagram.Table:
		for _, parts := range part {
			var row []*node
			for _, p := range parts {
				row = append(row, l.build(t, p))
			}
			n.rows = append(n.rows, row)
		}
		n.pairVectors()
	case diagram.Box:
		n.box, n.inner = &part, l.build(t, part.Part)
	case diagram.Text:
		n.text = widget.Styled(t, explain.Line(part))
	case diagram.Sign:
		n.text = widget.Line{{Text: string(part), Style: t.Strong}}
	case *diagram.Grid:
		if part != nil && !part.Bounds.Empty() {
			n.grid = &grid{Grid: overReserved(part), key: part.ID}
			if part.ID == "" {
				n.grid.key = fmt.Sprint("#", len(l.grids))
			}
			l.grids = append(l.grids, n.grid)
		}
	}
	return n
}

// pairVectors finds each row of cells that stands over or under a matrix of its length, and each column
// beside one. Their cells must stay in line with the matrix's.
func (n *node) pairVectors() {
	places := map[image.Point]*grid{}
	for y, row := range n.rows {
		for x, cell := range row {
			places[image.Pt(x, y)] = cell.grid
		}
	}
	for at, vector := range places {
		for _, step := range [...]image.Point{{0, 1}, {0, -1}, {1, 0}, {-1, 0}, {-2, 0}, {2, 0}} {
			matrix := places[at.Add(step)]
			if vector == nil || matrix == nil || min(matrix.Bounds.Dx(), matrix.Bounds.Dy()) == 1 {
				continue
			}
			row, column := image.Pt(matrix.Bounds.Dx(), 1), image.Pt(1, matrix.Bounds.Dy())
			if size := vector.Bounds.Size(); step.X == 0 && size == row || step.Y == 0 && size == column {
				vector.matrix = matrix
				matrix.vectors = append(matrix.vectors, vector)
				break
			}
		}
	}
}

// find returns the grid that has an ID, or nil.
func (l *layout) find(id string) *grid {
	if i := slices.IndexFunc(l.grids, func(g *grid) bool { return g.ID == id }); i >= 0 && id != "" {
		return l.grids[i]
	}
	return nil
}

// keyed returns the heat map whose shades a legend should explain: the one with an ID, or else the first.
func (l *layout) keyed(id string) *grid {
	for _, g := range append([]*grid{l.find(id)}, l.grids...) {
		if g != nil && g.shaded && g.Picture == nil {
			return g
		}
	}
	return nil
}

func (n *node) measure(s spacing) image.Point {
	switch {
	case n.rows != nil:
		n.measureTable(s)
	case n.box != nil:
		n.size = n.inner.measure(s)
		title := canvas.TextWidth(n.box.Title)
		if n.box.Framed {
			n.size = image.Pt(max(n.size.X+s.gap.X-1, title+2)+2, n.size.Y+2)
		} else if title > 0 {
			n.size = image.Pt(max(n.size.X, title), n.size.Y+1)
		}
	case n.grid != nil:
		n.size = n.grid.measure(s)
	case n.text != nil:
		n.size = image.Pt(n.text.Width(), 1)
	}
	return n.size
}

func (n *node) measureTable(s spacing) {
	n.widths, n.heights = n.widths[:0], n.heights[:0]
	n.gap = image.Pt(max(s.gap.X, 2), 0) // as suits a table of words alone
	for _, row := range n.rows {
		height := 0
		for x, cell := range row {
			if x == len(n.widths) {
				n.widths = append(n.widths, 0)
			}
			size := cell.measure(s)
			if size.Y > 1 || cell.grid != nil {
				n.gap = s.gap
			}
			n.widths[x], height = max(n.widths[x], size.X), max(height, size.Y)
		}
		n.heights = append(n.heights, height)
	}
	total := func(lengths []int, gap int) (sum int) {
		for _, length := range lengths {
			if length > 0 {
				sum += length + gap
			}
		}
		return max(sum-gap, 0)
	}
	n.size = image.Pt(total(n.widths, n.gap.X), total(n.heights, n.gap.Y))
}

// place puts a measured node at a point, and centres its parts in their places.
func (n *node) place(at image.Point) {
	n.at = at
	switch {
	case n.box != nil:
		spare := n.size.Sub(n.inner.size)
		if n.box.Framed {
			spare.Y = 1
		}
		n.inner.place(at.Add(image.Pt(spare.X/2, spare.Y)))
	case n.grid != nil:
		n.grid.place = image.Rectangle{at, at.Add(n.size)}
	}
	for y, row := range n.rows {
		left := at.X
		for x, cell := range row {
			cell.place(image.Pt(left+(n.widths[x]-cell.size.X)/2, at.Y+(n.heights[y]-cell.size.Y+1)/2))
			left += n.widths[x] + min(n.widths[x], 1)*n.gap.X
		}
		at.Y += n.heights[y] + min(n.heights[y], 1)*n.gap.Y
	}
}
