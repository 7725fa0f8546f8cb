package homework

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

// mostListed is the length of the lists of questions and of mistakes.
const mostListed = 5

// Section is a part of a summary: a heading, and a table.
type Section struct {
	Heading string
	Rows    [][]string
}

// tally is how many answers were right, of those that were graded.
type tally struct{ right, graded int }

func (t *tally) add(m Mark) {
	if m.Verdict == Right {
		t.right++
	}
	if m.Verdict != Changed {
		t.graded++
	}
}

func (t tally) String() string { return fmt.Sprintf("%d of %d", t.right, t.graded) }

func (t tally) share() float64 { return float64(t.right) / float64(t.graded) }

// Summary gives the scores, the hardest questions and the commonest mistakes of at least one paper.
func Summary(papers []Paper) []Section {
	sections := []Section{scores(papers), hardest(papers), commonest(papers)}
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Rows) == 0 })
}

func scores(papers []Paper) (s Section) {
	var all tally
	pathsOf := pathsByStudent(papers)
	for _, p := range papers {
		var own tally
		for _, m := range p.Marks {
			own.add(m)
			all.add(m)
		}
		var remarks []string
		for _, v := range []Verdict{Unanswered, Unreadable, Changed} {
			if n := len(p.numbers(v)); n > 0 {
				remarks = append(remarks, fmt.Sprintf("%d %s", n, v))
			}
		}
		if len(pathsOf[lesson.StudentKey(p.Student)]) > 1 {
			remarks = append(remarks, "in "+p.Path)
		}
		s.Rows = append(s.Rows, []string{p.Student, own.String(), strings.Join(remarks, ", ")})
	}
	s.Heading = "Scores"
	if all.graded > 0 {
		s.Heading += fmt.Sprintf(", %.0f%% right in all", 100*all.share())
	}
	return s
}

func hardest(papers []Paper) Section {
	type question struct {
		Mark
		tally
	}
	var missed []question
	for i, m := range papers[0].Marks {
		q := question{Mark: m}
		for _, p := range papers {
			q.add(p.Marks[i])
		}
		if q.right < q.graded {
			missed = append(missed, q)
		}
	}
	slices.SortStableFunc(missed, func(a, b question) int { return cmp.Compare(a.share(), b.share()) })
	s := Section{Heading: "Hardest questions"}
	for _, q := range missed[:min(len(missed), mostListed)] {
		s.Rows = append(s.Rows, []string{q.String() + " right", fmt.Sprintf("%d. %s", q.Number, q.Title)})
	}
	return s
}

// commonest counts each wrong answer once, under the likeliest of the mistakes that give it.
func commonest(papers []Paper) Section {
	type count struct {
		lesson.Mistake
		answers   int
		questions []int
		varies    bool // not all have its text
	}
	var counts []count
	unexplained := 0
	for _, p := range papers {
		for _, m := range p.Marks {
			if len(m.Mistakes) == 0 {
				if m.Verdict == Wrong {
					unexplained++
				}
				continue
			}
			i := slices.IndexFunc(counts, func(c count) bool { return c.ID == m.Mistakes[0].ID })
			if i < 0 {
				i, counts = len(counts), append(counts, count{Mistake: m.Mistakes[0]})
			}
			counts[i].answers++
			counts[i].varies = counts[i].varies || counts[i].Text != m.Mistakes[0].Text
			counts[i].questions = append(counts[i].questions, m.Number)
		}
	}
	slices.SortStableFunc(counts, func(a, b count) int { return b.answers - a.answers })
	s := Section{Heading: "Commonest mistakes"}
	for _, c := range counts[:min(len(counts), mostListed)] {
		if c.varies {
			c.Text += ", or the like"
		}
		slices.Sort(c.questions)
		where := words.Numbered("question", slices.Compact(c.questions))
		s.Rows = append(s.Rows, []string{words.Plural(c.answers, "answer"), c.ID, c.Text + " (" + where + ")"})
	}
	if unexplained > 0 {
		s.Rows = append(s.Rows, []string{words.Plural(unexplained, "answer"), "", "wrong in no known way"})
	}
	return s
}

// Twice returns a sentence on each student who has more than one paper.
func Twice(papers []Paper) (sentences []string) {
	pathsOf := pathsByStudent(papers)
	for _, p := range papers {
		if paths := pathsOf[lesson.StudentKey(p.Student)]; len(paths) > 1 && paths[0] == p.Path {
			sentences = append(sentences, fmt.Sprintf("%s has %d files, and each is graded and counted: %s",
				words.Quote(p.Student), len(paths), strings.Join(paths, ", ")))
		}
	}
	return sentences
}

func pathsByStudent(papers []Paper) map[string][]string {
	paths := map[string][]string{}
	for _, p := range papers {
		key := lesson.StudentKey(p.Student)
		paths[key] = append(paths[key], p.Path)
	}
	return paths
}
