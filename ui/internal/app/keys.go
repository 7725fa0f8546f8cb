package app

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/view"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

func (m *Model) press(msg tea.KeyPressMsg) {
	m.notice, m.pointer.dragging = notice{}, nil
	switch key := msg.String(); {
	case key == "ctrl+c":
		m.quit()
	case key == "ctrl+z" && m.config.CanSuspend:
		m.commands = append(m.commands, tea.Suspend)
	case key == "ctrl+z":
		m.Refuse("There is no shell to suspend to; u undoes, and q quits")
	case m.activeKeys().Press(key):
	case m.typing() != nil:
		m.typing().edit(msg)
	}
}

// keys returns the keys that work now, or will once the palette closes.
func (m *Model) keys() keys.Table {
	switch {
	case m.question != nil:
		return m.question.answers
	case m.prompt != nil:
		return m.promptKeys()
	case m.chooser != nil:
		return m.chooserKeys()
	case m.help != nil:
		return keys.Table{
			keys.Arrows("scroll", "", func(_, dy int) { m.help.Scroll(dy) }),
			m.paletteKey(),
			keys.Action("close", "", func() { m.help = nil }, "esc", "?", "q", "enter"),
		}
	}
	return m.lessonKeys()
}

func (m *Model) tabKeys() keys.Table {
	t := m.tab
	general := keys.Titled("Everywhere", m.generalKeys()...)
	switch {
	case t.caseView == nil:
		return append(keys.Titled(t.kind.Name, t.view.Keys()...), general...)
	case t.waiting():
		return general
	}
	first, second := t.view.Keys(), m.playKeys()
	if m.playing {
		first, second = second, first // so that a narrow footer keeps the keys of play
	}
	grids := append(keys.Titled(t.kind.Name, slices.Concat(first, second)...),
		keys.Pair("shift+tab", "tab", "pane", "next pane, or settings", m.nextPane).
			Labelled("tab").Named("previous pane", "next pane"),
		keys.Pair("u", "U", "undo", "undo, redo", func(step int) { m.enqueue(t, change{travel: step}) }),
	)
	settings := keys.Titled("Settings", m.settingKeys()...)
	if t.settings.focused {
		return slices.Concat(settings, grids, general)
	}
	return slices.Concat(grids, settings, general)
}

func (m *Model) generalKeys() (bindings keys.Table) {
	if failures := m.watch.Failures; len(failures) > 0 {
		open := func() { m.OpenFailure(failures[0]) }
		bindings = append(bindings, keys.Action("failure", "open the first failure", open, "!"))
	}
	if n := len(m.config.Cases); n > 1 {
		bindings = append(bindings, keys.Pair(",", ".", "case", "previous, next case", func(step int) {
			m.caseIndex = keys.Around(m.caseIndex, step, n)
			m.OpenCase(m.config.Cases[m.caseIndex])
		}))
	}
	var digits []string
	for i, t := range m.tabs {
		if t != m.aliveTab {
			digits = append(digits, digit(i))
		} else if t != m.tab {
			bindings = append(bindings, keys.Action("network", "back to the network", func() { m.openTab(t) }, aliveKey))
		}
	}
	pause := "pause checks"
	if m.watch.Paused {
		pause = "resume checks"
	}
	bindings = append(bindings,
		keys.Binding{
			Keys: digits, Label: "1-" + digits[len(digits)-1], Short: "view", Help: "choose a view",
			Do: func(key string) { m.openTab(m.tabs[slices.Index(digits, key)]) },
		},
		keys.Action("preset", "next preset", func() { m.openPreset(m.nextPreset) }, "@"),
		keys.Action("open", "open (or ctrl+o)", m.askOpen, "/", "ctrl+o"))
	if m.tab.scene != nil || m.tab == m.fieldTab {
		bindings = append(bindings, keys.Action("save", "save (or ctrl+s)", m.askSave, "w", "ctrl+s"))
	}
	if pictured, ok := m.tab.view.(view.Pictured); ok && !m.tab.waiting() {
		export := func() { m.askExport(pictured) }
		bindings = append(bindings, keys.Action("figure", "export as a figure (or %)", export, "ctrl+e", "%"))
	}
	if m.tab.scene != nil {
		bindings = append(bindings, keys.Action("code", "copy or save as code", func() { m.chooseFormat(0) }, ":"))
	}
	return append(bindings,
		m.menuKey(),
		keys.Action(pause, "pause, resume verifying", m.togglePause, "v"),
		m.paletteKey(),
		keys.Action("help", "help", func() { m.help = new(widget.Pager) }, "?"),
		keys.Action("quit", "quit (or ctrl+c)", m.quit, "q"),
	)
}

