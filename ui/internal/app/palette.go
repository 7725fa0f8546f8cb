package app

import (
	"image"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// palette finds anything by its name.
type palette struct {
	editor
	places []item // all but the actions, which are read afresh from the keys
	query  string // the one that chosen and top belong to

	chosen, top int
	box, list   image.Rectangle // as last drawn
}

func (m *Model) paletteKey() keys.Binding {
	return keys.Action("find", "find anything by name", func() {
		m.help, m.palette = nil, &palette{editor: newEditor(""), places: m.places()}
	}, "ctrl+p").Named()
}

// activeKeys returns the palette's keys while it is open, and else the usual ones.
func (m *Model) activeKeys() keys.Table {
	if m.palette == nil {
		return m.keys()
	}
	return keys.Table{
		keys.Pair("up", "down", "choose", "", m.movePalette).Labelled("↑↓"),
		keys.Pair("ctrl+p", "ctrl+n", "", "", m.movePalette),
		keys.Pair("shift+tab", "tab", "", "", m.movePalette),
		keys.Pair("pgup", "pgdown", "", "", func(step int) { m.movePalette(step * m.palette.list.Dy()) }),
		keys.Action("go", "", m.runChosen, "enter"),
		keys.Action("close", "", func() { m.palette = nil }, "esc"),
	}
}

// matches returns the items that the query finds, the best first, and keeps the choice among them.
func (m *Model) matches() []item {
	p := m.palette
	if p.query != p.Value() {
		p.query, p.chosen, p.top = p.Value(), 0, 0
	}
	found := filter(m.items(), p.query)
	p.chosen = max(min(p.chosen, len(found)-1), 0)
	return found
}

// filter keeps the items that match every word of a query, and sorts them by their scores.
func filter(items []item, query string) (found []item) {
	for _, it := range items {
		matches := true
		for word := range strings.FieldsSeq(query) {
			score, ok := it.match(word)
			it.score, matches = it.score+score, matches && ok
		}
		if matches {
			found = append(found, it)
		}
	}
	slices.SortStableFunc(found, func(a, b item) int { return b.score - a.score })
	return found
}

// match scores one word. From the best to the worst, it is the item's key, its
// kind, the start of a word of its name, any part of its name, a part of its
// description, or letters of its name in their order. Among equals, short
// names and early matches come first.
func (it item) match(word string) (score int, ok bool) {
	const rank = 1000
	lower, name := strings.ToLower(word), " "+strings.ToLower(strings.ReplaceAll(it.name, "_", " "))
	part := strings.ReplaceAll(lower, "_", " ")
	switch {
	case word == it.key && len(word) == 1:
		return 5 * rank, true
	case lower == it.kind || lower == it.kind+"s":
		return 4 * rank, true
	case strings.Contains(name, " "+part):
		return 3*rank - strings.Index(name, " "+part) - len(name), true
	case strings.Contains(name, part):
		return 2*rank - len(name), true
	case strings.Contains(" "+strings.ToLower(it.kind+" "+it.about), " "+lower):
		return rank, true
	}
	if letters := fuzzy.Find(word, []string{it.name}); len(letters) > 0 {
		return min(letters[0].Score, rank-1), true
	}
	return 0, false
}

func (m *Model) movePalette(step int) {
	last := len(m.matches()) - 1
	m.palette.chosen = max(min(m.palette.chosen+step, last), 0)
}

func (m *Model) runChosen() {
	if found := m.matches(); len(found) > 0 {
		chosen := found[m.palette.chosen]
		m.palette = nil
		chosen.do()
	}
}

// clickPalette runs the row under the mouse. A click outside closes the palette.
func (m *Model) clickPalette(at image.Point) {
	p := m.palette
	switch row := p.top + at.Y - p.list.Min.Y; {
	case !at.In(p.box):
		m.palette = nil
	case at.In(p.list) && row < len(m.matches()):
		p.chosen = row
		m.runChosen()
	}
}

// drawPalette draws the query above the matches, at the top of c.
func (m *Model) drawPalette(c canvas.Canvas) {
	const widest, tallest = 116, 32
	t, p, found := m.theme, m.palette, m.matches()
	width := min(c.Width(), widest)
	box := c.Sub((c.Width()-width)/2, 0, width, min(c.Height(), tallest))
	box.Fill(t.Text)
	panel := widget.Panel{Title: "Find", Subtitle: "an operator, view, preset, lesson or action", Focused: true}
	if len(found) > 0 {
		panel.Foot = widget.Text(t.Muted, "%d of %d", p.chosen+1, len(found))
	}
	query, rest := panel.Draw(box, t).SplitY(1)
	list, about := rest.SplitY(rest.Height() - 1)
	p.draw(query, t, ">")
	p.box, p.list = box.Bounds(), list.Bounds()
	if len(found) == 0 {
		widget.Text(t.Warning, "Nothing matches; try fewer letters").Draw(list, 1, 0)
		return
	}
	p.top = min(max(p.top, p.chosen+1-list.Height()), p.chosen)
	for y, it := range found[p.top:min(p.top+list.Height(), len(found))] {
		m.drawItem(list.Sub(0, y, list.Width(), 1), it, p.top+y == p.chosen)
	}
	widget.Text(t.Note, "%s", found[p.chosen].about).Draw(about, 1, 0)
}

// drawItem draws a row: the name, the key, and as much of the kind and the description as fits.
func (m *Model) drawItem(c canvas.Canvas, it item, chosen bool) {
	const nameWidth, keyWidth, leastAbout = 31, 10, 20
	t, mark := m.theme, " "
	name, key, kind, about := t.Text, t.Key, t.Faint, t.Muted
	if chosen {
		mark, name, key, kind, about = "▸", t.Selected, t.Selected, t.Selected, t.Selected
		c.Fill(t.Selected)
	}
	left, right := c.SplitX(min(nameWidth, c.Width()-keyWidth))
	widget.Text(name, "%s%s", mark, it.name).Draw(left, 0, 0)
	line := widget.Text(key, " %-*s", keyWidth-1, it.key)
	if withKind := line.Add(kind, " %-10s", it.kind); withKind.Width() <= right.Width() {
		line = withKind
	}
	if line.Width()+leastAbout <= right.Width() {
		line = line.Add(about, "%s", it.about)
	}
	line.Draw(right, 0, 0)
}
