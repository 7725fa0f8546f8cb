package homework

import (
	"bytes"
	"context"
	_ "embed" // for the page
	"errors"
	"fmt"
	"html/template"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/figure"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/internal/teach/pose"
)

//go:embed sheet.html
var sheetHTML string

// sheet is all that the page is told. Only a key has solutions, so no other page can give one away.
type sheet struct {
	Title, Student string
	Key            bool
	Parts          []part
}

// part is a step.
type part struct {
	Number                int // of its question, or 0
	Title, Say, Ask, Form string
	Facts, Notes, Lines   []string
	SVG                   template.HTML
	Solution              *solution
}

type solution struct {
	Answer, Why string
	Wrong       []wrongAnswer
}

type wrongAnswer struct{ Answer, Why string }

// Sheet returns a page to print, with room for the answers. A key has them, with their working and the likely mistakes.
func (a *Assignment) Sheet(ctx context.Context, key bool) ([]byte, error) {
	page := sheet{Title: a.Title, Student: a.Student, Key: key}
	for i, step := range a.Steps {
		p := part{Number: a.NumberOf(i), Title: step.Title, Say: step.Say}
		if err := a.draw(ctx, &p, i, key); err != nil {
			return nil, fmt.Errorf("%s: step %d, %s: %w", a.Name, i+1, words.Quote(step.Title), err)
		}
		if q := step.Question; q != nil {
			p.Ask, p.Form = q.Ask, q.Form()
			if key {
				p.Solution = solve(q)
			}
		}
		page.Parts = append(page.Parts, p)
	}
	layout, err := template.New("sheet").Parse(sheetHTML)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = layout.Execute(&b, page)
	return b.Bytes(), err
}

// draw gives a part the figure of a step. It fails if that lacks a number which the question needs.
func (a *Assignment) draw(ctx context.Context, p *part, i int, key bool) error {
	step := a.Steps[i]
	var source *pose.Source
	var err error
	if key && step.Question != nil {
		source, err = pose.Open(ctx, step, false, figure.Notation)
	} else {
		source, err = pose.OpenAmong(ctx, a.Steps, i, figure.Notation)
	}
	if err != nil {
		return err
	}
	inset, err := figure.NewInset(source)
	if err != nil {
		return err
	}
	needsNumbers := !key && step.Question.AsksForCell()
	if needsNumbers && (inset.Shaded || source.IsPartial(figure.InsetRoom)) {
		return errors.New("the numbers that the question needs do not fit a page; use fewer or smaller tensors")
	}
	p.SVG = template.HTML(inset.SVG) // Package figure escapes its texts.
	p.Facts, p.Notes = inset.Facts, inset.Notes
	for _, line := range inset.Lines {
		p.Lines = append(p.Lines, figure.Typeset(line.String()))
	}
	return nil
}

func solve(q *lesson.Question) *solution {
	const mostWrong = 5
	s := &solution{Answer: q.Answer(), Why: q.Why}
	for _, answer := range q.Likely(mostWrong) {
		verdict, _ := q.Judge(answer) // It can read what it has spelled.
		s.Wrong = append(s.Wrong, wrongAnswer{answer, strings.TrimPrefix(verdict.Why(answer), answer)})
	}
	return s
}
