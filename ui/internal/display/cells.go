package display

import (
	"image"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

const bar = '│' // the side of an outline

// marks run from the weakest to the strongest.
var marks = [...]widget.Mark{widget.Copy, {bar, 0}, {0, bar}, {bar, bar}, widget.Linked, widget.Cursor}

func (p painter) grid(g *grid) {
	t, place := p.Theme, g.place.Sub(p.offset)
	title, cursor := t.Text, p.cursorIn(g)
	if !cursor.Empty() && p.focused {
		title = t.Focus
	}
	label := func(text string, y int, style canvas.Style) {
		if runes := []rune(text); len(runes) > place.Dx() {
			text = string(runes[:place.Dx()-1]) + "…"
		}
		p.Write(place.Min.X+(place.Dx()-canvas.TextWidth(text)+1)/2, y, text, style)
	}
	label(g.Title, place.Min.Y, title)
	label(g.Caption, place.Max.Y-1, t.Muted)
	if g.shaded {
		p.heat(g, cursor)
	} else {
		p.numbers(g, cursor)
	}
}

// scrollTo returns the first cell in sight of a grid, which shows what is marked and the cursor.
func (p painter) scrollTo(g *grid) image.Point {
	first, known := p.scrolled[g.key]
	switch {
	case g.count == g.Bounds.Size():
		first = g.Bounds.Min
	case g.matrix != nil && !g.matrix.shaded:
		first = scroll(p.scrollTo(g.matrix).Sub(g.matrix.Bounds.Min).Add(g.Bounds.Min), g.count, g.Bounds, p.cursorIn(g))
	default:
		if !known {
			first = g.Bounds.Min
		}
		linked, selected := g.marked()
		first = scroll(first, g.count, g.Bounds, linked, selected, p.cursorIn(g))
	}
	p.scrolled[g.key] = first
	return first
}

// cursorIn returns the cell of the cursor, or nothing if that is in another grid.
func (p painter) cursorIn(g *grid) image.Rectangle {
	if g.ID == "" || g.ID != p.cursor.Grid {
		return image.Rectangle{}
	}
	return explain.Unit(p.cursor.At)
}

// inSight returns the cells to draw.
func (p painter) inSight(g *grid) (seen image.Rectangle, cells []diagram.Cell) {
	first := p.scrollTo(g)
	seen, widest := image.Rectangle{first, first.Add(g.count)}, 0
	for at := range diagram.Points(seen) {
		cell := g.Cell(at)
		cells, widest = append(cells, cell), max(widest, canvas.TextWidth(cell.Text))
	}
	if widest > g.textWidth { // The sample missed it, so fewer columns fit.
		g.textWidth = widest
		g.count.X = max((g.area.X-1-g.shared())/g.pitch().X, 1)
		return p.inSight(g)
	}
	return seen, cells
}

func (p painter) numbers(g *grid, cursor image.Rectangle) {
	t := p.Theme
	seen, cells := p.inSight(g)
	corner, pitch, inset := g.corner().Sub(p.offset), g.pitch(), (g.spacing.margin+1)/2
	looks := make([]widget.Cell, g.count.X)
	for y := range g.count.Y {
		top := corner.Y + y*pitch.Y
		line := top + g.textLine()
		for x := range looks {
			at := seen.Min.Add(image.Pt(x, y))
			looks[x] = p.look(g, cells[y*g.count.X+x], at)
			if at.In(cursor) && p.focused {
				looks[x].Mark, looks[x].Style = widget.Cursor, t.Selected
			}
			look, left := looks[x], corner.X+x*pitch.X
			p.Sub(left+g.shared(), top, pitch.X, pitch.Y).Fill(look.Style)
			p.Write(left+inset+g.textWidth-canvas.TextWidth(look.Text), line, look.Text, look.Style)
		}
		// Where two marks want one column, the stronger is drawn last, and equal ones join into one pair.
		for _, mark := range marks {
			for x, look := range looks {
				for side, next := range [2]int{x - 1, x + 1} {
					joined := g.shared() == 1 && next >= 0 && next < len(looks) && looks[next].Mark == mark
					if look.Mark == mark && mark[side] != 0 && !joined {
						p.Set(corner.X+x*pitch.X+inset-1+side*(g.textWidth+1), line, mark[side], look.Style)
					}
				}
			}
		}
	}
	p.numbering(g, seen, cursor)
	if g.Ruler != nil {
		p.ruler(g, seen)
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

// numbering writes the numbers of the rows in sight, and of as many columns as stand apart.
func (p painter) numbering(g *grid, seen, cursor image.Rectangle) {
	gutter, corner, pitch := g.gutter(), g.corner().Sub(p.offset), g.pitch()
	if gutter.Y == 0 {
		return
	}
	write := func(end, y, number int, chosen bool) {
		text, style := strconv.Itoa(number), p.Theme.Faint
		if chosen {
			style = p.Theme.Focus
		}
		p.Write(end-len(text), y, text, style)
	}
	for y := seen.Min.Y; y < seen.Max.Y; y++ {
		write(corner.X, corner.Y+(y-seen.Min.Y)*pitch.Y+g.textLine(), y*g.Numbering.Y, y == cursor.Min.Y && !cursor.Empty())
	}
	every := len(strconv.Itoa((seen.Max.X-1)*g.Numbering.X))/pitch.X + 1
	for x := seen.Min.X; x < seen.Max.X; x += every {
		end := corner.X + (x-seen.Min.X)*pitch.X + (g.spacing.margin+1)/2 + g.textWidth
		write(end, corner.Y-1, x*g.Numbering.X, x == cursor.Min.X && !cursor.Empty())
	}
}

// look gives a cell its text, style and marks.
func (p painter) look(g *grid, cell diagram.Cell, at image.Point) widget.Cell {
	t := p.Theme
	look := widget.Cell{Text: cell.Text, Style: t.Faint}
	switch {
	case cell.Kind == diagram.Pending:
		look.Text = ""
	case cell.Mark == diagram.Tinted && cell.Kind == diagram.Own:
		look.Style = t.LinkCell(cell.Link)
	case cell.Mark == diagram.Tinted:
		look.Style = t.LinkText(cell.Link)
	case cell.Kind != diagram.Own && (cell.Text == "" || cell.Text == "0" && !g.copies && cell.Mark != diagram.Selected):
		look.Text = "·"
	case cell.Kind != diagram.Own:
		look.Mark = widget.Copy
	case cell.Text == "" && cell.Mark == diagram.Unmarked:
		look.Text = "□"
	case cell.Text == "":
		look.Text = "■"
	case p.ForLesson && (g.Role == diagram.Input || g.Role == diagram.Weights):
		look.Style = t.Value(0)
	default:
		look.Style = t.Value(g.share(cell.Value))
	}
	for _, outline := range g.Outlines {
		for side, edge := range [2]int{outline.Min.X, outline.Max.X - 1} {
			if at.In(outline) && at.X == edge && look.Mark != widget.Copy {
				look.Mark[side] = bar
			}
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
