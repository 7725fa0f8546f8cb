package display

import (
	"image"
	"math"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// grid is a diagram's grid as it is laid out: its title, its cells, and its caption.
type grid struct {
	*diagram.Grid
	key    string // tells it from the others, also without an ID
	shaded bool
	place  image.Rectangle

	textWidth int // of the widest cell; zero until it is needed
	spacing   spacing
	scale     widget.Scale // of a heat map
	area      image.Point  // the characters that the cells take
	count     image.Point  // the cells in sight
}

const (
	largeGrid = 512  // cells
	searched  = 4096 // the most cells that are read to find the marked ones
	sampled   = 256  // the most cells that decide the width
)

func (g *grid) cellCount() int { return g.Bounds.Dx() * g.Bounds.Dy() }

func (g *grid) large() bool { return g.cellCount() >= largeGrid }

// exceeds reports whether a large grid would not fit some room even with numbers of one digit.
func (g *grid) exceeds(room image.Point) bool {
	return g.large() && (2*g.Bounds.Dx() > room.X || g.Bounds.Dy() > room.Y)
}

// nth returns a cell by its place in reading order.
func (g *grid) nth(i int) image.Point {
	return g.Bounds.Min.Add(image.Pt(i%g.Bounds.Dx(), i/g.Bounds.Dx()))
}

func (g *grid) pitch() image.Point { return image.Pt(g.textWidth+g.spacing.margin, g.spacing.lines) }

// shared is 1 if neighbours share the column for marks, which takes one more at the end.
func (g *grid) shared() int { return g.spacing.margin % 2 }

func (g *grid) measure(s spacing) image.Point {
	g.spacing = s
	if g.shaded {
		g.measureHeat()
	} else {
		g.measureNumbers()
	}
	size := g.area
	for _, text := range [...]string{g.Title, g.Caption} {
		if text != "" {
			size = image.Pt(max(size.X, min(canvas.TextWidth(text), s.limit.X)), size.Y+1)
		}
	}
	return size
}

func (g *grid) measureNumbers() {
	if g.textWidth == 0 {
		g.textWidth = 1
		// An odd step does not keep to one column of the usual even sizes.
		for i := 0; i < g.cellCount(); i += g.cellCount()/sampled | 1 {
			g.textWidth = max(g.textWidth, canvas.TextWidth(g.Cell(g.nth(i)).Text))
		}
	}
	pitch, limit := g.pitch(), g.spacing.limit
	g.count.X = min(max((limit.X-g.shared())/pitch.X, 1), g.Bounds.Dx())
	g.count.Y = min(max(limit.Y/pitch.Y, 1), g.Bounds.Dy())
	g.area = image.Pt(g.count.X*pitch.X+g.shared(), g.count.Y*pitch.Y)
	if g.count != g.Bounds.Size() {
		g.area.X++ // for the arrows
	}
}

// corner returns where the cells start in the layout.
func (g *grid) corner() image.Point {
	return g.place.Min.Add(image.Pt((g.place.Dx()-g.area.X)/2, min(len(g.Title), 1)))
}

// cellAt returns the cell nearest to a point of the layout, given the first one in sight.
func (g *grid) cellAt(at, first image.Point) image.Point {
	at = nearest(at.Sub(g.corner()), image.Rectangle{Max: g.area})
	if g.shaded {
		return nearest(g.cellOf(image.Pt(at.X-1, 2*at.Y)), g.Bounds)
	}
	return nearest(first.Add(image.Pt(at.X/g.pitch().X, at.Y/g.pitch().Y)), g.Bounds)
}

// marked returns the cells that the selection involves, and the one that is selected.
func (g *grid) marked() (linked, selected image.Rectangle) {
	for _, outline := range g.Outlines {
		linked = linked.Union(outline)
	}
	region := g.Bounds
	if g.cellCount() > searched {
		region = linked.Intersect(g.Bounds)
	}
	if region.Dx()*region.Dy() > searched {
		return linked, selected
	}
	var found image.Rectangle
	for y := region.Min.Y; y < region.Max.Y; y++ {
		for x := region.Min.X; x < region.Max.X; x++ {
			switch at := image.Pt(x, y); g.Cell(at).Mark {
			case diagram.Linked:
				found = found.Union(explain.Unit(at))
			case diagram.Selected:
				selected = explain.Unit(at)
			}
		}
	}
	if !found.Empty() {
		linked = found
	}
	return linked, selected
}

// entry returns the cell on which the cursor comes in.
func (g *grid) entry() image.Point {
	linked, selected := g.marked()
	if !selected.Empty() {
		return selected.Min
	}
	return nearest(image.Pt(max(linked.Min.X, 0), max(linked.Min.Y, 0)), g.Bounds)
}

func (p painter) grid(g *grid, faint bool) {
	t, place := p.Theme, g.place.Sub(p.offset)
	title, caption := t.Text, t.Muted
	cursor := image.Rectangle{}
	switch {
	case g.ID != "" && g.ID == p.cursor.Grid:
		cursor = explain.Unit(p.cursor.At)
		if p.focused {
			title = t.Focus
		}
	case faint:
		title, caption = t.Faint, t.Faint
	}
	label := func(text string, y int, style canvas.Style) {
		if runes := []rune(text); len(runes) > place.Dx() {
			text = string(runes[:place.Dx()-1]) + "…"
		}
		p.Write(place.Min.X+(place.Dx()-canvas.TextWidth(text)+1)/2, y, text, style)
	}
	label(g.Title, place.Min.Y, title)
	label(g.Caption, place.Max.Y-1, caption)
	if g.shaded {
		p.heat(g, cursor)
	} else {
		p.numbers(g, cursor, faint)
	}
}

// inSight scrolls a cropped grid to what is marked and to the cursor, and returns its cells.
func (p painter) inSight(g *grid, cursor image.Rectangle) (seen image.Rectangle, cells []diagram.Cell) {
	first := g.Bounds.Min
	if g.count != g.Bounds.Size() {
		last, known := p.scrolled[g.key]
		if known {
			first = last
		}
		linked, selected := g.marked()
		first = scroll(first, g.count, g.Bounds, linked, selected, cursor)
	}
	p.scrolled[g.key] = first
	seen, widest := image.Rectangle{first, first.Add(g.count)}, 0
	for y := seen.Min.Y; y < seen.Max.Y; y++ {
		for x := seen.Min.X; x < seen.Max.X; x++ {
			cells = append(cells, g.Cell(image.Pt(x, y)))
			widest = max(widest, canvas.TextWidth(cells[len(cells)-1].Text))
		}
	}
	if widest > g.textWidth { // The sample missed it, so fewer columns fit.
		g.textWidth = widest
		g.count.X = max((g.area.X-1-g.shared())/g.pitch().X, 1)
		return p.inSight(g, cursor)
	}
	return seen, cells
}

func (p painter) numbers(g *grid, cursor image.Rectangle, faint bool) {
	t := p.Theme
	seen, cells := p.inSight(g, cursor)
	corner, pitch, inset := g.corner().Sub(p.offset), g.pitch(), (g.spacing.margin+1)/2
	looks := make([]widget.Cell, g.count.X)
	for y := range g.count.Y {
		top := corner.Y + y*pitch.Y
		for x := range looks {
			at := seen.Min.Add(image.Pt(x, y))
			looks[x] = p.look(g, cells[y*g.count.X+x], at, faint)
			if at.In(cursor) && p.focused {
				looks[x].Mark, looks[x].Style = widget.Cursor, t.Selected
			}
			look, left := looks[x], corner.X+x*pitch.X
			p.Sub(left+g.shared(), top, pitch.X, pitch.Y).Fill(look.Style)
			p.Write(left+inset+g.textWidth-canvas.TextWidth(look.Text), top, look.Text, look.Style)
		}
		// Where two marks want one column, the stronger is drawn last, and equal ones join into one pair.
		for _, mark := range [...]widget.Mark{{'│', 0}, {0, '│'}, {'│', '│'}, widget.Copy, widget.Linked, widget.Cursor} {
			for x, look := range looks {
				for side, next := range [2]int{x - 1, x + 1} {
					joined := g.shared() == 1 && next >= 0 && next < len(looks) && looks[next].Mark == mark
					if look.Mark == mark && mark[side] != 0 && !joined {
						p.Set(corner.X+x*pitch.X+inset-1+side*(g.textWidth+1), top, mark[side], look.Style)
					}
				}
			}
		}
	}
	right, bottom := corner.X+g.area.X-1, corner.Y+g.area.Y-1
	for _, more := range []struct {
		hidden bool
		y      int
		arrow  rune
	}{
		{seen.Min.X > g.Bounds.Min.X, (corner.Y + bottom) / 2, '←'},
		{seen.Max.X < g.Bounds.Max.X, (corner.Y + bottom) / 2, '→'},
		{seen.Min.X > g.Bounds.Min.X && seen.Max.X < g.Bounds.Max.X, (corner.Y + bottom) / 2, '↔'},
		{seen.Min.Y > g.Bounds.Min.Y, corner.Y, '↑'}, {seen.Max.Y < g.Bounds.Max.Y, bottom, '↓'},
	} {
		if more.hidden {
			p.Set(right, more.y, more.arrow, t.Key)
		}
	}
}

// look gives a cell its text, style and marks.
func (p painter) look(g *grid, cell diagram.Cell, at image.Point, faint bool) widget.Cell {
	t := p.Theme
	look := widget.Cell{Text: cell.Text, Style: t.Faint}
	switch {
	case cell.Kind == diagram.Pending:
		look.Text = ""
	case cell.Kind != diagram.Own && (cell.Text == "" || cell.Text == "0"):
		look.Text = "·"
	case cell.Kind != diagram.Own:
		look.Mark = widget.Copy
	case !faint && cell.Text != "":
		look.Style = t.Value(cell.Value / max(-g.Low, g.High, math.SmallestNonzeroFloat64))
	}
	for _, outline := range g.Outlines {
		if at.In(outline) && at.X == outline.Min.X {
			look.Mark[0] = '│'
		}
		if at.In(outline) && at.X == outline.Max.X-1 {
			look.Mark[1] = '│'
		}
		if at.In(outline) && cell.Kind != diagram.Own && look.Mark[0] != look.Mark[1] && look.Text != "·" {
			look.Mark = widget.Copy
		}
	}
	switch cell.Mark {
	case diagram.Linked:
		look.Mark, look.Style = widget.Linked, t.LinkCell(cell.Link)
	case diagram.Selected:
		look.Mark, look.Style = widget.Linked, t.Selected
	}
	return look
}
