package lesson

import (
	"fmt"
	"slices"
)

const (
	// mostCombinations bounds those of one step's alternatives that are all built.
	mostCombinations = 256
	// trialStudents is how many it takes to believe that made-up numbers leave an answer as it is.
	trialStudents = 24
)

// Survey is what holds for a whole class.
type Survey struct {
	// Combinations counts the forms of steps that were built, over the steps that have alternatives.
	Combinations int
	// Sampled lists the steps, from 0, that have too many combinations to build them all.
	Sampled []int
	// Same lists the steps, from 0, whose question has one answer for every student.
	Same []int
}

// Survey builds every combination of each step's alternatives, and fails if one is no valid step, or if check refuses
// it. Check may be nil. It gets the step's place, from 0, and made-up numbers that are no student's.
func (l *Lesson) Survey(check func(i int, step Step) error) (Survey, error) {
	var s Survey
	var drawing []int // the steps that may yet differ, by their made-up numbers
	for i, script := range l.source.scripts {
		choosers, all := combinations(script.choices())
		if len(choosers) > 1 {
			s.Combinations += len(choosers)
		}
		if !all {
			s.Sampled = append(s.Sampled, i)
		}
		answers, draws := map[string]bool{}, false
		for _, which := range choosers {
			step, err := l.source.step(i, which)
			if err == nil && check != nil {
				if err = check(i, step.Step); err != nil {
					err = withChoices(script.own[0].errorf("%w", err), step.choices)
				}
			}
			if err != nil {
				return s, fmt.Errorf("%s:%w", l.source.path, err)
			}
			if step.Question != nil {
				answers[step.Question.Answer()], draws = true, draws || step.drawsNumbers()
			}
		}
		switch {
		case draws:
			drawing = append(drawing, i)
		case len(answers) == 1:
			s.Same = append(s.Same, i)
		}
	}
	same, err := l.sameInTrials(drawing)
	s.Same = slices.Sorted(slices.Values(append(s.Same, same...)))
	return s, err
}

// combinations returns a way to choose each combination of some entries' alternatives, or a sample that has every
// alternative of up to mostCombinations.
func combinations(choices block) (choosers []func(entry) int, all bool) {
	count, periods := 1, map[int]int{} // by line, as of a number's digits
	for _, e := range choices {
		periods[e.line] = count
		count = min(count*len(e.alternatives), mostCombinations+1)
	}
	all = count <= mostCombinations
	for n := range min(count, mostCombinations) {
		choosers = append(choosers, func(e entry) int {
			switch {
			case all:
				return n / periods[e.line] % len(e.alternatives)
			case n < len(e.alternatives):
				return n
			}
			return chooser(fmt.Sprint(n))(e)
		})
	}
	return choosers, all
}

// sameInTrials returns those of some steps to which trial students all have one answer.
func (l *Lesson) sameInTrials(steps []int) ([]int, error) {
	var first *Lesson
	for n := 0; n < trialStudents && len(steps) > 0; n++ {
		own, err := l.For(fmt.Sprint("trial ", n))
		if err != nil {
			return nil, err
		}
		if first == nil {
			first = own
		}
		steps = slices.DeleteFunc(steps, func(i int) bool {
			return own.Steps[i].Question.Answer() != first.Steps[i].Question.Answer()
		})
	}
	return steps, nil
}
