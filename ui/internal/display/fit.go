package display

import (
	"image"
	"slices"
	"sort"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
)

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
	{margin: 1, lines: 1, gap: image.Pt(1, 1)},
	{margin: 2, lines: 1, gap: image.Pt(1, 0)},
	{margin: 1, lines: 1, gap: image.Pt(1, 0)},
}

var largeSpacings = []spacing{
	{margin: 10, lines: 5, gap: image.Pt(5, 2)},
	{margin: 6, lines: 3, gap: image.Pt(4, 1)},
}

// leastLimit is the smallest that a grid is cropped to. Beyond that the whole body scrolls.
var leastLimit = image.Pt(13, 3)

// fit takes the roomiest spacing in which all numbers fit. If there is none, it
// shades the large grids and crops the others, as little as it can.
func (l *layout) fit(room image.Point, detail Detail) {
	l.room, l.whole = room, false
	for _, g := range l.grids {
		g.shaded = detail == Shades || detail == Fitting && (g.Picture != nil || g.Dots.X > 0 || g.exceeds(room))
	}
	if !slices.ContainsFunc(l.grids, func(g *grid) bool { return g.shaded }) {
		tried := spacings
		if l.large {
			tried = slices.Concat(largeSpacings, spacings)
		}
		l.whole = slices.ContainsFunc(tried, func(s spacing) bool {
			s.limit = room.Mul(2)
			l.spacing = s
			return l.fits(s)
		})
	}
	if !l.whole {
		for _, g := range l.grids {
			g.shaded = g.shaded || detail == Fitting && g.large()
		}
		l.spacing = l.squeeze()
	}
	l.root.measure(l.spacing)
	l.root.place(image.Point{})
}

// squeeze returns the spacing with the largest limits that fit.
func (l *layout) squeeze() spacing {
	s, room := spacings[len(spacings)-1], l.room
	size := func(across, down int) image.Point {
		s.limit = image.Pt(across, down)
		return l.root.measure(s)
	}
	down := largest(leastLimit.Y, room.Y, func(limit int) bool { return size(leastLimit.X, limit).Y <= room.Y })
	across := largest(leastLimit.X, room.X, func(limit int) bool { return size(limit, down).X <= room.X })
	// A heat map grows along both axes, so its width may have made it too tall again.
	down = largest(leastLimit.Y, room.Y, func(limit int) bool { return limit <= down && size(across, limit).Y <= room.Y })
	s.limit = image.Pt(across, down)
	for _, gap := range [...]image.Point{{0, 1}, {2, 0}} { // Room that is left over parts the grids.
		roomier := s
		roomier.gap = s.gap.Add(gap)
		if l.fits(roomier) {
			s = roomier
		}
	}
	return s
}

func (l *layout) fits(s spacing) bool {
	size := l.root.measure(s)
	return size.X <= l.room.X && size.Y <= l.room.Y
}

// largest returns the largest limit that fits. If none does, the body scrolls, and one grid may fill the room.
func largest(least, room int, fits func(limit int) bool) int {
	count := sort.Search(max(room-least+1, 0), func(i int) bool { return !fits(least + i) })
	if count == 0 {
		return max(room-2, 1)
	}
	return least + count - 1
}

// lack says how far the layout falls short, across and down, of showing some cells along each side of every grid.
func (l *layout) lack(cells int) (lack image.Point) {
	const tall = 30 // lines, in which grids should not touch
	leastHeat := image.Pt(18, 8)
	add := func(p image.Point) { lack = lack.Add(image.Pt(max(p.X, 0), max(p.Y, 0))) }
	add(l.root.size.Sub(l.room).Mul(len(l.grids)))
	if !l.whole && l.spacing.gap.Y == 0 && l.room.Y >= tall {
		lack.Y++
	}
	for _, g := range l.grids {
		if !g.shaded {
			add(image.Pt(min(g.Bounds.Dx(), cells), min(g.Bounds.Dy(), cells)).Sub(g.count))
		} else if g.stride() > 1 {
			add(leastHeat.Sub(l.spacing.limit))
		}
	}
	return lack
}

// chooseRoom tells the source of less and less room, and keeps along each axis the most that lacks the least.
// Only a layout shows how many columns a cell takes.
func (d *Display) chooseRoom() {
	const tries, everything = 8, 1 << 20
	d.cells, d.textLines = image.Pt(d.size.X/2, d.size.Y), 0
	detail, wanted := d.Detail, 9 // So many cells along each side are worth more than a further grid.
	if detail == Fitting && d.largestGrid(d.cells) > d.largestGrid(d.cells.Div(4)) {
		detail, wanted = Numbers, everything // It crops its grids to the room, so their numbers can be made to fit.
	}
	best, least := d.cells, image.Pt(everything, everything)
	for range tries {
		lack := d.arrange(detail).lack(wanted)
		if lack == (image.Point{}) {
			return
		}
		if lack.X < least.X {
			best.X, least.X = d.cells.X, lack.X
		}
		if lack.Y < least.Y {
			best.Y, least.Y = d.cells.Y, lack.Y
		}
		if lack.X > 0 {
			d.cells.X = max(d.cells.X*7/8, 1)
		}
		if lack.Y > 0 {
			d.cells.Y = max(d.cells.Y*9/10, 1)
		}
	}
	d.cells = best
}

// largestGrid returns the cells of the largest grid that the source draws for some room.
func (d *Display) largestGrid(room image.Point) (cells int) {
	for g := range diagram.Grids(d.source.Draw(d.frame(room)).Body) {
		cells = max(cells, g.Bounds.Dx()*g.Bounds.Dy())
	}
	return cells
}
