package app

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/pose"
	"github.com/opexplorer/opexplorer/ui/internal/display"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// frame shares out the screen as a pose.Page does, so that a question which passes pose.Check fits.
func (h *Homework) frame() canvas.Canvas {
	c := canvas.New(h.screen.X, h.screen.Y)
	if h.screen.X < leastWidth || h.screen.Y < leastHeight {
		text := widget.Text(h.theme.Warning, "Homework needs %dx%d; q quits.", leastWidth, leastHeight)
		widget.DrawLines(c, 0, 0, widget.Wrap(h.screen.X, text))
		return c
	}
	heading, rest := c.SplitY(1)
	body, footer := rest.SplitY(rest.Height() - 1)
	h.drawHeading(heading)
	if h.isListing() {
		h.drawAnswers(h.column(body))
	} else {
		h.drawStep(body)
	}
	var items []widget.Line
	for _, b := range h.keys() {
		if b.Short != "" {
			items = append(items, widget.Text(h.theme.Key, "%s", b.Label).Add(h.theme.Muted, " %s", b.Short))
		}
	}
	widget.Flow(footer.Width(), 2, items...)[0].Draw(h.column(footer), 0, 0)
	if h.config.Terminal.ASCII {
		c.ToASCII()
	}
	return c
}

// column returns the middle of c, as wide as a step's text.
func (h *Homework) column(c canvas.Canvas) canvas.Canvas {
	return centred(c, pose.PageOf(h.sitting.Steps[0], nil, h.screen).TextWidth, c.Height())
}

func (h *Homework) drawHeading(c canvas.Canvas) {
	t, s := h.theme, h.sitting
	c.Write(0, 0, strings.Repeat("─", c.Width()), t.Border)
	title := "Your answers"
	if n := h.number(); n > 0 {
		title = fmt.Sprintf("Question %d of %d: %s", n, len(s.Questions), s.Steps[h.at].Title)
	} else if !h.isListing() {
		title = s.Steps[h.at].Title
	}
	c = centred(c, h.column(c).Width()+2, 1)
	widget.Text(t.Focus, " %s ", title).Draw(c, 0, 0)
	count := fmt.Sprintf("%d of %d answered ", len(s.Questions)-len(s.Open()), len(s.Questions))
	widget.Text(t.Muted, " %.16s: %s", words.Plain(s.Student), count).DrawRight(c, 0)
}

// still is a picture without its words, in the room that a page has for it.
type still struct {
	*pose.Source
	room image.Point
}

func (s still) Draw(f diagram.Frame) diagram.Diagram {
	f.Room = s.room
	body := s.Source.Draw(f).Body
	for g := range diagram.Grids(body) {
		g.Reserved = nil // No answer will follow, and its room would hint at its size.
	}
	return diagram.Diagram{Body: body}
}

func (h *Homework) drawStep(c canvas.Canvas) {
	const leastLines, mostPage = 5, 400
	t, step, source := h.theme, h.sitting.Steps[h.at], h.sources[h.at]
	p := pose.PageOf(step, source.Facts(), h.screen)
	facts := widget.Flow(p.TextWidth, pose.FactGap, widget.Texts(t.Note, source.Facts()...)...)
	above := widget.Wrap(p.TextWidth, append(widget.Texts(t.Text, step.Say), facts...)...)

	picture, free := still{source, p.Room()}, c.Height()-p.Below
	drawn := source.Draw(diagram.Frame{Room: p.Room()})
	d := display.Display{Theme: t, ForLesson: true}
	least := image.Pt(0, leastLines)
	if step.Question != nil { // It must show every number, be it by scrolling.
		d.Detail, least = display.Numbers, diagram.LeastSize(picture.Draw(diagram.Frame{}).Body)
	}
	size := image.Pt(min(max(c.Width(), least.X), mostPage), min(max(free-len(above), least.Y), mostPage))
	d.Show(picture, source.Start())
	size.Y = min(size.Y, d.Needs(size).Y+2)

	page := canvas.New(size.X, len(above)+size.Y)
	widget.DrawLines(page, (c.Width()-p.TextWidth)/2, 0, above)
	d.DrawBody(page.Sub(0, len(above), size.X, size.Y))
	window, below := c.SplitY(min(page.Height(), free))
	h.hidden = drawScrolled(window, page, &h.scroll)
	notes := display.Text(t, drawn, p.TextWidth)
	if h.hidden != (image.Point{}) {
		notes = slices.Insert(notes, 0, widget.Text(t.Warning, "Not all fits: scroll with ").Add(t.Key, "←↑↓→"))
	}
	h.drawQuestion(below, notes)
}

