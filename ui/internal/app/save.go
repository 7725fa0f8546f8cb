package app

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/format/tensorio"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
)

// entry stands for values that the user typed, painted or pasted. The versions
// that hold the same ones share it.
type entry struct{ saved bool }

// unsaved reports whether quitting would lose entered values: those on screen,
// those on their way, or those that another case has displaced.
func (t *tab) unsaved() bool {
	if t.networkView != nil {
		return t.networkView.Unsaved()
	}
	if t.entering || slices.ContainsFunc(t.queue, func(c change) bool { return c.enters }) {
		return true
	}
	var later *entry
	for _, v := range slices.Backward(append(slices.Clip(t.past), version{entry: t.entry})) {
		if later == nil && v.entry != nil && !v.entry.saved {
			return true
		}
		later = v.entry
	}
	return false
}

// question waits for a yes or a no.
type question struct {
	text    string
	answers []keys.Binding
	quits   bool // ctrl+c is a yes
}

// Confirm implements view.Host.
func (m *Model) Confirm(text, yes string, do func()) {
	m.playing, m.prompt, m.help = false, nil, nil
	m.question = &question{text: text, answers: []keys.Binding{
		m.answer(yes, do, "y", "Y"), m.answer("go back", func() {}, "n", "N", "esc"),
	}}
}

func (m *Model) answer(short string, do func(), names ...string) keys.Binding {
	return keys.Action(short, "", func() { m.question = nil; do() }, names...)
}

// quit asks first if that would lose values, unless it has just asked.
func (m *Model) quit() {
	leave := func() { m.commands = append(m.commands, tea.Quit) }
	unsaved := slices.DeleteFunc(slices.Clone(m.tabs), func(t *tab) bool { return !t.unsaved() })
	if len(unsaved) == 0 || m.question != nil && m.question.quits {
		leave()
		return
	}
	var names []string
	for _, t := range unsaved {
		names = append(names, t.kind.Name)
	}
	m.Confirm("Values entered in "+strings.Join(names, ", ")+" are not saved. Quit anyway?", "quit (or ctrl+c)", leave)
	m.question.quits = true
	m.question.answers = append(m.question.answers, m.answer("save", func() { m.openTab(unsaved[0]); m.askSave() }, "w", "ctrl+s"))
}

func (m *Model) askSave() {
	t := m.tab
	if t.networkView != nil {
		m.askSaveStack()
		return
	}
	m.Ask("save as", cmp.Or(t.path, t.scene.Case.Op.Name()+".json"), func(path string) {
		if path = strings.TrimSpace(path); path != "" {
			t.path = path
			m.save(t, expandHome(path))
		}
	})
	m.prompt.hint = ".json saves the case; .npy, .csv or .png its output"
}

// save writes what a tab shows now.
func (m *Model) save(t *tab, path string) {
	s, entered := t.scene, t.entry
	m.writeAsking(path, func() event {
		err := writeScene(path, s)
		return func() {
			switch {
			case err != nil:
				m.Refuse("not saved: " + err.Error())
			case casefile.IsCaseFile(path):
				m.notice = (notice{text: "Saved the case as " + path})
				if entered != nil {
					entered.saved = true
				}
			default:
				m.notice = notice{text: "Saved the output as " + path}
			}
		}
	})
}

// writeAsking runs write in a command, but asks before it replaces the file at
// path, or any of the others.
func (m *Model) writeAsking(path string, write func() event, others ...string) {
	m.spawn(func() event {
		existing := slices.DeleteFunc(append([]string{path}, others...), func(path string) bool {
			_, err := os.Lstat(path)
			return err != nil
		})
		if len(existing) == 0 {
			return write()
		}
		text := existing[0] + " exists. Overwrite it?"
		if len(existing) > 1 {
			text = strings.Join(existing, ", ") + " exist. Overwrite them?"
		}
		return func() { m.Confirm(text, "overwrite", func() { m.spawn(write) }) }
	})
}

// writeScene saves the case or its output, as the path's extension says.
func writeScene(path string, s *scene.Scene) error {
	switch {
	case casefile.IsCaseFile(path):
		return casefile.WriteFile(path, s.Case)
	case s.Output.Data == nil:
		return cmp.Or(s.Err, errors.New("the output is still being computed"))
	}
	return tensorio.WriteFile(path, s.Output.Data, s.Layout)
}

// expandHome reads a leading ~/ as a shell does.
func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}
