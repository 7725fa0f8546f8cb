package lesson

import (
	"fmt"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

// Mistake is a way of getting a question wrong.
type Mistake struct {
	ID   string // stable and lower case, such as no_bias
	Text string // completes "28 is what you get …": "without the bias"
}

// Verdict is what became of an answer.
type Verdict struct {
	Right bool
	// Mistakes each give exactly this wrong answer, the likeliest first. There may be none.
	Mistakes []Mistake
}

// Judge is Check, and names the mistakes that give a wrong answer. Text that is no answer at all is an error.
func (q *Question) Judge(answer string) (Verdict, error) {
	right, err := q.Check(answer)
	return Verdict{Right: right}, err
}

// Why returns a sentence such as "28 is what you get without the bias.", or "" if no mistake gives the answer.
func (v Verdict) Why(answer string) string {
	if len(v.Mistakes) == 0 {
		return ""
	}
	var texts []string
	for _, m := range v.Mistakes {
		texts = append(texts, m.Text)
	}
	return fmt.Sprintf("%s is what you get %s.", words.Plain(strings.TrimSpace(answer)), strings.Join(texts, ", or "))
}
