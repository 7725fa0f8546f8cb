package homework

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/files"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

// Verdict is what became of one question in one file.
type Verdict string

// The verdicts.
const (
	Right      Verdict = "right"
	Wrong      Verdict = "wrong"
	Unanswered Verdict = "unanswered"
	Unreadable Verdict = "unreadable" // the text is no number or size
	Changed    Verdict = "changed"    // the student was not asked this question, and it is not graded
)

// Paper is one answers file, graded.
type Paper struct {
	Path, Student string
	Marks         []Mark // by question
	// Doubts are sentences on what the teacher should look at.
	Doubts []string
}

// Mark is one answer, graded.
type Mark struct {
	Number        int
	Title         string
	Answer, Right string
	Verdict       Verdict
	Mistakes      []lesson.Mistake // each gives exactly this wrong answer, the likeliest first
}

// Grade holds the answers in a file to the numbers of the student whom it names.
func Grade(l *lesson.Lesson, path string) (Paper, error) {
	paper, err := grade(l, path)
	return paper, files.Named(path, err)
}

func grade(l *lesson.Lesson, path string) (Paper, error) {
	f, err := readFile(path)
	if err != nil {
		return Paper{}, err
	}
	a, err := Assign(l, f.student)
	if err != nil {
		return Paper{}, err
	}
	matched, stale, err := a.match(f)
	if err != nil {
		return Paper{}, err
	}
	// A typed file may leave out a question. Any other has a line for each that was asked.
	isTyped := slices.ContainsFunc(f.lines, line.isTyped)
	p := Paper{Path: path, Student: f.student}
	for i, q := range a.Questions {
		m := Mark{Number: q.Number, Title: q.Title, Right: q.Question.Answer(), Verdict: Unanswered}
		earlier := slices.IndexFunc(stale, func(l line) bool { return l.number == q.Number })
		switch {
		case matched[i] != nil && matched[i].answer != "":
			m.Answer = matched[i].answer
			p.judge(&m, q)
		case earlier >= 0:
			m.Answer, m.Verdict = stale[earlier].answer, Changed
		case matched[i] == nil && !isTyped:
			m.Verdict = Changed
		}
		p.Marks = append(p.Marks, m)
	}
	if changed := p.numbers(Changed); len(changed) > 0 {
		p.Doubts = append(p.Doubts, fmt.Sprintf("%s not graded: the lesson, or the student's name, has changed "+
			"since this file was written", words.Numbered("question", changed)))
	}
	for _, l := range stale {
		if l.answer != "" && l.number > len(a.Questions) {
			p.Doubts = append(p.Doubts, fmt.Sprintf("its question %d is no longer in the lesson", l.number))
		}
	}
	return p, nil
}

func (p *Paper) judge(m *Mark, q Question) {
	switch verdict, err := q.Question.Judge(m.Answer); {
	case err != nil:
		m.Verdict = Unreadable
		p.Doubts = append(p.Doubts, fmt.Sprintf("question %d: %v", m.Number, err))
	case verdict.Right:
		m.Verdict = Right
	default:
		m.Verdict, m.Mistakes = Wrong, verdict.Mistakes
	}
}

// numbers lists the questions that got a verdict.
func (p Paper) numbers(v Verdict) (numbers []int) {
	for _, m := range p.Marks {
		if m.Verdict == v {
			numbers = append(numbers, m.Number)
		}
	}
	return numbers
}
