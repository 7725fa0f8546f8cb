package app

import (
	"image"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/widget"
)

// exploreKey opens a step in the explorer, and leads back.
const exploreKey = "E"

// lessonKeys returns the keys of the menu or the step, or else those of the tab.
func (m *Model) lessonKeys() keys.Table {
	c := &m.course
	switch {
	case c.choosing:
		return m.menuKeys()
	case c.current == nil:
		return m.tabKeys()
	case c.exploring:
		usual := m.tabKeys()
		if slices.ContainsFunc(usual, func(b keys.Binding) bool { return slices.Contains(b.Keys, exploreKey) }) {
			return usual
		}
		back := keys.Action("back to the lesson", "", func() { c.exploring, m.playing = false, false }, exploreKey)
		return append(keys.Titled("Lesson", back), usual...)
	}
	bindings := m.answeredKeys()
	if m.asking() {
		bindings = m.questionKeys()
	}
	find := m.paletteKey()
	find.Short = ""
	return append(keys.Titled("Lesson", bindings...),
		keys.Pair("pgup", "pgdown", "", "scroll a long step", c.stage.turnPage).Labelled("pgup pgdn"), find,
		keys.Action("lessons", "the list of lessons", func() { m.teach(nil) }, "esc", "L"),
		keys.Action("help", "help", func() { m.help = new(widget.Pager) }, "?"),
		keys.Action("quit", "quit (or ctrl+c)", m.quit, "q"))
}

func (m *Model) backKey() keys.Binding {
	back := keys.Action("back", "previous step", func() { m.turn(-1) }, "ctrl+b")
	if m.course.current.at == 0 {
		back.Short = ""
	}
	return back
}

// questionKeys change nothing in the picture.
func (m *Model) questionKeys() keys.Table {
	s := m.course.stage
	return keys.Table{
		{Keys: strings.Fields("0 1 2 3 4 5 6 7 8 9 - . ( ["), Label: "0-9", Help: "start your answer", Do: m.askAnswer},
		keys.Action("", "answer", func() { m.askAnswer("") }, "enter"),
		keys.Action("show me", "show the answer", m.reveal, "ctrl+a"),
		keys.Action("skip", "skip the question", func() { m.turn(1) }, "ctrl+n"),
		m.backKey(),
		keys.Arrows("", "scroll a large picture", func(dx, dy int) { s.scroll = s.scroll.Add(image.Pt(8*dx, dy)) }),
		keys.Action("", "the explorer, once you have answered", func() {
			m.notice = notice{"The explorer would show the answer, so it opens once this question is over.", caution}
		}, exploreKey).Named(),
	}
}

// answeredKeys are those of a step that asks nothing, or no longer does.
func (m *Model) answeredKeys() keys.Table {
	s := m.course.stage
	bindings := keys.Table{keys.Action("next", "next step (or ctrl+n)", func() { m.turn(1) }, "enter", "ctrl+n")}
	explore := keys.Action("explorer", "open the step in the explorer, and come back", m.explore, exploreKey)
	if !s.ready() {
		return append(bindings, m.backKey(), explore)
	}
	moves, play := s.display.Keys(), m.playKeys()
	if s.answer.Steps() == 1 {
		moves[0].Short, play[0].Short = "", ""
	}
	if m.playing {
		bindings = append(bindings, play...)
	}
	bindings = append(append(bindings, moves[0]), m.changeKeys()...)
	bindings = append(bindings, explore, m.backKey())
	if !m.playing {
		bindings = append(bindings, play...)
	}
	// The lesson pages its own text.
	return append(bindings, slices.DeleteFunc(moves[1:], func(b keys.Binding) bool { return b.Keys[0] == "pgup" })...)
}

// changeKeys step the settings that the step shows, and change its cells.
func (m *Model) changeKeys() (bindings keys.Table) {
	s := m.course.stage
	if s.step.Case.Op == nil {
		return nil
	}
	if s.answer.HasMask() {
		bindings = append(bindings, keys.Action("paint", "switch a cell of the mask", m.paintCell, "x"))
	}
	undo := keys.Action("", "undo a change", func() { m.changeStep(nil) }, "u")
	if len(s.past) > 0 {
		undo.Short = "undo"
	}
	edit := keys.Action("", "type a value into the cell", m.typeCell, "e")
	if _, _, ok := s.answer.Given(s.display.Cursor()); ok {
		edit.Short = "edit"
	}
	bindings = append(bindings, undo, edit)
	var taken []string
	for _, name := range s.answer.Settings() {
		if _, letter := hotkey(name); letter != "" && !slices.Contains(taken, letter) {
			taken = append(taken, letter)
			bindings = append(bindings, keys.Stepper(letter, name, func(step int) { m.changeStep(scene.Step(name, step)) }))
		}
	}
	if s.answer.Planes() > 1 {
		bindings = append(bindings, keys.Pair("[", "]", "", "previous, next output plane", func(step int) {
			s.display.MoveTo(s.answer.Shift(s.display.Cursor(), step))
		}))
	}
	return append(bindings, keys.Pair("shift+tab", "tab", "", "previous, next grid", func(step int) {
		if !s.display.NextGrid(step) {
			s.display.EnterGrids(step)
		}
	}).Labelled("tab"))
}

func (m *Model) menuKey() keys.Binding {
	return keys.Action("", "lessons", func() { m.teach(nil) }, "L")
}

// pointAtStep moves the cursor of a step to a click, and scrolls its page by the wheel.
func (m *Model) pointAtStep(at, turn image.Point, clicked bool) {
	s := m.course.stage
	switch {
	case !m.course.inLesson() || !s.ready() || s.plan == nil:
	case !clicked:
		s.scroll = s.scroll.Add(turn)
	case !s.veiled && at.In(s.plan.window):
		s.display.Click(at.Sub(s.plan.window.Min).Add(s.scroll))
	}
}
