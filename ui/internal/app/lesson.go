package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/internal/teach/pose"
	"github.com/opexplorer/opexplorer/ui/internal/network"
)

// course is the lessons, and the student's way through them.
type course struct {
	lessons   []*progress // nil until they are first wanted
	current   *progress   // nil outside a lesson
	stage     *stage      // of the current step
	exploring bool        // that step is open in the explorer
	menu
}

// progress is a lesson with what the student has done in it.
type progress struct {
	*lesson.Lesson
	at       int
	attempts []attempt // by step
	finished bool
}

// attempt is what became of a step's question.
type attempt struct {
	guess        string // the last wrong answer
	why          string // the mistakes that give it, if any do
	right, shown bool
}

func (p *progress) step() *lesson.Step { return &p.Steps[p.at] }

// score says how the questions went. It reports whether all were answered rightly.
func (p *progress) score() (text string, allRight bool) {
	var right, shown, skipped int
	for i, a := range p.attempts {
		switch {
		case p.Steps[i].Question == nil:
		case a.right:
			right++
		case a.shown:
			shown++
		default:
			skipped++
		}
	}
	switch {
	case right+shown+skipped == 0:
		return "read", true
	case shown+skipped == 0:
		return fmt.Sprintf("%d of %[1]d right", right), true
	}
	return fmt.Sprintf("%d right, %d shown, %d skipped", right, shown, skipped), false
}

// inLesson reports whether a step has the screen.
func (c *course) inLesson() bool { return c.current != nil && !c.exploring && !c.choosing }

// hasScreen reports whether a step or the menu stands in the explorer's place.
func (c *course) hasScreen() bool { return c.choosing || c.inLesson() }

// asking reports whether a question is open. Its picture then stands still and hides the answer.
func (m *Model) asking() bool {
	p := m.course.current
	return m.course.inLesson() && p.step().Question != nil && !p.attempts[p.at].shown
}

// viewHidden reports whether the code, the menu or a step stands in the view's place, with keys of its own.
func (m *Model) viewHidden() bool { return m.chooser != nil || m.course.hasScreen() }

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
	c.choosing, c.typed, m.playing = m.lessons() != nil, 0, false
	if l == nil {
		return
	}
	c.chosen = slices.IndexFunc(c.lessons, func(p *progress) bool { return p.Name == l.Name })
	if c.chosen < 0 {
		c.chosen = len(c.lessons)
		c.add(l)
	}
	c.lessons[c.chosen].Lesson = l // It may have a student's own numbers.
	m.beginLesson()
}

// beginLesson resumes the chosen one. A second time through, it asks again what was not answered.
func (m *Model) beginLesson() {
	p := m.course.lessons[m.course.chosen]
	for i, a := range p.attempts {
		if p.finished && !a.right {
			p.attempts[i] = attempt{}
		}
	}
	p.finished = false
	m.showStep(p, p.at)
}

func (m *Model) showStep(p *progress, at int) {
	c := &m.course
	c.current, c.choosing, c.exploring, p.at = p, false, false, at
	m.playing, m.edited = false, true // A failed verification must not take the screen.
	m.openStage(*p.step())
}

// turn goes to the next or the previous step, and from the last to the menu.
func (m *Model) turn(direction int) {
	c, p := &m.course, m.course.current
	if p.at+direction < len(p.Steps) {
		m.showStep(p, max(p.at+direction, 0))
		return
	}
	p.finished, p.at, c.current = true, 0, nil
	m.teach(nil)
	score, allRight := p.score()
	m.notice = notice{text: fmt.Sprintf("%s: %s.", p.Title, score)}
	if allRight {
		c.chosen = min(slices.Index(c.lessons, p)+1, len(c.lessons)-1)
	} else {
		m.notice.text += " Take it again for the rest."
	}
}

// askAnswer opens the prompt, with what the student has already typed.
func (m *Model) askAnswer(typed string) {
	m.Ask("your answer", typed, m.course.current.step().Question.Form(), m.judge)
	m.prompt.selected = false
}

// judge takes an answer to the open question.
func (m *Model) judge(text string) {
	p := m.course.current
	a, text := &p.attempts[p.at], strings.TrimSpace(text)
	switch verdict, err := p.step().Question.Judge(text); {
	case text == "":
	case err != nil:
		m.notice = notice{err.Error(), caution}
	case verdict.Right:
		a.right = true
		m.reveal()
	default:
		a.guess, a.why = text, verdict.Why(text)
		m.course.stage.textTop = 0
	}
}

// reveal lifts the veil.
func (m *Model) reveal() {
	p := m.course.current
	p.attempts[p.at].shown = true
	m.course.stage.show(false, nil)
}

// explore opens the step, as it is on screen, in the explorer. It asks before that replaces an edited stack.
func (m *Model) explore() {
	step := m.course.stage.selection()
	if step.Case.Op == nil {
		m.field.Displace(func() {
			n, _ := network.OfStack(step.Stack) // The lesson has laid out its table.
			m.course.exploring = true
			m.openTab(m.fieldTab)
			m.field.Pose(n, step.Cell, pose.Mode(step))
		})
		return
	}
	t := m.tabOf(step.Case)
	m.course.exploring = true
	m.openBy(step.Case, change{options: m.config.Fast, shown: func() {
		t.settings.focused = false
		if len(step.Settings) > 0 {
			t.settings.choose(step.Settings[0])
		}
		// A fresh view drops any pin or mode that would cover what the step is about.
		t.reset(m)
		t.caseView.Show(t.scene)
		t.caseView.Select(step.Offset)
		if step.View != "" {
			t.caseView.Choose(step.View)
		}
	}})
}
