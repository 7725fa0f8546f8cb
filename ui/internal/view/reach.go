package view

import (
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// aside explains the cell under the cursor, in place of the selected output.
type aside struct {
	heading, subject string
	sentence         widget.Line
	// item writes one of count examples, and is asked only for those that fit.
	count int
	item  func(i int) widget.Line
}

// lines fills a height that does not depend on the cell, so that the grids
// stand still under a moving cursor.
func (a *aside) lines(t *theme.Theme, room image.Point) []widget.Line {
	lines := widget.Wrap(room.X, a.sentence)
	var items []widget.Line
	for i := range min(a.count, maxWritten) {
		items = append(items, a.item(i))
	}
	for shown := len(items); shown > 0 && len(lines) < room.Y; shown-- {
		list := slices.Clone(items[:shown])
		if shown < a.count {
			list = append(list, widget.Text(t.Muted, "and %d more", a.count-shown))
		}
		if list = widget.Flow(room.X, 3, list...); len(lines)+len(list) <= room.Y {
			lines = append(lines, list...)
			break
		}
		shown = min(shown, room.Y*room.X/(items[0].Width()+3)+1)
	}
	return append(lines, make([]widget.Line, max(room.Y-len(lines), 0))...)
}

// retell explains whatever the cursor is on.
func (b *board) retell(room image.Point, tell func(image.Point) []widget.Line) []widget.Line {
	const tallest, forFacts = 8, 2
	switch {
	case b.aside != nil:
		return b.aside.lines(b.theme, image.Pt(room.X, max(min(len(tell(room)), room.Y), min(room.Y-forFacts, tallest), 2)))
	case b.preface != nil:
		lines := widget.Wrap(room.X, b.preface)
		return append(lines, tell(under(room, lines))...)
	}
	return tell(room)
}

// highlight brackets the cells of a pane that have a link, and no others.
func (b *board) highlight(p *pane, link func(at image.Point) (link int, ok bool)) {
	p.restyle(func(at image.Point, cell widget.Cell) widget.Cell {
		switch i, ok := link(at); {
		case ok && isMask(b.panes[0]) || ok && isMask(p):
			cell.Mark, cell.Style.Bold = widget.Linked, true // A link's colour would hide whether it is live.
		case ok:
			cell = linked(b.theme, cell, i)
		case cell.Mark == widget.Linked:
			cell.Mark = widget.Mark{}
		}
		return cell
	})
}

// cellName writes the element under the cursor, as in x[0,0,1,2].
func (p *pane) cellName(symbol string) string {
	return symbol + words.List(p.tensor.Spec.Shape.Index(p.offset(p.Cursor)))
}

// cursorAside starts the aside of the element under a pane's cursor with its name and value.
func (b *board) cursorAside(p *pane, symbol, subject string) *aside {
	name := p.cellName(symbol)
	b.aside = &aside{heading: name, subject: subject,
		sentence: widget.Text(b.theme.Strong, "%s = %s", name, p.tensor.Text(p.offset(p.Cursor)))}
	return b.aside
}

// slabAside says that the element under a pane's cursor feeds some outputs, and why it feeds all of an axis.
func (b *board) slabAside(p *pane, outputs explain.Slab, link int, why string) {
	t, a := b.theme, b.cursorAside(p, p.tensor.Name, "and what it feeds")
	a.sentence = a.sentence.Add(t.Text, " feeds %s: ", words.Plural(outputs.Len(b.scene.Output.Shape), "output")).
		Add(t.LinkText(link), "y%v", outputs)
	if slices.Contains(outputs, explain.Every) {
		a.sentence = a.sentence.Add(t.Muted, ", where : is every index of an axis %s.", why)
	}
}
