package app

import (
	"fmt"
	"image"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/internal/teach/pose"
	"github.com/opexplorer/opexplorer/ui/internal/display"
	"github.com/opexplorer/opexplorer/ui/internal/scene"
)

// stage is the picture of the step on screen, with the student's changes to its case.
type stage struct {
	step lesson.Step
	past []lesson.Step // before each change
	// Both are nil until the step is ready, or if err says why it is not.
	question, answer *pose.Source
	err              error
	veiled           bool
	display          display.Display

	// Changes run one at a time, each on the result of the one before. A nil one undoes.
	queue []scene.Edit
	busy  bool

	plan    *plan       // nil once it must be made again
	scroll  image.Point // of a page that is larger than the screen
	textTop int         // the first line in sight under the picture
}

func (s *stage) ready() bool { return s.answer != nil }

// source returns the one in sight.
func (s *stage) source() *pose.Source {
	if s.veiled {
		return s.question
	}
	return s.answer
}

// show draws the question or the answer, with the cursor at its start unless one is given.
func (s *stage) show(veiled bool, cursor *diagram.Cursor) {
	s.veiled, s.plan, s.textTop = veiled, nil, 0
	if !s.ready() {
		return
	}
	at := s.source().Start()
	if cursor != nil {
		at = *cursor
	}
	s.display.Show(body{s.source(), s}, at)
}

// selection returns the step with the cell that the cursor selects.
func (s *stage) selection() lesson.Step {
	if !s.ready() {
		return s.step
	}
	return s.answer.Selecting(s.step, s.display.Cursor())
}

// body is a step's source without its words, which the lesson sets itself, in the room of the page.
type body struct {
	*pose.Source
	stage *stage
}

func (b body) Draw(f diagram.Frame) diagram.Diagram {
	if b.stage.plan != nil {
		f.Room = b.stage.plan.Room()
	} else { // A key may come before the first frame.
		f.Room = pose.PageOf(b.stage.step, b.Facts(), pose.Screen).Room()
	}
	return diagram.Diagram{Body: b.Source.Draw(f).Body}
}

// openStage starts to draw the current step.
func (m *Model) openStage(step lesson.Step) {
	s := &stage{step: step, veiled: m.asking(), busy: true, display: display.Display{Theme: m.theme, ForLesson: true}}
	m.course.stage = s
	ctx := m.ctx
	m.spawn(func() event {
		answer, err := pose.Open(ctx, step, false, explain.Terminal)
		var question *pose.Source
		if err == nil {
			question, err = pose.Open(ctx, step, true, explain.Terminal)
		}
		return func() {
			s.busy, s.err = false, err
			if err == nil {
				s.question, s.answer = question, answer
				s.show(s.veiled, nil)
			}
		}
	})
}

// changeStep queues an edit of the step's case, or for nil an undo.
func (m *Model) changeStep(edit scene.Edit) {
	s := m.course.stage
	s.queue = append(s.queue, edit)
	m.runChanges(s)
}

func (m *Model) runChanges(s *stage) {
	if s.busy || len(s.queue) == 0 {
		return
	}
	edit, before := s.queue[0], s.selection()
	s.queue = s.queue[1:]
	step, past := before, append(s.past, before)
	if edit == nil && len(s.past) == 0 {
		m.notice, s.queue = notice{text: "Nothing to undo"}, nil
		return
	}
	if edit == nil {
		step, past = s.past[len(s.past)-1], s.past[:len(s.past)-1]
	}
	s.busy = true
	ctx, limits := m.ctx, m.config.Limits
	m.spawn(func() event {
		step, remark, err := edited(step, edit, limits)
		var source *pose.Source
		if err == nil {
			source, err = pose.Open(ctx, step, false, explain.Terminal)
		}
		return func() {
			s.busy = false
			switch {
			case s != m.course.stage:
				return
			case err != nil:
				m.Refuse(err.Error())
			default:
				if remark != "" {
					m.notice = notice{remark, caution}
				}
				s.past = past
				s.replace(step, source)
			}
			m.runChanges(s)
		}
	})
}

// replace shows a changed step. The cursor stays, unless the output has another shape.
func (s *stage) replace(step lesson.Step, source *pose.Source) {
	cursor := new(s.display.Cursor())
	if !slices.Equal(catalog.Output(step.Case).Shape, catalog.Output(s.step.Case).Shape) {
		cursor = nil
	}
	s.step, s.answer = step, source
	s.show(false, cursor)
}

// edited returns a step with another case, and its selection as near as that allows.
func edited(step lesson.Step, edit scene.Edit, limits limit.Limits) (_ lesson.Step, remark string, err error) {
	if edit == nil {
		return step, "", nil
	}
	at := catalog.Output(step.Case).Shape.Index(step.Offset)
	if step.Case, remark, err = edit(step.Case, limits); err != nil {
		return step, "", err
	}
	shape := catalog.Output(step.Case).Shape
	step.Offset = shape.Offset(explain.NearestIndex(at, shape)...)
	if step.Question != nil { // Its working is that of the case as it was.
		q := *step.Question
		q.Working, step.Question = nil, &q
	}
	return step, remark, nil
}

// typeCell asks for the value of the given cell under the cursor.
func (m *Model) typeCell() {
	s := m.course.stage
	t, index, ok := s.answer.Given(s.display.Cursor())
	if !ok {
		m.Refuse("This cell follows from others; tab and the arrows lead to one that you can change")
		return
	}
	at := explain.LastTwo(index, 0)
	label := fmt.Sprintf("%s at row %d, column %d", t.Name, at.Y, at.X)
	m.Ask(label, explain.Element(t.Data, t.Offset(index...), explain.Exact), "", func(text string) {
		m.changeStep(scene.Type(t.Name, index, text))
	})
}

func (m *Model) paintCell() {
	s := m.course.stage
	m.changeStep(scene.Toggle(s.answer.MaskCell(s.display.Cursor())))
}
