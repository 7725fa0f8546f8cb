package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// notice is a message that stays until the next key.
type notice struct {
	text string
	tone tone
}

type tone uint8

const (
	information tone = iota
	caution
	refusal
)

const (
	leastWidth, leastHeight = 40, 12
	sidebarFrom             = 160 // the columns from which the settings stand at the left
	notesFrom               = 30  // the lines from which the notes have their own
)

func (m *Model) tooSmall() bool { return m.width < leastWidth || m.height < leastHeight }

// centred returns a box in the middle of c, cut to its height.
func centred(c canvas.Canvas, width, height int) canvas.Canvas {
	height = min(height, c.Height())
	return c.Sub((c.Width()-width)/2, (c.Height()-height)/2, width, height)
}

// draw lays out the explorer or a lesson, what lies over it, and the footer.
func (m *Model) draw() canvas.Canvas {
	screen := canvas.New(m.width, m.height)
	if m.tooSmall() {
		text := widget.Text(m.theme.Warning, "The explorer needs %dx%d; q quits.", leastWidth, leastHeight)
		widget.DrawLines(screen, 0, 0, widget.Wrap(m.width, text))
		return screen
	}
	body, footer := screen.SplitY(m.height - 1)
	if m.course.hasScreen() {
		m.drawCourse(body)
	} else {
		m.drawExplorer(body)
	}
	overlay := screen.Sub(0, 1, m.width, m.height-2)
	if m.help != nil {
		m.drawHelp(overlay)
	}
	if m.palette != nil {
		m.drawPalette(overlay)
	}
	m.drawFooter(footer)
	return screen
}

// drawExplorer lays out the header, the tab and the status line.
func (m *Model) drawExplorer(c canvas.Canvas) {
	status, corner := m.status()
	if m.prompt != nil {
		status = slices.Insert(status, len(status)-1, m.prompt.matches(m.theme, m.width-2)...)
	}
	header, rest := c.SplitY(1)
	body, bar := rest.SplitY(rest.Height() - len(status))
	m.drawHeader(header)
	m.pointer.views, m.pointer.body = viewBar{}, body.Bounds()
	switch t := m.tab; {
	case t.waiting():
	case t.caseView == nil:
		t.view.Draw(body, true)
	default:
		m.drawCase(body, corner)
	}
	if m.chooser != nil {
		m.drawChooser(body)
	}
	if m.prompt != nil {
		m.prompt.draw(bar.Sub(0, len(status)-1, m.width, 1), m.theme, m.prompt.label+" =")
	}
	widget.DrawLines(bar, 1, 0, status)
}

// drawCase draws the settings, and the view in the room that they leave.
func (m *Model) drawCase(c canvas.Canvas, corner widget.Line) {
	t := m.tab
	panel := widget.Panel{Title: t.scene.Operator.Name, Corner: corner, Focused: t.settings.focused}
	if n := len(m.config.Cases); n > 1 && m.config.Cases[m.caseIndex].Op == t.scene.Case.Op {
		panel.Title += fmt.Sprintf(", case %d of %d", m.caseIndex+1, n)
	}
	if name := t.scene.Case.Name; name != "" {
		panel.Title += ": " + words.Plain(name)
	}
	var bar canvas.Canvas
	if c.Width() >= sidebarFrom {
		bar, c = t.settings.drawSidebar(c, m.theme, panel).SplitY(1)
	} else {
		bar, c = t.settings.drawStrip(c, m.theme, panel)
	}
	t.view.Draw(c, !t.settings.focused)
	m.drawViews(bar)
}

// notes says where frameworks depart from the case on screen.
func (m *Model) notes() []widget.Line {
	if m.tab.scene == nil {
		return nil
	}
	return widget.Texts(m.theme.Note, m.tab.scene.Notes...)
}

// status returns the lines above the footer, at least one: the notes, and then
// the message or else the verdict. On a low screen the first note takes the
// place of a good verdict, which moves to the corner of the settings.
func (m *Model) status() (lines []widget.Line, corner widget.Line) {
	line, notes, s := m.message(), m.notes(), m.tab.scene
	if line == nil && m.prompt == nil && m.tab.caseView != nil {
		line = m.verdict()
		if m.height < notesFrom && len(notes) > 0 && !s.Pending && s.Err == nil && s.Difference == nil {
			line, corner = notes[0], line[:2]
		}
	}
	if m.height >= notesFrom {
		lines = notes[:min(len(notes), 2+(m.height-notesFrom)/2)]
	}
	lines = widget.Wrap(m.width-1, append(lines, line)...)
	return lines[:min(len(lines), m.height-2)], corner
}

// message is the alert or the chosen setting's help, if there is one.
func (m *Model) message() widget.Line {
	t, s := m.theme, &m.tab.settings
	if line := m.alert(); line != nil || m.prompt != nil || !s.focused {
		return line
	}
	return widget.Text(t.Focus, "%s ", s.params[s.chosen].Name).Add(t.Text, "%s", s.params[s.chosen].Help)
}

// alert is the question or the notice, if there is one.
func (m *Model) alert() widget.Line {
	t := m.theme
	switch n := m.notice; {
	case m.question != nil:
		return widget.Text(t.Key, "%s", m.question.text)
	case m.prompt != nil:
	case n.tone == refusal:
		return widget.Text(t.Bad, "✗ %s", n.text)
	case n.tone == caution:
		return widget.Text(t.Warning, "%s", n.text)
	case n.text != "":
		return widget.Text(t.Text, "%s", n.text)
	}
	return nil
}

// verdict says whether fast agrees with ref on the case on screen.
func (m *Model) verdict() widget.Line {
	t, s := m.theme, m.tab.scene
	switch {
	case s == nil || s.Pending:
		return widget.Text(t.Warning, "computing…")
	case s.Err != nil:
		return widget.Text(t.Bad, "✗ %s", words.Plain(s.Err.Error()))
	case !s.Verdict.Report.OK():
		return widget.Text(t.Bad, "✗ fast differs from ref: %v", s.Verdict.Report)
	case s.Differs() && s.Difference.Report.SameKind():
		r := s.Difference.Report
		return widget.Text(t.Bad, "✗ got differs from ref in %s of %s", words.Count(r.Wrong), words.Plural(r.Cells, "cell"))
	case s.Differs():
		return widget.Text(t.Bad, "✗ got differs from ref: %v", s.Difference.Report)
	case s.Difference != nil:
		return widget.Text(t.Good, "✓ this case: got = fast = ref")
	}
	cells := words.Plural(s.Verdict.Checked, "cell")
	if s.Verdict.Checked < s.Output.Spec.Shape.Len() {
		cells = "a sample of " + cells
	}
	line := widget.Text(t.Good, "✓ this case: fast = ref").Add(t.Muted, " on %s", cells)
	if full := line.Add(t.Faint, "  %s", strings.Join(s.Verdict.Kernels, " ")); full.Width() < m.width {
		return full
	}
	return line
}
