package pose

import (
	"regexp"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
)

func TestEveryBuiltInQuestionFitsAndKeepsItsAnswer(t *testing.T) {
	for _, l := range must(lesson.Builtin()) {
		steps := l.Steps
		for _, student := range []string{"s001", "s002", "s003", "s004", "s005"} {
			steps = append(steps, must(l.For(student)).Steps...)
		}
		for _, step := range steps {
			if err := Check(t.Context(), step); err != nil {
				t.Errorf("%s, %s: %v", l.Name, step.Title, err)
			}
			if step.Question != nil {
				checkVeil(t, step)
			}
		}
	}
}

// checkVeil looks for the answer wherever a result would stand. A given number may equal it by chance.
func checkVeil(t *testing.T, step lesson.Step) {
	t.Helper()
	question, answer := drawn(t, step, true, ample), drawn(t, step, false, ample)
	text := written(question)
	if a, b := diagram.LeastSize(question.Body), diagram.LeastSize(answer.Body); a != b || question.Lines != nil {
		t.Errorf("%s: the question takes %v and the answer %v, or has arithmetic:\n%s", step.Title, a, b, text)
	}
	spelled := regexp.QuoteMeta(strings.ReplaceAll(step.Question.Answer(), "x", "×"))
	if asksCount(step) && regexp.MustCompile(`(output|layer \d+:|padding|field) `+spelled+`\b`).MatchString(text) {
		t.Errorf("%s names its answer:\n%s", step.Title, text)
	}
	for g := range diagram.Grids(question.Body) {
		isResult := g.Role == diagram.Output && !strings.HasPrefix(g.Title, "upstream") || g.Role == diagram.Counts
		isInput := step.Case.Op == nil && strings.HasPrefix(g.Title, "input")
		for at := range diagram.Points(g.Bounds) {
			c := g.Cell(at)
			isCopy := step.Case.Op != nil && step.Case.Op.Name() == "pad" // Its input is in sight within the border.
			switch {
			case isResult && !isCopy && strings.ContainsAny(c.Text, "0123456789"),
				isInput && c.Mark != diagram.Unmarked,
				c.Kind == diagram.Padding && predicts(step, lesson.Padding):
				t.Fatalf("%s: %s holds %+v:\n%s", step.Title, g.Title, c, text)
			}
		}
		if isResult && !isInput && predicts(step, lesson.Size, lesson.Shape) && diagram.Area(g.Bounds) != 1 {
			t.Errorf("%s: the size of %s can be counted", step.Title, g.Title)
		}
	}
}
