package app

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// widestLesson is the most columns of a line of prose.
const widestLesson = 110

// drawCourse draws the menu, or the lesson's panel above its view, or else just the tab.
func (m *Model) drawCourse(c canvas.Canvas, corner widget.Line) {
	if m.course.choosing {
		m.drawMenu(c)
		return
	}
	if m.course.current != nil {
		c = m.drawLesson(c)
	}
	m.pointer.body = c.Bounds()
	switch t := m.tab; {
	case t.waiting():
	case m.asking() && t.caseView != nil:
		t.caseView.DrawQuestion(c, m.course.current.step().Question.Predict)
	case m.asking():
		m.field.DrawQuestion(c)
	case t.caseView == nil || m.lessonHidesSettings():
		t.settings.bounds = image.Rectangle{}
		t.view.Draw(c, true)
	default:
		m.drawCase(c, corner)
	}
}

// lessonHidesSettings reports whether one status line stands in for the settings, the
// notes and the verdict: they would give an answer away, or crowd the grids.
func (m *Model) lessonHidesSettings() bool {
	c := &m.course
	return c.choosing || m.asking() || c.current != nil && m.height < notesFrom && !m.tab.settings.focused
}

// lessonStatus is the message, or else the settings that the step is about.
func (m *Model) lessonStatus() []widget.Line {
	line, s := m.message(), &m.tab.settings
	if line != nil || m.prompt != nil || m.course.choosing || m.tab.scene == nil {
		lines := widget.Wrap(m.width-1, line)
		return lines[:min(len(lines), m.height/2)]
	}
	items := []widget.Line{widget.Text(m.theme.Focus, "%s", m.tab.scene.Case.Op.Name())}
	names, all := m.course.current.step().Settings, param.Names(s.params)
	if !m.asking() && !slices.Contains(names, all[s.chosen]) {
		names = append([]string{all[s.chosen]}, names...)
	}
	for _, name := range names {
		// An elementwise operator's shape is that of its output.
		i := slices.Index(all, name)
		if i >= 0 && (name != "shape" || !m.asking()) {
			items = append(items, s.chip(m.theme, i, 0))
		}
	}
	lines := widget.Flow(m.width-1, 1, items...)
	return lines[:min(len(lines), 2)]
}

// drawLesson draws the panel at the top of c, and returns the rest of c.
func (m *Model) drawLesson(c canvas.Canvas) canvas.Canvas {
	t, p := m.theme, m.course.current
	lines := widget.Wrap(min(c.Width()-widget.PagerMargin, widestLesson), m.lessonText()...)
	panel := widget.Panel{
		Title: fmt.Sprintf("%s, %d of %d:", p.Title, p.at+1, len(p.Steps)), Subtitle: p.step().Title, Focused: true,
		Foot: widget.Text(t.Muted, "the view is live; ").Add(t.Key, "enter").Add(t.Muted, " goes on"),
	}
	if m.asking() {
		panel.Foot = widget.Text(t.Muted, "type %s, then ", p.step().Question.Form()).Add(t.Key, "enter")
	}
	box, rest := c.SplitY(min(len(lines)+2, c.Height()*2/3))
	new(widget.Pager).Draw(box, t, panel, lines, "")
	return rest
}

func (m *Model) lessonText() []widget.Line {
	t, p := m.theme, m.course.current
	q, a, say := p.step().Question, p.attempts[p.at], widget.Text(t.Text, "%s", p.step().Say)
	switch {
	case q == nil:
		return []widget.Line{say}
	case a.right:
		return []widget.Line{widget.Text(t.Good, "✓ Yes, %s. ", q.Answer()).Add(t.Text, "%s", q.Why)}
	case a.shown:
		return []widget.Line{widget.Text(t.Focus, "The answer is %s. ", q.Answer()).Add(t.Text, "%s", q.Why)}
	}
	lines := []widget.Line{say, widget.Text(t.Focus, "%s", q.Ask)}
	if a.guess != "" {
		lines = append(lines, widget.Text(t.Warning, "Not %.20s, but have another go. %s", a.guess, q.Hint))
	}
	return lines
}

func (m *Model) drawMenu(c canvas.Canvas) {
	t, course := m.theme, &m.course
	var rows [][]widget.Line
	for i, p := range course.lessons {
		style, mark, state := t.Text, " ", widget.Text(t.Muted, "%s", words.Plural(len(p.Steps), "step"))
		if i == course.chosen {
			style, mark = t.Selected, "▸"
		}
		if p.at > 0 {
			state = widget.Text(t.Warning, "at step %d of %d", p.at+1, len(p.Steps))
		} else if p.finished {
			state = widget.Text(t.Good, "✓ done")
		}
		rows = append(rows, []widget.Line{widget.Text(style, "%s%2d  %s ", mark, i+1, p.Title), state})
	}
	width := min(c.Width(), 80)
	lines := widget.Table(3, rows...)
	welcome := widget.Wrap(width-widget.PagerMargin, nil, widget.Text(t.Muted, "Each lesson takes a few minutes. "+
		"You predict a value or a size, and the explorer shows why it is so. "+
		"Wrong answers cost nothing, and between questions every key of the explorer works."), nil)
	if len(lines)+len(welcome)+3 <= c.Height() {
		lines = slices.Concat(welcome, lines, []widget.Line{nil})
	} else {
		lines = lines[max(course.chosen+1-max(c.Height()-2, 1), 0):]
	}
	new(widget.Pager).Draw(centred(c, width, len(lines)+2), t, widget.Panel{Title: "Lessons", Focused: true}, lines, "↓")
}
