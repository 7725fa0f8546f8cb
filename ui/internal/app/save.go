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
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/view"
)

// entry stands for values that the user typed, painted or pasted. The versions
// that hold the same ones share it.
type entry struct{ saved bool }

func (e *entry) unsaved() bool { return e != nil && !e.saved }

func (e *entry) markSaved() {
	if e != nil {
		e.saved = true
	}
}

// unsaved reports whether quitting would lose entered values: those on screen,
// those on their way, or those that another case has displaced.
func (t *tab) unsaved() bool {
	if v, ok := t.view.(*view.Field); ok {
		return v.Unsaved()
	}
	if t.entering || slices.ContainsFunc(t.queue, func(c change) bool { return c.enters }) {
		return true
	}
	var later *entry
	for _, v := range slices.Backward(append(slices.Clip(t.past), version{entry: t.entry})) {
		if later == nil && v.entry.unsaved() {
			return true
		}
		later = v.entry
	}
	return false
}

// question waits for a yes or a no.
type question struct {
	text    string
	answers keys.Table
	quits   bool // ctrl+c is a yes
}

// Confirm implements view.Host.
func (m *Model) Confirm(text, yes string, do func()) {
	m.playing, m.prompt, m.palette, m.help = false, nil, nil, nil
	m.question = &question{text: text, answers: keys.Table{
		m.answer(yes, do, "y", "Y"), m.answer("go back", func() {}, "n", "N", "esc"),
	}}
}

func (m *Model) answer(short string, do func(), names ...string) keys.Binding {
	return keys.Action(short, "", func() { m.question = nil; do() }, names...)
}

// quit asks first if that would lose values, unless it has just asked.
func (m *Model) quit() {
	leave := func() { m.commands = append(m.commands, tea.Quit) }
	var names []string
	for _, t := range m.tabs {
		if t.unsaved() {
			names = append(names, t.kind.Name)
		}
	}
	if names == nil || m.question != nil && m.question.quits {
		leave()
		return
	}
	m.Confirm("Values entered in "+strings.Join(names, ", ")+" are not saved. Quit anyway?", "quit (or ctrl+c)", leave)
	m.question.quits = true
	m.question.answers = append(m.question.answers, m.answer("save", func() {
		m.course.choosing, m.course.current = false, nil
		m.openTab(m.tabs[slices.IndexFunc(m.tabs, (*tab).unsaved)])
		m.askSave()
	}, "w", "ctrl+s"))
}

func (m *Model) askSave() {
	t := m.tab
	if t == m.fieldTab {
		m.askSaveStack()
		return
	}
	const hint = ".json: the case; .npy .csv .png: output"
	m.askPath("save as", cmp.Or(t.path, t.scene.Operator.Name+".json"), hint, func(path string) {
		t.path, path = path, expandHome(path)
		s, entered, what := t.scene, t.entry, "the case as "
		if !casefile.IsCaseFile(path) {
			entered, what = nil, "the output as "
		}
		m.write(what, []string{path}, func() error { return writeScene(path, s) }, entered.markSaved)
	})
}

func (m *Model) askSaveStack() {
	t, n := m.fieldTab, m.field.Network()
	if n.IsModel() {
		m.Refuse("a model cannot be saved; open a layer with enter, and save that case")
		return
	}
	m.askPath("save the stack as", cmp.Or(t.path, "stack.json"), "", func(path string) {
		if !strings.EqualFold(filepath.Ext(path), ".json") {
			path += ".json"
		}
		t.path, path = path, expandHome(path)
		write := func() error { return field.WriteFile(path, n.Stack) }
		m.write("the stack as ", []string{path}, write, func() { m.field.Saved(n) })
	})
}

// write runs do in a command, but asks first if any of its paths exists. It
// tells the user how that went, and calls done if it went well.
func (m *Model) write(what string, paths []string, do func() error, done func()) {
	attempt := func() event {
		if err := do(); err != nil {
			return func() { m.Refuse("not saved: " + err.Error()) }
		}
		return func() {
			m.notice = notice{text: "Saved " + what + strings.Join(paths, ", ")}
			done()
		}
	}
	start := func() {
		m.notice = notice{text: "Saving…"}
		m.spawn(attempt)
	}
	m.spawn(func() event {
		existing := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			_, err := os.Lstat(path)
			return err != nil
		})
		if len(existing) == 0 {
			return start
		}
		text := existing[0] + " exists. Overwrite it?"
		if len(existing) > 1 {
			text = strings.Join(existing, ", ") + " exist. Overwrite them?"
		}
		return func() { m.Confirm(text, "overwrite", start) }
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
