package lesson

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/exam"
)

// Mistake is a way of getting a question wrong: a stable ID, such as no_bias, and a
// Text that completes "28 is what you get …", such as "without the bias".
type Mistake = exam.Mistake

// Verdict is what became of an answer.
type Verdict struct {
	Right bool
	// Mistakes each give exactly this wrong answer, the likeliest first. There may be none, and no ID comes twice.
	Mistakes []Mistake
}

// Check judges a student's answer, which may be a fraction. A whole number must
// be exact, and any other right to three digits. Text that is no answer at all is an error.
func (q *Question) Check(answer string) (right bool, err error) {
	given, err := q.read(answer)
	return err == nil && q.gives(given, q.answer), err
}

// Judge is Check, and names the mistakes that give a wrong answer, by the same rule.
func (q *Question) Judge(answer string) (Verdict, error) {
	given, err := q.read(answer)
	if err != nil || q.gives(given, q.answer) {
		return Verdict{Right: err == nil}, err
	}
	var ids []string
	texts := map[string][]string{}
	for _, w := range q.wrongs() {
		if !q.gives(given, w.Answer) || slices.Contains(texts[w.ID], w.Text) {
			continue
		}
		if texts[w.ID] == nil {
			ids = append(ids, w.ID)
		}
		texts[w.ID] = append(texts[w.ID], w.Text)
	}
	var v Verdict
	for _, id := range ids {
		v.Mistakes = append(v.Mistakes, Mistake{ID: id, Text: strings.Join(texts[id], separator)})
	}
	if q.isCutShort(given) {
		v.Mistakes = append(v.Mistakes, tooFewDigits)
	}
	return v, nil
}

const separator = ", or "

var tooFewDigits = Mistake{ID: "too_few_digits", Text: "by cutting the right answer short of three rounded digits"}

// gives reports whether the numbers that were typed stand for an answer. One stands for all sides.
func (q *Question) gives(given, answer []float64) bool {
	return slices.EqualFunc(q.forAllSides(given, answer), answer, agrees)
}

// isCutShort reports whether more digits would make the numbers that were typed right.
func (q *Question) isCutShort(given []float64) bool {
	return slices.EqualFunc(q.forAllSides(given, q.answer), q.answer, func(got, want float64) bool {
		return agrees(got, want) || shortens(got, want)
	})
}

func (q *Question) forAllSides(given, answer []float64) []float64 {
	if len(given) == 1 && q.Predict != Shape {
		return slices.Repeat(given, len(answer))
	}
	return given
}

// Why returns a sentence such as "28 is what you get without the bias.", or "" if no mistake gives the answer.
// Of many ways to get it, it names the likeliest and counts the rest.
func (v Verdict) Why(answer string) string {
	const mostNamed = 3
	var ways []string
	for _, m := range v.Mistakes {
		ways = append(ways, strings.Split(m.Text, separator)...)
	}
	if len(ways) == 0 {
		return ""
	}
	if len(ways) > mostNamed {
		ways = append(ways[:mostNamed-1], fmt.Sprintf("in %d other ways", len(ways)-(mostNamed-1)))
	}
	return fmt.Sprintf("%s is what you get %s.", words.Plain(words.Tidy(answer)), strings.Join(ways, separator))
}
