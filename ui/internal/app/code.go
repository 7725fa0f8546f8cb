package app

import (
	"fmt"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/internal/teach/canvas"
	"github.com/opexplorer/opexplorer/internal/teach/codegen"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

const (
	mostPreviewed = 16 << 10 // bytes
	mostCopied    = 64 << 10 // Terminals drop a longer OSC 52 without a word.
)

// chooser previews a case in one format at a time, to copy or to save.
type chooser struct {
	c     ops.Case
	code  codegen.Code // empty until it is written, or if it is refused
	err   error
	pager widget.Pager
}

// chooseFormat opens the chooser, some steps from the format that it last showed.
func (m *Model) chooseFormat(step int) {
	m.format = keys.Around(m.format, step, len(codegen.Formats))
	ch, format := &chooser{c: m.tab.scene.Case}, codegen.Formats[m.format]
	if m.chooser != nil {
		ch.c = m.chooser.c
	}
	m.playing, m.chooser = false, ch
	m.spawn(func() event {
		code, err := format.Generate(ch.c, ch.c.Op.Name())
		return func() { ch.code, ch.err = code, err }
	})
}

func (m *Model) chooserKeys() keys.Table {
	ch := m.chooser
	var bindings keys.Table
	if ch.err == nil && ch.code.Text != "" {
		bindings = append(bindings,
			keys.Action("copy", "", m.copyCode, "enter", "c", "y"),
			keys.Action("save", "", m.askSaveCode, "w", "ctrl+s"))
	}
	return append(bindings,
		keys.Pair("left", "right", "format", "format", m.chooseFormat).Labelled("←→"),
		keys.Pair("up", "down", "scroll", "scroll up, down", ch.pager.Scroll).Labelled("↑↓"),
		keys.Pair("h", "l", "", "", m.chooseFormat),
		keys.Pair("shift+tab", "tab", "", "", m.chooseFormat),
		keys.Pair("k", "j", "", "", ch.pager.Scroll),
		keys.Pair("pgup", "pgdown", "", "", func(step int) { ch.pager.Scroll(step * m.height / 2) }),
		m.paletteKey(),
		keys.Action("close", "", func() { m.chooser = nil }, "esc", ":", "q"),
	)
}

func (m *Model) copyCode() {
	code := m.chooser.code
	if len(code.Text) > mostCopied {
		m.Refuse(fmt.Sprintf("not copied: %d KiB is more than terminals take (%d KiB); w saves it",
			len(code.Text)>>10, mostCopied>>10))
		return
	}
	m.commands = append(m.commands, tea.SetClipboard(code.Text))
	m.chooser, m.notice = nil, notice{text: "Copied, if the terminal allows it (OSC 52)"}
	if len(code.Files) > 0 {
		m.notice = notice{"Copied, but it reads .npy files that only saving writes (: then w)", caution}
	}
}

func (m *Model) askSaveCode() {
	c, format := m.chooser.c, codegen.Formats[m.format]
	m.askPath("save as", c.Op.Name()+format.Extension, "", func(path string) {
		m.saveCode(c, format, expandHome(path))
	})
}

// saveCode writes the code to path, and its large tensors beside it under names like its own.
func (m *Model) saveCode(c ops.Case, format codegen.Format, path string) {
	var entered *entry
	if format.Name == codegen.CaseFile.Name && m.tab.scene != nil && m.tab.scene.Case.Op == c.Op {
		entered = m.tab.entry
	}
	m.spawn(func() event {
		code, err := format.Generate(c, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
		if err != nil {
			return func() { m.Refuse("not saved: " + err.Error()) }
		}
		paths := []string{path}
		for _, f := range code.Files {
			paths = append(paths, filepath.Join(filepath.Dir(path), f.Name))
		}
		return func() {
			m.write("", paths, func() error { return writeCode(code, path, paths[1:]) }, func() {
				m.chooser = nil
				entered.markSaved()
			})
		}
	})
}

// writeCode writes the text last, so that it never names a file that is missing.
func writeCode(code codegen.Code, path string, beside []string) error {
	for i, f := range code.Files {
		if err := tensorio.WriteFile(beside[i], f.Tensor, ops.NCHW); err != nil {
			return err
		}
	}
	return files.WriteBytes(path, []byte(code.Text))
}

// drawChooser covers c with the formats and a preview of the chosen one.
func (m *Model) drawChooser(c canvas.Canvas) {
	t, ch := m.theme, m.chooser
	c.Fill(t.Text)
	names, box := c.SplitY(1)
	row := widget.Text(t.Muted, " Take it away as ")
	if c.Width() < 72 {
		row = nil
	}
	for i, format := range codegen.Formats {
		if i == m.format {
			row = row.Add(t.Selected, "[%s]", format.Name)
		} else {
			row = row.Add(t.Text, " %s ", format.Name)
		}
	}
	row.Draw(names, 0, 0)

	text, panel := ch.code.Text, widget.Panel{Title: codegen.Formats[m.format].Name, Focused: true}
	if len(text) > mostPreviewed {
		text, panel.Subtitle = text[:mostPreviewed]+"…", "only its start is shown"
	}
	var lines []widget.Line
	for line := range strings.Lines(strings.ReplaceAll(text, "\t", "    ")) {
		style := t.Text
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
			style = t.Muted
		}
		lines = append(lines, widget.Text(style, "%s", strings.TrimSuffix(line, "\n")))
	}
	if ch.err != nil {
		lines = widget.Texts(t.Warning, ch.err.Error()+".")
	}
	ch.pager.Draw(box, t, panel, widget.Wrap(box.Width()-widget.PagerMargin, lines...), "↓")
}