// drawQuestion sets the picture's notes, the question, the line to type on, and what has become of the answer.
func (h *Homework) drawQuestion(room canvas.Canvas, notes []widget.Line) {
	t, n, c := h.theme, h.number(), h.column(room)
	if n == 0 {
		state := widget.Text(t.Muted, "This step asks nothing, and in homework its picture stands still.")
		widget.DrawLines(c, 0, 0, widget.Wrap(c.Width(), append(notes, state, h.message())...))
		return
	}
	q := h.sitting.Steps[h.at].Question
	lines := widget.Wrap(c.Width(), append(notes, widget.Text(t.Focus, "%s", q.Ask))...)
	state := widget.Text(t.Muted, "Type %s, then ", q.Form()).Add(t.Key, "enter")
	switch {
	case h.sitting.Outdated(n):
		state = widget.Text(t.Warning, "This question has changed since you answered it. ").Add(t.Muted, "Type %s.", q.Form())
	case h.sitting.Answer(n) != "" && !h.unsaved():
		state = widget.Text(t.Muted, "This answer is saved. To change it, type another.")
	}
	last := widget.Wrap(c.Width(), state, h.message())
	if h.notice.tone != information {
		last = widget.Wrap(c.Width(), h.message())
	}
	// A low screen keeps the end of the question, the line to type on, and the first after that.
	lines = lines[max(len(lines)+2-c.Height(), 0):]
	widget.DrawLines(c, 0, 0, slices.Concat(lines, []widget.Line{nil}, last))
	// The editor sets a space before its label.
	h.editor.draw(centred(room.Sub(0, len(lines), room.Width(), 1), c.Width()+2, 1), t, "Your answer:")
}

func (h *Homework) message() widget.Line {
	style := h.theme.Text
	switch h.notice.tone {
	case refusal:
		style = h.theme.Bad
	case caution:
		style = h.theme.Warning
	}
	return widget.Text(style, "%s", h.notice.text)
}

// drawAnswers lists the questions around the chosen one, and says what is left to do.
func (h *Homework) drawAnswers(c canvas.Canvas) {
	t, s := h.theme, h.sitting
	var rows [][]widget.Line
	for i, q := range s.Questions {
		number, answer := widget.Text(t.Text, " %2d", q.Number), widget.Text(t.Warning, "open")
		if i == h.chosen {
			number = widget.Text(t.Selected, "▸%2d", q.Number)
		}
		if text := s.Answer(q.Number); text != "" {
			answer = widget.Text(t.Strong, "%.20s", words.Plain(text))
		}
		rows = append(rows, []widget.Line{number, answer, widget.Text(t.Text, "%s", q.Title)})
	}
	head := []widget.Line{widget.Text(t.Strong, "%s", s.Title), nil}
	foot := widget.Wrap(c.Width(), slices.Concat([]widget.Line{nil}, widget.Texts(t.Text, s.Status()...))...)
	foot = append(foot, h.message())
	room := max(c.Height()-len(head)-len(foot), 1)
	list := widget.Table(3, rows...)[max(h.chosen+1-room, 0):]
	widget.DrawLines(c, 0, 0, slices.Concat(head, list[:min(len(list), room)], foot))
}
