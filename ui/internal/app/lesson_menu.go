package app

import (
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// menu is the list of lessons.
type menu struct {
	choosing bool // it is open
	chosen   int
	typed    int // the number that the last keys have spelled
}

func (m *Model) menuKeys() keys.Table {
	c := &m.course
	find := m.paletteKey()
	find.Short = ""
	return keys.Table{
		keys.Arrows("choose", "", func(dx, dy int) {
			c.chosen, c.typed = keys.Around(c.chosen, dx+dy, len(c.lessons)), 0
		}).Labelled("↑↓"),
		{Keys: strings.Fields("0 1 2 3 4 5 6 7 8 9"), Label: "0-9", Short: "by number", Do: c.chooseByDigit},
		keys.Action("begin", "", m.beginLesson, "enter"), find,
		keys.Action("explorer", "", func() { c.choosing, c.current = false, nil }, "esc", "L"),
		keys.Action("quit", "", m.quit, "q"),
	}
}

// chooseByDigit goes on with the number so far if that gives a lesson, and otherwise starts another.
func (c *course) chooseByDigit(key string) {
	digit := int(key[0] - '0')
	c.typed = 10*c.typed + digit
	if c.typed > len(c.lessons) {
		c.typed = digit
	}
	if c.typed > 0 {
		c.chosen = min(c.typed, len(c.lessons)) - 1
	}
}

func (m *Model) menuRow(i int) []widget.Line {
	t, p := m.theme, m.course.lessons[i]
	style, mark, state := t.Text, " ", widget.Text(t.Muted, "%s", words.Plural(len(p.Steps), "step"))
	if i == m.course.chosen {
		style, mark = t.Selected, "▸"
	}
	switch score, allRight := p.score(); {
	case p.at > 0:
		state = widget.Text(t.Warning, "at step %d of %d", p.at+1, len(p.Steps))
	case p.finished && allRight:
		state = widget.Text(t.Good, "✓ %s", score)
	case p.finished:
		state = widget.Text(t.Warning, "%s", score)
	}
	return []widget.Line{widget.Text(style, "%s%2d  %s ", mark, i+1, p.Title), state}
}

func (m *Model) drawMenu(c canvas.Canvas) {
	t, width := m.theme, min(c.Width(), 80)
	var rows [][]widget.Line
	for i := range m.course.lessons {
		rows = append(rows, m.menuRow(i))
	}
	lines := widget.Table(2, rows...)
	welcome := widget.Wrap(width-widget.PagerMargin, widget.Text(t.Muted, "Each lesson takes a few minutes. "+
		"You predict a number, and then see why it is so. Wrong answers cost nothing."), nil)
	message := widget.Wrap(width-2, m.alert())
	if len(welcome)+len(lines)+2+len(message) <= c.Height() {
		lines = append(welcome, lines...)
	} else {
		lines = lines[max(m.course.chosen+1-max(c.Height()-2-len(message), 1), 0):]
	}
	c = centred(c, width, len(lines)+2+len(message))
	box, below := c.SplitY(c.Height() - len(message))
	new(widget.Pager).Draw(box, t, widget.Panel{Title: "Lessons", Focused: true}, lines, "↓")
	widget.DrawLines(below, 1, 0, message)
}
