package app

import (
	"fmt"
	"strings"

	"github.com/opexplorer/opexplorer/internal/canvas"
	"github.com/opexplorer/opexplorer/internal/words"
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
	maxNoticeLines          = 4
)

// draw lays out the header, the tab, the status line and the footer.
func (m *Model) draw() canvas.Canvas {
	screen := canvas.New(m.width, m.height)
	if m.width < leastWidth || m.height < leastHeight {
		for y, line := range widget.Wrap(m.width, widget.Text(m.theme.Warning, "The explorer needs %dx%d; q quits.", leastWidth, leastHeight)) {
			line.Draw(screen, 0, y)
		}
		return screen
	}
	status := m.status()
	header, rest := screen.SplitY(1)
	body, rest := rest.SplitY(rest.Height() - 1 - len(status))
	bar, footer := rest.SplitY(len(status))
	m.drawHeader(header)
	m.drawTab(body)
	if m.help != nil {
		m.drawHelp(body)
	}
	if m.prompt != nil {
		m.prompt.draw(bar, m.theme)
	}
	for y, line := range status {
		line.Draw(bar, 1, y)
	}
	m.drawFooter(footer)
	return screen
}

func (m *Model) drawTab(c canvas.Canvas) {
	t := m.tab
	if t.caseView == nil {
		t.view.Draw(c, true)
		return
	}
	if t.scene == nil {
		return
	}
	panel := widget.Panel{Title: t.scene.Case.Op.Name(), Focused: t.settings.focused}
	if n := len(m.config.Cases); n > 1 && m.config.Cases[m.caseIndex].Op == t.scene.Case.Op {
		panel.Title += fmt.Sprintf(", case %d of %d", m.caseIndex+1, n)
	}
	if name := t.scene.Case.Name; name != "" {
		panel.Title += ": " + words.Plain(name)
	}
	if c.Width() >= sidebarFrom {
		c = t.settings.drawSidebar(c, m.theme, panel)
	} else {
		c = t.settings.drawStrip(c, m.theme, panel)
	}
	t.view.Draw(c, !t.settings.focused)
}

// status is the notice, the chosen setting's help, or the verdict on the case. It has at least one line.
func (m *Model) status() []widget.Line {
	t, s := m.theme, &m.tab.settings
	var line widget.Line
	switch text := m.notice.text; {
	case m.prompt != nil:
	case text != "" && m.notice.tone == refusal:
		line = widget.Text(t.Bad, "✗ %s", text)
	case text != "" && m.notice.tone == caution:
		line = widget.Text(t.Warning, "%s", text)
	case text != "":
		line = widget.Text(t.Text, "%s", text)
	case s.focused:
		line = widget.Text(t.Focus, "%s ", s.params[s.chosen].Name).Add(t.Text, "%s", s.params[s.chosen].Help)
	case m.tab.caseView != nil:
		line = m.verdict()
	}
	lines := widget.Wrap(m.width-1, line)
	return lines[:min(len(lines), maxNoticeLines)]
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
	case s.Mismatch != nil:
		return widget.Text(t.Bad, "✗ the case's output differs from ref: %v", s.Mismatch.Report)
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
