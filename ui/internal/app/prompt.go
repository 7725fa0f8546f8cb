package app

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/theme"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

const (
	maxPrompt = 4096
	lineBreak = "↵" // stands for one that was pasted, between the rows of a matrix
)

// editor is a line being typed.
type editor struct {
	textinput.Model
	// selected text is replaced by what is typed, and kept by any move.
	selected bool
}

func newEditor(text string) editor {
	e := editor{textinput.New(), true}
	e.CharLimit = maxPrompt
	e.SetVirtualCursor(false)
	e.Focus()
	e.SetValue(text)
	return e
}

// edit takes a key or a paste.
func (e *editor) edit(msg tea.Msg) {
	key, isKey := msg.(tea.KeyPressMsg)
	if e.selected && (!isKey || key.Text != "" || key.Code == tea.KeyBackspace || key.Code == tea.KeyDelete) {
		e.Reset()
	}
	e.selected = false
	e.Model, _ = e.Update(msg) // Its one command runs a clipboard program; the terminal pastes without.
}

// draw writes a label and the text, scrolled to the cursor.
func (e *editor) draw(c canvas.Canvas, t *theme.Theme, label string) {
	_, c = c.SplitX(widget.Text(t.Focus, " %s ", label).Draw(c, 0, 0))
	text, cursor := []rune(e.Value()+" "), e.Position()
	style, before := t.Strong, canvas.TextWidth(string(text[:cursor]))
	style.Underline = e.selected
	x := min(c.Width()-1-before, 0)
	c.Write(x, 0, e.Value(), style)
	c.Write(x+before, 0, string(text[cursor]), t.Selected)
}

// prompt asks for a line.
type prompt struct {
	editor
	label      string
	hint       string // for the footer
	submit     func(string)
	completion *completion // nil unless the line may be a path
}

// Ask implements view.Host.
func (m *Model) Ask(label, text, hint string, submit func(string)) {
	m.playing, m.palette = false, nil
	m.prompt = &prompt{editor: newEditor(text), label: label, hint: hint, submit: submit}
}

// askPath asks for a line that tab completes as a path. An empty one cancels.
func (m *Model) askPath(label, text, hint string, submit func(string)) {
	m.Ask(label, text, hint, func(text string) {
		if path := strings.TrimSpace(text); path != "" {
			submit(path)
		}
	})
	m.prompt.completion = new(completion)
}

func (m *Model) promptKeys() keys.Table {
	p := m.prompt
	bindings := keys.Table{
		keys.Action("apply", "", func() {
			m.prompt = nil
			p.submit(strings.ReplaceAll(p.Value(), lineBreak, "\n"))
		}, "enter"),
		keys.Action("cancel", "", func() { m.prompt = nil }, "esc"),
	}
	if p.completion != nil {
		bindings = append(bindings, keys.Action("complete", "", p.complete, "tab"))
	}
	return bindings
}

// typing returns the line that has the keyboard, if one has.
func (m *Model) typing() *editor {
	switch {
	case m.palette != nil:
		return &m.palette.editor
	case m.prompt != nil:
		return &m.prompt.editor
	}
	return nil
}
