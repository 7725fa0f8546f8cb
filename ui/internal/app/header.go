package app

import (
	"cmp"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// abbreviations stand for the long names of closed tabs where room is short.
var abbreviations = map[string]string{
	"Depthwise": "Depth", "Broadcast": "Bcast", "Transposed": "Transp", "Network": "Net",
}

// digit returns the key of the tab at an index.
func digit(index int) string { return strconv.Itoa((index + 1) % 10) }

// drawHeader draws the fullest form of the tabs and the count that fits.
func (m *Model) drawHeader(c canvas.Canvas) {
	const whole, abbreviated = 99, 6
	full, brief := m.counts()
	var tabs, count widget.Line
	for _, form := range []struct {
		letters int
		gap     string
		count   widget.Line
	}{
		{whole, " ", full}, {abbreviated, " ", full}, {abbreviated, "", full}, {abbreviated, "", brief},
		{4, "", brief}, {3, "", brief}, {0, "", brief},
	} {
		tabs, count, m.pointer.tabEnds = nil, form.count, nil
		for i, tab := range m.tabs {
			name := tab.kind.Name
			if tab == m.tab {
				tabs = tabs.Add(m.theme.Text, " ").Add(m.theme.Selected, "%s[%s]", m.tabKey(i), name)
			} else {
				if len(name) > form.letters {
					name = cmp.Or(abbreviations[name], name)
				}
				tabs = tabs.Add(m.theme.Key, " %s", m.tabKey(i)).Add(m.theme.Muted, "%s%.*s", form.gap, form.letters, name)
			}
			m.pointer.tabEnds = append(m.pointer.tabEnds, tabs.Width())
		}
		if tabs.Width()+count.Width() < c.Width() {
			break
		}
	}
	tabs.Draw(c, 0, 0)
	count.DrawRight(c, 0)
}

// counts returns the state of the verifier, at length and in brief.
func (m *Model) counts() (full, brief widget.Line) {
	t, w := m.theme, m.watch
	cases := words.Count(w.Cases)
	switch {
	case m.config.Verifier == nil:
		return nil, nil
	case len(w.Failures) > 0:
		brief = widget.Text(t.Wrong, " ✗ %d failed ", len(w.Failures))
		return brief.Add(t.Key, " ! ").Add(t.Muted, "opens "), brief
	case w.Paused:
		brief = widget.Text(t.Warning, "paused at %s ", cases)
		return brief, brief
	case w.Cases == 0:
		return nil, nil
	}
	full = widget.Text(t.Good, "✓ fast = ref ").Add(t.Strong, "%s ", cases)
	return full, widget.Text(t.Good, "✓ ").Add(t.Strong, "%s ", cases)
}
