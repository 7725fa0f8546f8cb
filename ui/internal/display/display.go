// Package display draws any diagram.Source in a terminal, and moves a cursor through it.
// In every point X is the column and Y the row.
package display

import (
	"image"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// Detail says whether grids show numbers or shades.
type Detail uint8

// The details.
const (
	Fitting Detail = iota // numbers, but a heat map for a large grid whose numbers do not fit
	Numbers
	Shades
)

// Display is a source with a cursor. Show is called before any other method.
type Display struct {
	Theme  *theme.Theme
	Detail Detail
	// ForLesson lets cells grow to several lines, and leaves inputs and weights unshaded so that their marks stand out.
	ForLesson bool

	source diagram.Source
	cursor diagram.Cursor
	step   int // of the animation, as last played

	size      image.Point // of the canvas, as last drawn
	cells     image.Point // the room that the source is told of; zero until it is chosen
	textLines int         // the most so far, so that the grids stay put while the cursor moves
	page      *page       // nil once something has changed

	body     image.Rectangle        // on the screen, as last drawn
	offset   image.Point            // of a body that is too large for its room
	scrolled map[string]image.Point // the first cell in sight of each cropped grid
	textTop  int                    // the first line of text in sight
}

// page is a diagram, laid out for a size of canvas.
type page struct {
	diagram.Diagram
	*layout
	head, text []widget.Line
	textHeight int
}

// Show changes the source, and puts the cursor on the nearest cell that it has.
func (d *Display) Show(source diagram.Source, at diagram.Cursor) {
	d.source, d.cells = source, image.Point{}
	d.MoveTo(at)
}

// MoveTo puts the cursor on the nearest cell that exists.
func (d *Display) MoveTo(at diagram.Cursor) { d.cursor, d.page, d.textTop = at, nil, 0 }

// Restyle follows a change of the theme.
func (d *Display) Restyle() { d.page = nil }

// Cursor returns a cell that exists.
func (d *Display) Cursor() diagram.Cursor {
	d.current()
	return d.cursor
}

// Fits reports whether the numbers of every grid fit a size of canvas, with the source leaving out none.
func (d *Display) Fits(size image.Point) bool {
	d.resize(size)
	p := d.current()
	whole := d.source.Draw(d.frame(d.cells.Mul(4)))
	return p.whole && len(newLayout(d.Theme, whole.Body).grids) == len(p.grids)
}

func (d *Display) resize(size image.Point) {
	if size != d.size {
		d.size, d.cells, d.page = size, image.Point{}, nil
	}
}

// current lays out the diagram of the cursor, unless it has done so.
func (d *Display) current() *page {
	if d.page != nil {
		return d.page
	}
	if d.size == (image.Point{}) {
		d.size = image.Pt(80, 17) // A key may come before the first frame.
	}
	if d.cells == (image.Point{}) {
		d.chooseRoom()
	}
	d.page = d.arrange(d.Detail)
	if d.page.find(d.cursor.Grid) == nil && d.cursor != d.source.Start() {
		d.cursor = d.source.Start()
		d.page = d.arrange(d.Detail)
	}
	if g := d.page.find(d.cursor.Grid); g != nil {
		d.cursor.At = diagram.Nearest(d.cursor.At, g.Bounds)
	}
	return d.page
}

func (d *Display) frame(cells image.Point) diagram.Frame {
	return diagram.Frame{Cursor: d.cursor, Room: cells, Dots: cells.Mul(2)}
}

// arrange shares the canvas among the heading, the body and the text.
func (d *Display) arrange(detail Detail) *page {
	t, width := d.Theme, d.size.X-2
	p := &page{Diagram: d.source.Draw(d.frame(d.cells))}
	p.head = heading(t, p.Diagram, width, 1+d.size.Y/30)
	p.text = Text(t, p.Diagram, width)
	rest := d.size.Y - len(p.head)
	d.textLines = min(max(d.textLines, len(p.text)), rest/4)
	p.layout = newLayout(t, p.Body)
	p.large = d.ForLesson
	p.fit(image.Pt(d.size.X, rest-d.textLines), detail)
	if g := p.keyed(d.cursor.Grid); g != nil {
		p.text = append(p.text, g.legend(t, g.ID == d.cursor.Grid))
		d.textLines = min(max(d.textLines, len(p.text)), rest/4)
		p.fit(image.Pt(d.size.X, rest-d.textLines), detail)
	}
	p.textHeight = rest - min(p.root.size.Y, p.room.Y)
	return p
}

// Text returns a diagram's lines and notes, wrapped to a width.
func Text(t *theme.Theme, d diagram.Diagram, width int) (text []widget.Line) {
	for _, line := range d.Lines {
		text = append(text, wrapSum(t, line, width)...)
	}
	return widget.Wrap(width, append(text, widget.Texts(t.Muted, d.Notes...)...)...)
}

// wrapSum breaks a line before its signs, so that a term stays whole.
func wrapSum(t *theme.Theme, line explain.Line, width int) []widget.Line {
	terms := []widget.Line{nil}
	for i, span := range widget.Styled(t, line) {
		if line[i].Meaning == explain.Sign {
			terms = append(terms, nil)
		}
		terms[len(terms)-1] = append(terms[len(terms)-1], span)
	}
	return widget.Flow(width, 0, terms...)
}

// heading is the title, with as many facts as fit some lines.
func heading(t *theme.Theme, d diagram.Diagram, width, height int) []widget.Line {
	if d.Title == "" && d.Facts == nil {
		return nil
	}
	items := append(widget.Texts(t.Strong, d.Title), widget.Texts(t.Muted, d.Facts...)...)
	lines := widget.Flow(width, 3, items...)
	return lines[:min(len(lines), height)]
}

// Draw shows the title, the grids, and the lines and notes below them.
func (d *Display) Draw(c canvas.Canvas, focused bool) {
	d.resize(c.Bounds().Size())
	p, t := d.current(), d.Theme
	widget.DrawLines(c, 1, 0, p.head)
	// Spare lines go between the heading, the body and the text.
	gap := min(max(p.textHeight-len(p.text), 0)/2, 1+c.Height()/30)
	_, c = c.SplitY(len(p.head) + gap)
	body, c := c.SplitY(min(p.root.size.Y, p.room.Y))
	d.drawBody(body, focused)

	c = c.Sub(1, gap, c.Width()-2, c.Height())
	if len(p.text) <= c.Height() {
		indent := min((c.Width()-widget.Widest(p.text))/2, (c.Width()-p.root.size.X)/2)
		widget.DrawLines(c, max(indent, 0), 0, p.text)
		return
	}
	d.textTop = max(min(d.textTop, len(p.text)-c.Height()), 0)
	widget.DrawLines(c, 0, 0, p.text[d.textTop:][:c.Height()])
	if more := len(p.text) - d.textTop - c.Height(); more > 0 {
		widget.Text(t.Muted, " … %d more ", more).Add(t.Key, "pgdn").DrawRight(c, c.Height()-1)
	}
}

// Needs returns the characters that the body takes on a canvas of some size.
func (d *Display) Needs(size image.Point) image.Point {
	d.resize(size)
	return d.current().root.size
}

// DrawBody is Draw for a source that has no words. It centres the body.
func (d *Display) DrawBody(c canvas.Canvas) {
	spare := max(c.Height()-d.Needs(c.Bounds().Size()).Y, 0)
	_, c = c.SplitY((spare + 1) / 2)
	d.drawBody(c, true)
}

// drawBody centres the body, or else scrolls it to the cursor and points to what is out of sight.
func (d *Display) drawBody(c canvas.Canvas, focused bool) {
	p, room := d.page, c.Bounds().Size()
	d.body = c.Bounds()
	var keep image.Rectangle
	if g := p.find(d.cursor.Grid); g != nil {
		keep = g.place
	}
	d.offset = scroll(d.offset, room, image.Rectangle{Max: p.root.size}, keep.Inset(-1), keep)
	if p.root.size.X < room.X {
		d.offset.X = (p.root.size.X - room.X) / 2
	}
	if d.scrolled == nil {
		d.scrolled = map[string]image.Point{}
	}
	painter{c, d, focused}.node(p.root)
	for _, more := range []struct {
		hidden bool
		x, y   int
		arrow  string
	}{
		{d.offset.X > 0, 0, room.Y / 2, "←"}, {d.offset.X+room.X < p.root.size.X, room.X - 1, room.Y / 2, "→"},
		{d.offset.Y > 0, room.X - 6, 0, "↑ more"}, {d.offset.Y+room.Y < p.root.size.Y, room.X - 6, room.Y - 1, "↓ more"},
	} {
		if more.hidden {
			c.Write(more.x, more.y, more.arrow, d.Theme.Key)
		}
	}
}

// scroll moves the corner of a window of some size within all, as little as it takes to hold each of keep in turn.
func scroll(first, size image.Point, all image.Rectangle, keep ...image.Rectangle) image.Point {
	for _, r := range keep {
		if !r.Empty() {
			first = image.Pt(min(max(first.X, r.Max.X-size.X), r.Min.X), min(max(first.Y, r.Max.Y-size.Y), r.Min.Y))
		}
	}
	all.Max = all.Max.Sub(size).Add(image.Pt(1, 1))
	return diagram.Nearest(first, all)
}
