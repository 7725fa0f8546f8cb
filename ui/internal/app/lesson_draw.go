package app

import (
	"cmp"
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

// plan is where the parts of a step stand. It follows from the answer, so that it is the same for the question.
// The text and the picture make a page, which scrolls if it is larger than its window.
type plan struct {
	pose.Page
	screen  image.Point
	gap     int             // the lines between the parts
	page    image.Point     // its size
	picture image.Rectangle // on the page
	window  image.Rectangle // on the screen
	text    int             // the lines that the text under it has, as last drawn
}

// lessonIntroduction heads the help.
const lessonIntroduction = "The selected output reads the coloured cells, and each term of its sum has their colour. " +
	"Rows and columns count from 0."

func (m *Model) drawCourse(c canvas.Canvas) {
	if m.course.choosing {
		m.drawMenu(c)
		return
	}
	s := m.course.stage
	m.drawHeading(c)
	if screen := image.Pt(m.width, m.height); s.plan == nil || s.plan.screen != screen {
		m.makePlan(screen)
	}
	p := s.plan
	m.drawPage(c.Sub(0, p.window.Min.Y, c.Width(), p.window.Dy()))
	_, below := c.SplitY(p.window.Max.Y + p.gap)
	left := (c.Width() - p.TextWidth) / 2
	lines := m.drawBelow(below.Sub(left, 0, p.TextWidth, below.Height()))
	if m.prompt != nil { // It sets a space before its label.
		m.prompt.draw(below.Sub(left-1, lines, p.TextWidth, 1), m.theme, m.prompt.label+" =")
	}
}

func (m *Model) drawHeading(c canvas.Canvas) {
	t, p := m.theme, m.course.current
	c.Write(0, 0, strings.Repeat("─", c.Width()), t.Border)
	left := max((c.Width()-pose.PageOf(*p.step(), nil, image.Pt(m.width, m.height)).TextWidth)/2-1, 0)
	widget.Text(t.Muted, " %s, %d of %d: ", p.Title, p.at+1, len(p.Steps)).Add(t.Focus, "%s ", p.step().Title).
		Draw(c, left, 0)
}

// above returns the step's text and its facts.
func (m *Model) above(width int) []widget.Line {
	s := m.course.stage
	lines := widget.Wrap(width, widget.Text(m.theme.Text, "%s", s.step.Say))
	if !s.ready() {
		return lines
	}
	facts := widget.Flow(width, pose.FactGap, widget.Texts(m.theme.Note, s.source().Facts()...)...)
	return append(lines, widget.Wrap(width, facts...)...)
}

// makePlan gives the picture what it needs, the text under it what is left and wanted, and the cells the rest.
func (m *Model) makePlan(screen image.Point) {
	const roomyFrom, mostPage = 30, 400
	s := m.course.stage
	p := &plan{screen: screen}
	s.plan = p
	var facts []string
	if s.ready() {
		facts = s.source().Facts()
	}
	p.Page = pose.PageOf(s.step, facts, screen)
	p.Above = len(m.above(p.TextWidth))
	var least image.Point
	if s.ready() {
		frame := diagram.Frame{Cursor: s.answer.Start(), Room: p.Room()}
		least = diagram.LeastSize(s.source().Draw(frame).Body)
		spare := max(p.Picture.Y-least.Y, 0)
		if screen.Y >= roomyFrom && spare >= 3 {
			p.gap, spare = 1, spare-3
		}
		wanted := len(m.arithmetic(s.answer.Draw(frame), p.TextWidth)) + len(m.explanation(false, p.TextWidth)) + 1
		p.Below += min(max(wanted-p.Below, 0), spare)
	}
	free := max(screen.Y-2-p.Below-2*p.gap, 0)
	size := image.Pt(screen.X, min(max(free-p.Above-p.gap, least.Y), mostPage))
	if s.veiled { // An answer has a cursor, which its grids follow.
		size.X = min(max(size.X, least.X), mostPage)
	}
	margin := min((size.Y-least.Y)/2, 1) // of blank lines over and under the picture
	size.Y -= 2 * margin
	if s.ready() {
		size.Y = min(size.Y, s.display.Needs(size).Y)
	}
	p.picture = image.Rectangle{Max: size}.Add(image.Pt(0, p.Above+p.gap+margin))
	p.page = p.picture.Max.Add(image.Pt(0, margin))
	p.window = image.Rect(0, 0, screen.X, min(p.page.Y, free)).Add(image.Pt(0, 1+p.gap))
}

// drawPage shows the part of the text and the picture that has been scrolled to.
func (m *Model) drawPage(c canvas.Canvas) {
	t, s, p := m.theme, m.course.stage, m.course.stage.plan
	page := canvas.New(p.page.X, p.page.Y)
	widget.DrawLines(page, (p.screen.X-p.TextWidth)/2, 0, m.above(p.TextWidth))
	if s.ready() {
		s.display.DrawBody(page.Sub(0, p.picture.Min.Y, p.picture.Dx(), p.picture.Dy()))
	}
	hidden := drawScrolled(c, page, &s.scroll)
	if hidden == (image.Point{}) || c.Height() == 0 {
		return
	}
	how := "pgup pgdn"
	if s.veiled {
		how = "←↑↓→"
	}
	// The warning covers a line that scrolling brings back.
	line := c.Sub(0, c.Height()-1, c.Width(), 1)
	if s.scroll.Y == hidden.Y && hidden.Y > 0 {
		line = c.Sub(0, 0, c.Width(), 1)
	}
	line.Fill(t.Text)
	widget.Text(t.Warning, "Not all of this fits: use ").Add(t.Key, "%s", how).
		Add(t.Warning, ", or enlarge the terminal").Draw(line, 1, 0)
}

// drawScrolled fills a window from a page, and keeps the scroll within that. It returns how much larger the page is.
func drawScrolled(window, page canvas.Canvas, scroll *image.Point) (hidden image.Point) {
	hidden = page.Bounds().Size().Sub(window.Bounds().Size())
	*scroll = diagram.Nearest(*scroll, image.Rectangle{Max: hidden.Add(image.Pt(1, 1))})
	for y := range window.Height() {
		copy(window.Row(y), page.Row(y + scroll.Y)[scroll.X:])
	}
	return hidden
}

// turnPage scrolls down through the page and then the text under it, or back up.
func (s *stage) turnPage(step int) {
	p := s.plan
	switch {
	case p == nil:
	case step > 0 && s.scroll.Y < p.page.Y-p.window.Dy(), step < 0 && s.textTop == 0:
		s.scroll.Y += step * max(p.window.Dy()-2, 1)
	default:
		s.textTop = max(s.textTop+step*max(p.text-1, 1), 0)
	}
}

// arithmetic returns the lines and notes of a diagram, centred as a block.
func (m *Model) arithmetic(d diagram.Diagram, width int) []widget.Line {
	lines := display.Text(m.theme, d, width)
	indent := widget.Text(m.theme.Text, "%*s", (width-widget.Widest(lines))/2, "")
	for i, line := range lines {
		lines[i] = slices.Concat(indent, line)
	}
	return lines
}

// explanation returns the answer and its reason.
func (m *Model) explanation(right bool, width int) []widget.Line {
	t, s := m.theme, m.course.stage
	q := s.step.Question
	if q == nil {
		return nil
	}
	answer := strings.ReplaceAll(q.Answer(), "x", "×")
	line := widget.Text(t.Focus, "The answer is %s. ", answer)
	if len(s.past) > 0 {
		line = widget.Text(t.Muted, "Before your change the answer was %s. ", answer)
	} else if right {
		line = widget.Text(t.Good, "✓ Yes, %s. ", answer)
	}
	return widget.Wrap(width, line.Add(t.Text, "%s", q.Why))
}

// remarks returns what the lesson says under the picture: the question and the reply to a guess, or the answer.
func (m *Model) remarks(width int) []widget.Line {
	t, p := m.theme, m.course.current
	q, a := p.step().Question, p.attempts[p.at]
	if !m.asking() {
		return m.explanation(a.right, width)
	}
	lines := []widget.Line{widget.Text(t.Focus, "%s", q.Ask)}
	if a.guess != "" {
		reply := widget.Text(t.Warning, "✗ %s ", cmp.Or(a.why, fmt.Sprintf("Not %.20s.", words.Plain(a.guess))))
		if q.Hint != "" {
			reply = reply.Add(t.Muted, "Hint: ").Add(t.Text, "%s", q.Hint)
		}
		lines = append(lines, reply)
	}
	return widget.Wrap(width, lines...)
}

// lastLines returns the message, or what to type. A prompt takes the place of an empty line.
func (m *Model) lastLines(width int) []widget.Line {
	t, s := m.theme, m.course.stage
	switch line := m.alert(); {
	case m.prompt != nil:
		return []widget.Line{nil}
	case line != nil:
		return widget.Wrap(width, line)
	case s.err != nil:
		return widget.Wrap(width, widget.Text(t.Bad, "✗ %s", words.Plain(s.err.Error())))
	case m.asking():
		return []widget.Line{widget.Text(t.Muted, "Type %s, then ", s.step.Question.Form()).Add(t.Key, "enter")}
	}
	return nil
}

// drawBelow sets the arithmetic, the remarks and the message under the picture. It returns the line for a prompt.
func (m *Model) drawBelow(c canvas.Canvas) int {
	t, s := m.theme, m.course.stage
	var sums []widget.Line
	if s.ready() {
		sums = m.arithmetic(s.source().Draw(diagram.Frame{Cursor: s.display.Cursor(), Room: s.plan.Room()}), c.Width())
	}
	remarks, last := m.remarks(c.Width()), m.lastLines(c.Width())
	last = last[:min(len(last), c.Height())]
	room, lines := c.Height()-len(last), slices.Concat(sums, remarks)
	switch {
	case len(lines) < room && len(sums) > 0:
		lines = slices.Concat(sums, []widget.Line{nil}, remarks)
	case len(lines) > room:
		lines = slices.Concat(remarks, sums)
	}
	if len(lines) > room && room > 1 {
		room--
		s.textTop = min(s.textTop, len(lines)-room)
		more := widget.Text(t.Muted, "… %d more lines: ", len(lines)-room).Add(t.Key, "pgup pgdn")
		lines = append(slices.Clone(lines[s.textTop:][:room]), more)
	} else {
		s.textTop, lines = 0, lines[:min(len(lines), room)]
	}
	s.plan.text = room
	widget.DrawLines(c, 0, 0, slices.Concat(lines, last))
	return len(lines)
}
