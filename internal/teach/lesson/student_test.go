package lesson

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
)

//go:embed testdata/homework.txt
var homework string

func forStudent(tb testing.TB, l *Lesson, student string) *Lesson {
	tb.Helper()
	own, err := l.For(student)
	if err != nil {
		tb.Fatal(err)
	}
	return own
}

func numbersOf(step Step, name string) (numbers []float64) {
	if t := catalog.TensorsOf(step.Case)[name]; t != nil {
		for offset := range t.Spec().Shape.Len() {
			numbers = append(numbers, t.Float(offset))
		}
	}
	return numbers
}

// digest stands for all of a lesson's tensors.
func digest(l *Lesson) string {
	hash := sha256.New()
	for _, step := range l.Steps {
		if step.Case.Op != nil {
			for _, name := range []string{"input", "a", "b", "kernel", "bias", "mask", "upstream"} {
				fmt.Fprintln(hash, numbersOf(step, name))
			}
		}
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}

// Homework is graded weeks after it is set, perhaps by a later release. If this fails, mend the code:
// numbers.txt is never rewritten.
func TestEveryReleaseGivesAStudentTheSameNumbers(t *testing.T) {
	l := parsed(t, homework)
	got := fmt.Sprintf("nobody %s %s\n", digest(l), answersOf(l))
	for _, student := range []string{"s001", "s002", "s003", "s004", "s005", "Élève 6", "学生7"} {
		own := forStudent(t, l, student)
		got += fmt.Sprintf("%s %s %s\n", student, digest(own), answersOf(own))
	}
	want, err := os.ReadFile("testdata/numbers.txt")
	if err != nil || got != strings.ReplaceAll(string(want), "\r", "") {
		t.Errorf("got\n%swant\n%s%v", got, want, err)
	}
}

// cut returns the homework's first steps.
func cut(steps int) string {
	return strings.Join(strings.SplitAfter(homework, "\n\n")[:steps+1], "")
}

func TestANameIsOneStudentHoweverItIsTyped(t *testing.T) {
	l := parsed(t, cut(1))
	want := digest(forStudent(t, l, "Élève 6"))
	for _, name := range []string{"  élève   6 ", "E\u0301LE\u0300VE\u00a06", "\ufeffÉlève\t6"} {
		if digest(forStudent(t, l, name)) != want {
			t.Errorf("%q has other numbers", name)
		}
	}
	if digest(forStudent(t, l, "Eleve 6")) == want {
		t.Error("another name has the same numbers")
	}
	for _, name := range []string{"", " \u200b ", "\xe9"} {
		if _, err := l.For(name); err == nil {
			t.Errorf("%q is taken for a name", name)
		}
	}
}

func TestRewordingKeepsTheNumbers(t *testing.T) {
	reworded := strings.NewReplacer("say: S", "# Another line\nsay: Other words", "Pinned", "Week 2").Replace(cut(5))
	want := digest(forStudent(t, parsed(t, cut(5)), "s001"))
	if got := digest(forStudent(t, parsed(t, reworded), "s001")); got != want {
		t.Error("the numbers have changed")
	}
}

func TestStepsKeepTheirNumbersAndTheTeachersStay(t *testing.T) {
	l := parsed(t, cut(4))
	before := digest(l)
	steps := forStudent(t, l, "s001").Steps
	small, large := numbersOf(steps[0], "input"), numbersOf(steps[1], "input")
	for i, want := range small { // 2x5x5 within 2x6x6
		if got := large[i/25*36+i/5%5*6+i%5]; got != want || want < 1 || want > 9 {
			t.Fatalf("input %d is %v, and then %v", i, want, got)
		}
	}
	for _, name := range []string{"input", "kernel", "bias"} {
		if !slices.Equal(numbersOf(steps[1], name), numbersOf(steps[2], name)) {
			t.Errorf("the gradient has another %s", name)
		}
	}
	if got := numbersOf(steps[3], "kernel"); !slices.Equal(got, []float64{1, 2, -1, 3}) {
		t.Errorf("the teacher's kernel has become %v", got)
	}
	if digest(l) != before {
		t.Error("For has changed the lesson")
	}
}

// The answers are those that the first release prints.
func TestVersion1KeepsItsMadeUpNumbersUntilAStudentIsNamed(t *testing.T) {
	l := parsed(t, oneStep("1", "op: conv2d ¶ input: 1x2x5x5 ¶ has_bias: true ¶ select: 1,2 ¶ predict: value ¶ "+
		"step: Bars ¶ op: pad ¶ input: 1 | 2\n  3 | 4 ¶ say: S ¶ predict: shape ¶ "+
		"step: More bars ¶ stack: 9x9 conv3 | conv3 ¶ say: S ¶ predict: size"))
	if got := answersOf(l); got != "-9 2x2 5x5" {
		t.Errorf("the answers are %s", got)
	}
	if own := forStudent(t, l, "s001"); slices.Equal(numbersOf(own.Steps[0], "input"), numbersOf(l.Steps[0], "input")) {
		t.Error("a student has the same input")
	}
}

func TestMadeUpNumbersKeepTheMistakesApart(t *testing.T) {
	for _, entries := range []string{
		"op: conv2d ¶ size: 5 ¶ channels: 2 ¶ filters: 2 ¶ has_bias: true ¶ select: 0,1,2 ¶ predict: value",
		"op: avg_pool2d ¶ size: 5 ¶ window: 3 ¶ stride: 2 ¶ padding: 1 ¶ select: 0,1 ¶ predict: value",
		"op: conv_transpose2d ¶ size: 3 ¶ stride: 2 ¶ select: 2,3 ¶ predict: value",
		"op: conv2d ¶ size: 4 ¶ kernel_size: 2 ¶ grad: input ¶ select: 1,2 ¶ predict: gradient",
	} {
		l := parsed(t, oneStep("2", entries))
		for n := range 20 {
			q := forStudent(t, l, fmt.Sprintf("s%03d", n)).Steps[0].Question
			for _, w := range q.wrongs() {
				if v, _ := q.Judge(fmt.Sprintf("%.3g", w.Answer[0])); !slices.Equal(v.Mistakes, []Mistake{w.Mistake}) {
					t.Errorf("%s\nstudent %d: %v is judged %v", entries, n, w, v)
				}
			}
		}
	}
}

func TestMadeUpNumbersHaveNoTieInAMaxPool(t *testing.T) {
	l := parsed(t, oneStep("2", "op: max_pool2d ¶ size: 3 ¶ window: 2 ¶ grad: input ¶ select: 0,1 ¶ predict: gradient"))
	for n := range 10 {
		q := forStudent(t, l, fmt.Sprint(n)).Steps[0].Question
		for _, w := range q.wrongs() {
			if w.ID == "ties" && !slices.Equal(w.Answer, q.answer) {
				t.Errorf("student %d has %v, or %v by another rule", n, q.answer, w.Answer)
			}
		}
	}
}

func TestAlternatives(t *testing.T) {
	l := parsed(t, oneStep("2", "op: conv2d ¶ size: 7 | 8 | 9 ¶ predict: size ¶ step: Kept ¶ say: a | b ¶ predict: size"))
	seen := map[string]int{answersOf(l): 0}
	if _, first := seen["5x5 5x5"]; !first || l.Steps[1].Say != "a | b" {
		t.Errorf("without a student, the answers are %s and the text %q", answersOf(l), l.Steps[1].Say)
	}
	for n := range 60 {
		seen[answersOf(forStudent(t, l, fmt.Sprint(n)))]++
	}
	if len(seen) != 3 || min(seen["5x5 5x5"], seen["6x6 6x6"], seen["7x7 7x7"]) < 10 {
		t.Errorf("the answers are %v", seen)
	}
}

func TestSurvey(t *testing.T) {
	s, err := parsed(t, cut(6)).Survey(nil)
	if err != nil || s.Combinations != 2+6+6 || s.Sampled != nil || !slices.Equal(s.Same, []int{5}) {
		t.Errorf("got %+v, %v", s, err)
	}
	const corner = "op: pad ¶ input: 3x3 ¶ padding: 1 ¶ predict: value" // It is 0, whatever is made up.
	if s, err = parsed(t, oneStep("2", corner)).Survey(nil); err != nil || !slices.Equal(s.Same, []int{0}) {
		t.Errorf("got %+v, %v", s, err)
	}
	const many = "5 | 6 | 7 | 8 | 9 | 10 | 11"
	l := parsed(t, oneStep("2", "op: conv2d ¶ size: "+many+" ¶ padding: "+many+" ¶ stride: "+many+" ¶ predict: size"))
	if s, err = l.Survey(nil); err != nil || !slices.Equal(s.Sampled, []int{0}) || s.Same != nil {
		t.Errorf("got %+v, %v", s, err)
	}

	l = parsed(t, oneStep("2", "op: conv2d ¶ size: 9 | 4 ¶ kernel_size: 3 | 5 ¶ predict: size"))
	if _, err = l.Survey(nil); err == nil || !strings.HasSuffix(err.Error(), "(with size: 4, kernel_size: 5)") {
		t.Errorf("got %v", err)
	}
	_, err = l.Survey(func(int, Step) error { return errors.New("too wide") })
	if err == nil || err.Error() != "l.txt:3: too wide (with size: 9, kernel_size: 3)" {
		t.Errorf("got %v", err)
	}
}

// BenchmarkGrading gives a student 23 questions, and judges a wrong answer to each.
func BenchmarkGrading(b *testing.B) {
	l, n := parsed(b, homework), 0
	for b.Loop() {
		n++
		for _, step := range forStudent(b, l, fmt.Sprint(n)).Steps {
			if _, err := step.Question.Judge("-777"); err != nil {
				b.Fatal(err)
			}
		}
	}
}
