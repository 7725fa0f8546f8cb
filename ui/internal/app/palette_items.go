package app

import (
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/alive"
	"github.com/opexplorer/opexplorer/internal/teach/preset"
)

// item is a row of the palette.
type item struct {
	kind, name, about string
	key               string // does the same, or leads there; empty if none does
	do                func()
	score             int // for the query
}

// items lists the operators, then the actions and settings that work now, then the other places.
func (m *Model) items() []item {
	var actions []item
	for _, command := range m.keys().Commands() {
		actions = append(actions, item{kind: "action", name: command.Name, key: command.Key, do: command.Do})
	}
	if !m.viewHidden() {
		actions = append(m.viewItems(), actions...)
		for i, p := range m.tab.settings.params {
			setting := item{kind: "setting", name: p.Name, about: p.Help, do: func() { m.askSetting(i) }}
			if i == m.tab.settings.chosen {
				setting.key = "="
			}
			actions = append(actions, setting)
		}
	}
	return slices.Insert(slices.Clone(m.palette.places), len(catalog.All()), actions...)
}

// places lists every operator, view, preset and lesson.
func (m *Model) places() (items []item) {
	add := func(kind, name, about, key string, open func()) {
		if m.viewHidden() {
			key = ""
		}
		items = append(items, item{kind: kind, name: name, about: about, key: key, do: func() {
			if m.course.hasScreen() {
				m.course.current = nil
			}
			m.chooser, m.course.choosing = nil, false
			open()
		}})
	}
	operators := catalog.All()
	slices.SortStableFunc(operators, func(a, b *catalog.Operator) int { return a.Family() - b.Family() })
	for _, operator := range operators {
		key := "" // The generic view has none until it has a case.
		for i, t := range m.tabs {
			if slices.Contains(t.kind.Ops, operator.Name) {
				key = digit(i)
			}
		}
		add("operator", operator.Name, operator.Summary, key, func() {
			m.open(operator.Example(), m.config.Fast, notice{text: operator.Summary})
		})
	}
	for i, t := range m.tabs {
		add("view", t.kind.Name, strings.Join(t.kind.Ops, ", "), m.tabKey(i), func() { m.openTab(t) })
	}
	add("preset", alive.Builtin, alive.BuiltinSummary, "", m.openBuiltin)
	for i, name := range preset.Names() {
		c, _ := preset.Case(name) // openPreset reports one that fails.
		add("preset", name, c.Note, "@", func() { m.openPreset(i) })
	}
	for i, n := range m.field.Presets {
		about := "The receptive fields of " + words.Plural(len(n.Stack.Layers), "layer")
		add("preset", n.Name, about, digit(slices.Index(m.tabs, m.fieldTab))+" t", func() {
			m.openTab(m.fieldTab)
			m.field.OpenPreset(i)
		})
	}
	for _, p := range m.lessons() {
		add("lesson", p.Title, words.Plural(len(p.Steps), "step"), "L", func() { m.teach(p.Lesson) })
	}
	return items
}