// nextPane moves the focus around the view's panes and the settings.
func (m *Model) nextPane(step int) {
	if t := m.tab; t.settings.focused {
		t.settings.focused = false
		t.caseView.EnterPanes(step)
	} else {
		t.settings.focused = !t.caseView.NextPane(step)
	}
}

// drawFooter lists the keys that fit. The last three, the palette, help and quit, always do.
func (m *Model) drawFooter(c canvas.Canvas) {
	const kept = 3
	var items []widget.Line
	var taken []string
	for _, b := range m.activeKeys() {
		if b.Short != "" && !slices.Contains(taken, b.Keys[0]) {
			items = append(items, widget.Text(m.theme.Key, " %s", b.Label).Add(m.theme.Muted, " %s", b.Short))
		}
		taken = append(taken, b.Keys...)
	}
	last, room := max(len(items)-kept, 0), c.Width()+1
	for _, item := range items[last:] {
		room -= item.Width() + 1
	}
	fitting := slices.DeleteFunc(slices.Clone(items[:last]), func(item widget.Line) bool {
		if item.Width() >= room {
			return true
		}
		room -= item.Width() + 1
		return false
	})
	items = slices.Concat(fitting, items[last:])
	if m.prompt != nil {
		items = append(items, widget.Text(m.theme.Muted, " %s", m.prompt.hint))
	}
	widget.Flow(c.Width(), 1, items...)[0].Draw(c, 0, 0)
}

// drawHelp lists every key, in two columns if one would not fit.
func (m *Model) drawHelp(c canvas.Canvas) {
	t := m.theme
	var rows [][]widget.Line
	for _, b := range m.lessonKeys() {
		row := []widget.Line{widget.Text(t.Key, "%s", b.Label), widget.Text(t.Text, "%s", b.Help)}
		if b.Keys == nil {
			row = widget.Texts(t.Focus, b.Label)
		}
		rows = append(rows, row)
	}
	lines := widget.Table(1, rows...)
	columns := widget.Columns(2, lines)
	if len(lines) > c.Height()-2 && widget.Widest(columns) <= c.Width()-widget.PagerMargin {
		lines = columns
	}
	legend := widget.Text(t.Muted, "▸cursor◂  [takes part]  (a copy)  · padding  !wrong!")
	introduction, notes := m.tab.view.Introduction(), m.notes()
	if m.course.inLesson() {
		legend = widget.Text(t.Muted, "▸cursor◂  [takes part]  (a copy)  · padding  □ not shown")
		introduction, notes = lessonIntroduction, nil
	} else if m.tab == m.fieldTab {
		legend = widget.Text(t.Muted, "▸ cursor  ■ marked  ▒ partly, if scaled  · not")
	}
	width := min(max(widget.Widest(lines), legend.Width()+10)+widget.PagerMargin, c.Width())
	whole := c.Width()-width < 20
	if whole {
		width = c.Width()
	}
	if introduction != "" {
		lines = append(widget.Wrap(width-widget.PagerMargin, widget.Text(t.Strong, "%s", introduction)), lines...)
	}
	if len(notes) > 1 {
		lines = append(lines, widget.Wrap(width-widget.PagerMargin, notes...)...)
	}
	box := c
	if !whole {
		box = centred(c, width, len(lines)+2)
	}
	box.Fill(t.Text)
	m.help.Draw(box, t, widget.Panel{Title: "Help", Focused: true, Foot: legend}, lines, "↓")
}
