package app

import (
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// prompt is a line being typed.
type prompt struct {
	label  string
	hint   string // for the footer
	text   []rune
	cursor int
	// selected text is replaced by what is typed, and kept by any move.
	selected bool
	submit   func(string)
}

const maxPrompt = 4096

// Ask implements view.Host.
func (m *Model) Ask(label, text string, submit func(string)) {
	m.playing = false
	m.prompt = &prompt{label: label, text: []rune(text), cursor: len([]rune(text)), selected: true, submit: submit}
}

// Hint implements view.Host.
func (m *Model) Hint(text string) { m.prompt.hint = text }

func (p *prompt) insert(text string) {
	if p.selected {
		p.text, p.cursor, p.selected = nil, 0, false
	}
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) || r == '\n' { // A line break parts the rows of a matrix.
			return r
		}
		return ' '
	}, text))
	runes = runes[:max(min(len(runes), maxPrompt-len(p.text)), 0)]
	p.text, p.cursor = slices.Insert(p.text, p.cursor, runes...), p.cursor+len(runes)
}

func (p *prompt) move(step int) {
	p.cursor, p.selected = min(max(p.cursor+step, 0), len(p.text)), false
}

// erase removes the character before (−1) or after (+1) the cursor.
func (p *prompt) erase(side int) {
	p.insert("")
	if at := p.cursor + min(side, 0); at >= 0 && at < len(p.text) {
		p.text, p.cursor = slices.Delete(p.text, at, at+1), at
	}
}

func (m *Model) promptKeys() keys.Table {
	p := m.prompt
	return keys.Table{{Bindings: []keys.Binding{
		keys.Action("apply", "", func() { m.prompt = nil; p.submit(string(p.text)) }, "enter"),
		keys.Action("cancel", "", func() { m.prompt = nil }, "esc"),
		keys.Pair("left", "right", "move", "", p.move).Labelled("←→"),
		keys.Pair("home", "end", "", "", func(step int) { p.move(step * len(p.text)) }),
		keys.Pair("backspace", "delete", "", "", p.erase),
	}}}
}

func (m *Model) press(msg tea.KeyPressMsg) {
	switch key := msg.String(); {
	case key == "ctrl+c":
		m.quit()
	case key == "ctrl+z" && m.config.CanSuspend:
		m.commands = append(m.commands, tea.Suspend)
	case key == "ctrl+z":
		m.Refuse("There is no shell to suspend to; u undoes, and q quits")
	case m.prompt != nil && msg.Text != "":
		m.prompt.insert(msg.Text)
	default:
		m.notice = notice{}
		m.keys().Press(key)
	}
}

func (p *prompt) draw(c canvas.Canvas, t *theme.Theme) {
	_, c = c.SplitX(widget.Text(t.Focus, " %s = ", p.label).Draw(c, 0, 0))
	text := []rune(strings.ReplaceAll(string(p.text), "\n", "↵") + " ")
	style, before := t.Strong, canvas.TextWidth(string(text[:p.cursor]))
	style.Underline = p.selected
	x := min(c.Width()-1-before, 0)
	c.Write(x, 0, string(text[:len(p.text)]), style)
	c.Write(x+before, 0, string(text[p.cursor]), t.Selected)
}
