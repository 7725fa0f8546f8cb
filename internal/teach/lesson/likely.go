package lesson

import "slices"

// Likely spells at most some of the wrong answers that a known mistake gives, the likeliest first.
func (q *Question) Likely(most int) (answers []string) {
	for _, w := range q.wrongs() {
		answer := (&Question{Predict: q.Predict, answer: w.Answer}).Answer()
		if v, _ := q.Judge(answer); len(v.Mistakes) > 0 && len(answers) < most && !slices.Contains(answers, answer) {
			answers = append(answers, answer)
		}
	}
	return answers
}
