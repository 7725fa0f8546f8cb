// Package homework sets a lesson for one student, on screen or on paper, and grades the answers
// that come back. docs/homework.md gives the formats.
package homework

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/format/casefile"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

// Assignment is a lesson with one student's numbers.
type Assignment struct {
	*lesson.Lesson
	Questions []Question
}

// Question is a step that asks something.
type Question struct {
	lesson.Step
	Number      int // among the questions, from 1
	Place       int // among the steps, from 0
	fingerprint string
}

// aboutKeys finds the sentences by which a built-in lesson invites one to move its picture. Homework's stand still.
var aboutKeys = regexp.MustCompile(` ?\b(Press|Move|Try)\b[^.]*\bthe arrows\b[^.]*\.`)

// Assign numbers the questions of a student's own lesson.
func Assign(l *lesson.Lesson, student string) (*Assignment, error) {
	if err := CheckName(student); err != nil {
		return nil, err
	}
	own, err := l.For(student)
	if err != nil {
		return nil, err
	}
	a := &Assignment{Lesson: own}
	for i, step := range own.Steps {
		if own.IsBuiltin() {
			step.Say = strings.TrimSpace(aboutKeys.ReplaceAllString(step.Say, ""))
			own.Steps[i] = step
		}
		if step.Question != nil {
			a.Questions = append(a.Questions, Question{step, len(a.Questions) + 1, i, fingerprint(step)})
		}
	}
	return a, CheckQuestions(l)
}

// NumberOf returns the number of a step's question, or 0 if it asks nothing.
func (a *Assignment) NumberOf(step int) int {
	return 1 + slices.IndexFunc(a.Questions, func(q Question) bool { return q.Place == step })
}

// CheckName refuses a student's name that could not stand on a line of a file, or of a terminal.
func CheckName(student string) error {
	const most = 200
	switch name := words.Tidy(student); {
	case strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("the student's name %s has a control character", words.Quote(student))
	case utf8.RuneCountInString(name) > most:
		return fmt.Errorf("the student's name %s has more than %d characters", words.Quote(student), most)
	}
	return nil
}

func sameStudent(a, b string) bool { return lesson.StudentKey(a) == lesson.StudentKey(b) }

// CheckQuestions refuses a lesson that asks nothing.
func CheckQuestions(l *lesson.Lesson) error {
	if !slices.ContainsFunc(l.Steps, func(step lesson.Step) bool { return step.Question != nil }) {
		return fmt.Errorf(`%s asks no question; homework needs a step with a "predict:" line`, l.Name)
	}
	return nil
}

// fingerprint stands for all that decides a step's answer, and for none of its prose.
// Files that were handed in hold it, so the recipe must not change.
func fingerprint(step lesson.Step) string {
	subject := fmt.Sprint(step.Stack.String(), " at ", step.Cell[0], ",", step.Cell[1])
	if step.Case.Op != nil {
		subject = fmt.Sprint(string(casefile.Encode(step.Case)), " at ", step.Offset)
	}
	sum := sha256.Sum256([]byte(step.Question.Predict + " of " + subject))
	return hex.EncodeToString(sum[:4])
}

// match pairs each question with the line that answers it, or with nil, and returns the lines left over.
// A fingerprint finds its question even after that has moved. It fails if the file is another lesson's.
func (a *Assignment) match(f *file) (matched []*line, stale []line, err error) {
	matched, stale = make([]*line, len(a.Questions)), slices.Clone(f.lines)
	for _, answers := range []func(line, Question) bool{
		func(l line, q Question) bool { return l.fingerprint == q.fingerprint && l.number == q.Number },
		func(l line, q Question) bool { return l.fingerprint == q.fingerprint },
		func(l line, q Question) bool { return l.fingerprint == "" && l.number == q.Number },
	} {
		for i, q := range a.Questions {
			found := slices.IndexFunc(stale, func(l line) bool { return answers(l, q) })
			if matched[i] == nil && found >= 0 {
				matched[i] = new(stale[found])
				stale = slices.Delete(stale, found, found+1)
			}
		}
	}
	// A lesson may have got a new title, if every line still has its question.
	retitled := len(stale) == 0 && !slices.ContainsFunc(f.lines, line.isTyped)
	if !a.isCalled(f.lesson) && !retitled {
		return nil, nil, fmt.Errorf("answers the lesson %s, not %s", words.Quote(f.lesson), words.Quote(a.Title))
	}
	if i := slices.IndexFunc(stale, line.isTyped); i >= 0 {
		return nil, nil, fmt.Errorf("answers a question %d, but the lesson has %s",
			stale[i].number, words.Plural(len(a.Questions), "question"))
	}
	return matched, stale, nil
}

// isCalled accepts the title, and for a typed file the lesson's name.
func (a *Assignment) isCalled(name string) bool {
	return slices.ContainsFunc([]string{a.Title, a.Name, filepath.Base(a.Name)}, func(known string) bool {
		return strings.EqualFold(known, name)
	})
}
