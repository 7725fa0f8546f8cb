package app

import (
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/ui/internal/keys"
	"github.com/opexplorer/opexplorer/ui/internal/network"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
	"github.com/opexplorer/opexplorer/ui/internal/view"
)

// course is the lessons, and the student's way through them.
type course struct {
	lessons  []*progress // nil until they are first wanted
	current  *progress   // nil outside a lesson
	choosing bool        // the menu is open
	chosen   int
}

// progress is a lesson with what the student has done in it.
type progress struct {
	*lesson.Lesson
	at       int
	attempts []attempt // by step
	finished bool
}

type attempt struct {
	guess        string // the last wrong one
	right, shown bool
}

func (p *progress) step() *lesson.Step { return &p.Steps[p.at] }

// asking reports whether a question is open. The view then stands still and hides the answer.
func (m *Model) asking() bool {
	p := m.course.current
	return p != nil && p.step().Question != nil && !p.attempts[p.at].shown
}

// viewHidden reports whether the code, the menu or a question stands in the view's place, with keys of its own.
func (m *Model) viewHidden() bool { return m.chooser != nil || m.course.choosing || m.asking() }

func (c *course) add(l *lesson.Lesson) {
	c.lessons = append(c.lessons, &progress{Lesson: l, attempts: make([]attempt, len(l.Steps))})
}

// lessons returns the menu's, and reads the built-in ones when they are first wanted.
func (m *Model) lessons() []*progress {
	if m.course.lessons == nil {
		builtin, err := lesson.Builtin()
		if err != nil {
			m.Refuse(err.Error())
		}
		for _, l := range builtin {
			m.course.add(l)
		}
	}
	return m.course.lessons
}

// teach starts a lesson, which joins the menu if it is not built in. Nil opens the menu.
func (m *Model) teach(l *lesson.Lesson) {
	c := &m.course
	c.choosing, m.playing = m.lessons() != nil, false
	if l == nil {
		return
	}
	c.chosen = slices.IndexFunc(c.lessons, func(p *progress) bool { return p.Name == l.Name })
	if c.chosen < 0 {
		c.chosen = len(c.lessons)
		c.add(l)
	}
	m.beginLesson()
}

func (m *Model) beginLesson() {
	p := m.course.lessons[m.course.chosen]
	m.showStep(p, p.at)
}

// showStep goes to a step, unless the user would rather keep the edited stack that it replaces.
func (m *Model) showStep(p *progress, at int) {
	step := &p.Steps[at]
	arrive := func() {
		m.course.current, m.course.choosing, p.at = p, false, at
		m.edited = true // A failed verification must not take the screen.
	}
	if step.Case.Op == nil {
		m.field.Displace(func() {
			arrive()
			n, _ := network.OfStack(step.Stack) // The lesson has laid out its table.
			m.openTab(m.networkTab)
			m.field.Pose(n, step.Cell)
		})
		return
	}
	arrive()
	t := m.tabOf(step.Case)
	m.enqueue(t, change{edit: scene.Replace(step.Case, ""), opens: true, options: m.config.Fast, shown: func() {
		t.settings.focused = false
		if len(step.Settings) > 0 {
			t.settings.choose(step.Settings[0])
		}
		// A fresh view drops any pin or mode that would cover what the step is about.
		t.reset(m)
		t.caseView.Show(t.scene)
		t.caseView.Select(step.Offset)
	}})
	m.openTab(t)
}

// turn goes to the next or the previous step, and from the last to the menu.
func (m *Model) turn(direction int) {
	c, p := &m.course, m.course.current
	if p.at+direction < len(p.Steps) {
		m.showStep(p, max(p.at+direction, 0))
		return
	}
	p.finished, p.at, m.playing = true, 0, false
	c.current, c.choosing, c.chosen = nil, true, min(slices.Index(c.lessons, p)+1, len(c.lessons)-1)
	m.notice = notice{text: "You have finished: " + p.Title}
}

// askAnswer opens the prompt, with what the student has already typed.
func (m *Model) askAnswer(typed string) {
	p := m.course.current
	q, a := p.step().Question, &p.attempts[p.at]
	m.Ask("your answer", typed, q.Form(), func(text string) {
		switch right, err := q.Check(text); {
		case strings.TrimSpace(text) == "":
		case err != nil:
			m.notice = notice{err.Error(), caution}
		case right:
			a.right, a.shown = true, true
		default:
			a.guess = strings.TrimSpace(text)
		}
	})
	m.prompt.selected = false
}

// lessonKeys puts the keys of the menu or the lesson before the usual ones, or in their place.
func (m *Model) lessonKeys(usual keys.Table) keys.Table {
	c := &m.course
	quit := keys.Action("quit", "", m.quit, "q")
	if c.choosing {
		return keys.Table{
			keys.Arrows("choose", "", func(dx, dy int) {
				c.chosen = keys.Around(c.chosen, dx+dy, len(c.lessons))
			}).Labelled("↑↓"),
			keys.Action("begin", "", m.beginLesson, "enter"),
			{Keys: strings.Fields("1 2 3 4 5 6 7 8 9"), Do: func(key string) { c.chosen = int(key[0] - '1') }},
			keys.Action("close", "", func() { c.choosing = false }, "esc", "L"), m.paletteKey(), quit,
		}
	}
	if c.current == nil {
		return usual
	}
	next, back := func() { m.turn(1) }, keys.Action("back", "previous step", func() { m.turn(-1) }, "ctrl+b")
	leave := keys.Action("leave", "leave the lesson", func() { c.current = nil }, "esc")
	if m.asking() {
		bindings := keys.Table{
			{Keys: strings.Fields("0 1 2 3 4 5 6 7 8 9 - . ( ["), Label: "0-9", Short: "answer", Do: m.askAnswer},
			keys.Action("", "answer", func() { m.askAnswer("") }, "enter"),
			keys.Action("show me", "", func() { c.current.attempts[c.current.at].shown = true }, "ctrl+a"),
			keys.Action("skip", "", next, "ctrl+n"), back, leave, m.menuKey(), m.paletteKey(), quit,
		}
		if quiz, ok := m.tab.panes.(view.ChannelQuiz); ok {
			bindings = append(bindings, quiz.ChannelKey())
		}
		return bindings
	}
	bindings := keys.Table{keys.Action("next", "next step (or ctrl+n)", next, "enter", "ctrl+n"), back, leave}
	if m.tab.settings.focused { // The settings need enter and esc.
		bindings = keys.Table{keys.Action("next", "next step", next, "ctrl+n"), back}
	}
	return append(keys.Titled("Lesson", bindings...), usual...)
}

func (m *Model) menuKey() keys.Binding {
	return keys.Action("", "lessons", func() { m.teach(nil) }, "L")
}
