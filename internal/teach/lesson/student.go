package lesson

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/teach/exam"
)

// StudentKey returns a name as it seeds a student's numbers: in one case, in NFC, without
// invisible marks, and with single spaces. Two names of the same key are one student.
func StudentKey(name string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(words.Tidy(visible))))
}

// For returns the lesson with a student's own alternatives and made-up numbers. Every release
// gives the same ones. It may be called from several goroutines.
func (l *Lesson) For(student string) (*Lesson, error) {
	key := StudentKey(student)
	switch {
	case !utf8.ValidString(student):
		return nil, fmt.Errorf("the student's name %s is not UTF-8", words.Quote(student))
	case key == "":
		return nil, errors.New("the student's name is empty")
	}
	own := &Lesson{Name: l.Name, Title: l.Title, Student: words.Tidy(student), source: l.source}
	if err := own.build(key); err != nil {
		return nil, fmt.Errorf("%s:%w", l.source.path, err)
	}
	return own, nil
}

// noise returns a student's random bits for an entry or a tensor. They hang on the number
// of the step that gives it, and not on any line or text, so that a lesson can be reworded.
func noise(student string, step int, name string) fill.Noise {
	return fill.NewNoise(int64(step), student+"\n"+name)
}

// chooser returns which alternatives a student gets. Nobody in particular gets the first.
func chooser(student string) func(entry) int {
	return func(e entry) int {
		if student == "" {
			return 0
		}
		return int(noise(student, e.step, e.key+" alternative").At(nil) % uint64(len(e.alternatives)))
	}
}

// build sets the steps and remarks, for a student's key or for none.
func (l *Lesson) build(student string) error {
	src := l.source
	var run []*shown // the steps of one op or stack
	for i, s := range src.scripts {
		step, err := src.step(i, chooser(student))
		if err != nil {
			return err
		}
		for _, remark := range step.remarks {
			if !slices.Contains(l.Remarks, remark) { // Later steps load a file again.
				l.Remarks = append(l.Remarks, remark)
			}
		}
		run = append(run, step)
		if i+1 < len(src.scripts) && src.scripts[i+1].subject.line == s.subject.line {
			continue
		}
		if student != "" || src.version != "1" {
			if run, err = drawn(run, student); err != nil {
				return err
			}
		}
		for _, step := range run {
			l.Steps = append(l.Steps, step.Step)
		}
		run = nil
	}
	return nil
}

// drawsNumbers reports whether a step's answer hangs on made-up numbers.
func (s *shown) drawsNumbers() bool { return s.Question.AsksForCell() && len(s.madeUp) > 0 }

// drawn returns the steps of one op with a student's made-up numbers, if any answer hangs on those.
func drawn(run []*shown, student string) ([]*shown, error) {
	if !slices.ContainsFunc(run, (*shown).drawsNumbers) {
		return run, nil
	}
	steps := make([]exam.Step, len(run))
	for i, s := range run {
		steps[i] = exam.Step{Case: s.Case, MadeUp: map[string]fill.Noise{}, Asks: s.Question.AsksForCell(), At: s.at}
		for name, step := range s.madeUp {
			steps[i].MadeUp[name] = noise(student, step, name)
		}
	}
	all, err := exam.Draw(steps)
	if err != nil {
		return nil, run[0].own[0].errorf("%w", err)
	}
	own := make([]*shown, len(run))
	for i, s := range run {
		own[i] = new(*s)
		own[i].Case = all[i]
		if !s.Question.AsksForCell() {
			continue
		}
		if own[i].Question, err = question(s.own, own[i]); err != nil {
			return nil, withChoices(err, s.choices)
		}
	}
	return own, nil
}
