package display

import (
	"fmt"
	"image"
	"slices"
	"sort"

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
	whole   bool    // every number is in sight
	over    [2]bool // across and down: the body scrolls, or a small grid is cropped
	cropped [2]bool // the same for a grid of any size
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

// spacing is how much room the parts take.
type spacing struct {
	margin int         // the columns of a cell besides its text; with 1, neighbours share the one for marks
	lines  int         // of a cell
	gap    image.Point // between the parts of a table
	limit  image.Point // of a grid's cells, in characters
}

// spacings run from the roomiest to the tightest.
var spacings = []spacing{
	{margin: 4, lines: 2, gap: image.Pt(3, 1)},
	{margin: 2, lines: 1, gap: image.Pt(3, 1)},
	{margin: 2, lines: 1, gap: image.Pt(1, 1)},
	{margin: 2, lines: 1, gap: image.Pt(1, 0)},
	{margin: 1, lines: 1, gap: image.Pt(1, 1)},
	{margin: 1, lines: 1, gap: image.Pt(1, 0)},
}

// leastLimit is the smallest that a grid is cropped to. Beyond that the whole body scrolls.
var leastLimit = image.Pt(13, 3)

// leastCells along a side of each grid are worth more than a further grid.
const leastCells = 9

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
			n.grid = &grid{Grid: part, key: part.ID}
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

// fit takes the roomiest spacing in which all numbers fit. If there is none, it
// shades the large grids and crops the others, as little as it can.
func (l *layout) fit(room image.Point, detail Detail) {
	l.room, l.over, l.cropped = room, [2]bool{}, [2]bool{}
	defer func() { l.root.place(image.Point{}) }()
	for _, g := range l.grids {
		g.shaded = detail == Shades || detail == Fitting && (g.Picture != nil || g.Dots.X > 0 || g.exceeds(room))
	}
	plain := !slices.ContainsFunc(l.grids, func(g *grid) bool { return g.shaded })
	for _, s := range spacings {
		s.limit = room.Mul(2)
		if l.whole = plain && l.fits(s); l.whole {
			return
		}
	}
	for _, g := range l.grids {
		g.shaded = g.shaded || detail == Fitting && g.large()
	}
	s := spacings[len(spacings)-1]
	s.limit = room
	s.limit.Y = largest(leastLimit.Y, room.Y, func(limit int) bool {
		return l.root.measure(spacing{s.margin, s.lines, s.gap, image.Pt(leastLimit.X, limit)}).Y <= room.Y
	})
	s.limit.X = largest(leastLimit.X, room.X, func(limit int) bool {
		return l.root.measure(spacing{s.margin, s.lines, s.gap, image.Pt(limit, s.limit.Y)}).X <= room.X
	})
	// A heat map grows along both axes, so the width may have made it too tall again.
	s.limit.Y = largest(leastLimit.Y, s.limit.Y+2, func(limit int) bool {
		return l.root.measure(spacing{s.margin, s.lines, s.gap, image.Pt(s.limit.X, limit)}).Y <= room.Y
	})
	for _, gap := range [...]image.Point{{0, 1}, {2, 0}} { // Room that is left over parts the grids.
		roomier := s
		roomier.gap = s.gap.Add(gap)
		if l.fits(roomier) {
			s = roomier
		}
	}
	l.judge(s)
}

// judge measures the body, and notes along which axes the source should draw less.
func (l *layout) judge(s spacing) {
	size, room := l.root.measure(s), l.room
	l.over = [2]bool{size.X > room.X, size.Y > room.Y}
	l.cropped = l.over
	for _, g := range l.grids {
		l.cropped = [2]bool{l.cropped[0] || g.count.X < g.Bounds.Dx(), l.cropped[1] || g.count.Y < g.Bounds.Dy()}
		if g.shaded { // A heat map needs some size to show anything.
			l.over[0] = l.over[0] || g.stride() > 1 && s.limit.X < 18
			l.over[1] = l.over[1] || g.stride() > 1 && s.limit.Y < 8
		} else {
			l.over[0] = l.over[0] || g.count.X < min(g.Bounds.Dx(), leastCells)
			l.over[1] = l.over[1] || g.count.Y < min(g.Bounds.Dy(), leastCells)
		}
	}
}

func (l *layout) fits(s spacing) bool {
	size := l.root.measure(s)
	return size.X <= l.room.X && size.Y <= l.room.Y
}

// largest returns the largest limit that fits. If none does, the body scrolls, and a grid with its titles may fill the room.
func largest(least, room int, fits func(limit int) bool) int {
	count := sort.Search(max(room-least+1, 0), func(i int) bool { return !fits(least + i) })
	if count == 0 {
		return max(room-2, 1)
	}
	return least + count - 1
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

// painter draws a layout on the canvas of the body.
type painter struct {
	canvas.Canvas
	*Display
	focused bool
}

func (p painter) node(n *node, faint bool) {
	at, t := n.at.Sub(p.offset), p.Theme
	if !(image.Rectangle{at, at.Add(n.size)}).Overlaps(image.Rect(0, 0, p.Width(), p.Height())) {
		return
	}
	switch {
	case n.box != nil:
		faint = faint || n.box.Faint
		p.box(n, at, faint)
		p.node(n.inner, faint)
	case n.grid != nil:
		p.grid(n.grid, faint)
	}
	for _, span := range n.text {
		if faint {
			span.Style = t.Faint
		}
		at.X = p.Write(at.X, at.Y, span.Text, span.Style)
	}
	for _, row := range n.rows {
		for _, cell := range row {
			p.node(cell, faint)
		}
	}
}

func (p painter) box(n *node, at image.Point, faint bool) {
	t, title := p.Theme, n.box.Title
	edge, style := t.Muted, t.Strong
	if faint {
		edge, style = t.Border, t.Faint
	}
	if n.box.Framed {
		widget.Frame(p.Canvas, image.Rectangle{at, at.Add(n.size)}, edge)
		if title != "" {
			title = " " + title + " "
		}
	}
	p.Write(at.X+(n.size.X-canvas.TextWidth(title))/2, at.Y, title, style)
}
