package lesson

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
)

// version1 uses every part of the format. It must read the same forever.
const version1 = `# A comment.
version: 1
title: Pinned

step: Value
op: conv2d
input: 1 2 3
  4 5 6
kernel: [1 2; 3 4]
select: 0,1
say: Two lines:
  one text.
predict: value
ask: Well?
hint: Add.
why: So.

step: Inherited
padding: full
say: s
predict: size

step: Afresh
op: depthwise_conv2d
size: 5
kernel_size: 2
channels: 2
multiplier: 3
say: s
predict: shape

step: Field
stack: 12x12 conv3 s2, conv3
say: s
predict: field

step: Stride
say: s
predict: stride
`

func answersOf(l *Lesson) string {
	var all []string
	for _, step := range l.Steps {
		if step.Question != nil {
			all = append(all, step.Question.Answer())
		}
	}
	return strings.Join(all, " ")
}

func TestVersion1(t *testing.T) {
	for _, text := range []string{version1, "\ufeff" + strings.ReplaceAll(version1, "\n", "\r\n")} {
		l, err := Parse("l.txt", []byte(text), limit.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		s := l.Steps[0]
		got := strings.Join([]string{l.Title, s.Title, s.Say, s.Question.Ask, s.Question.Hint, s.Question.Why, answersOf(l)},
			"|")
		if want := "Pinned|Value|Two lines: one text.|Well?|Add.|So.|47 3x4 1x6x4x4 7x7 2x2"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// The prose of the lessons is written for these answers.
func TestBuiltinAnswers(t *testing.T) {
	want := map[string]string{
		"window":       "48 3x4 15",
		"stride":       "3x3 16 3x5",
		"same":         "2 3x3 51 21",
		"modes":        "5 19 29",
		"channels":     "35 1x5x2x2 140 4 72",
		"transposed":   "5x7 5 4",
		"masks":        "1 0 0",
		"broadcasting": "3x4 14 2x3x4",
		"quantization": "5 59 255",
		"fields":       "7x7 6x6 8x8",
		"pooling":      "26 3x4 7.75 1x3x3x3",
		"matrix":       "6 360 9",
		"backward":     "-12 123 30 23",
		"resizing":     "4 3.8 4x7",
		"borders":      "3x3 20 11x11",
	}
	course, err := Builtin()
	if err != nil || len(course) != len(want) {
		t.Fatalf("%d lessons, %v", len(course), err)
	}
	for _, l := range course {
		if got := answersOf(l); got != want[l.Name] {
			t.Errorf("%s has the answers %s, want %s", l.Name, got, want[l.Name])
		}
	}
}

func TestErrorsGiveFileLineAndRule(t *testing.T) {
	for _, c := range []struct{ old, with, want string }{
		{"version: 1", "version: 3", `2: version "3" is unknown`},
		{"version: 1", "", "3: a lesson starts with"},
		{"title: Pinned", "", `2: a lesson needs a "title:"`},
		{"op: conv2d", "", "5: the first step needs"},
		{"op: conv2d", "op: convolve", "6: unknown operator"},
		{"select: 0,1", "select: 0,2", `10: select "0,2" lies outside`},
		{"  one text.", "one text.", `12: "one text." is not "key: value"`},
		{"predict: value", "predict: field", `13: cannot predict "field"`},
		{"predict: value", "", `14: ask needs a "predict:"`},
		{"why: So.", "hint: So.", `16: "hint" is already given on line 15`},
		{"why: So.", "why: \xe9", "16: this line is not UTF-8"},
		{"why: So.", "why: " + strings.Repeat("a", 401), "16: why has 401 characters"},
		{"padding: full", "paddin: full", `19: unknown key "paddin"`},
		{"padding: full", "window: 2", `19: unknown key "window"; did you mean "kernel_size"?`},
		{"padding: full", "op: max_pool2d\nkernel_size: 2", `20: unknown key "kernel_size"; did you mean "window"?`},
		{"padding: full", "op: avg_pool2d\ninput: 4x4", "18: avg_pool2d: window is missing"},
		{"padding: full", "stride: many", "19: conv2d"},
		{"padding: full", "dilation: 5", "18: conv2d"},
		{"kernel: [1 2; 3 4]", "kernel: [1 2; 3 200]\ndtype: int8", "9: kernel"},
		{"12x12", "2x2", "33: layer 1"},
		{"op: conv2d", "op: conv2d | pad", "6: op takes no alternatives"},
		{"padding: full", "padding: full |", `19: "padding" has a bar with no alternative`},
		{"padding: full", "view: stamps", `19: the view "stamps" cannot draw this step; choose from window`},
		{"padding: full", "upstream: 1x2", "19: conv2d: upstream needs grad"},
		{"padding: full", "grad: input\nupstream: 3x3", "20: conv2d: upstream"},
		{"padding: full", "grad: mask", "19: conv2d: grad"},
		{"predict: value", "predict: gradient", `13: cannot predict "gradient" here: it needs a "grad:" line`},
		{"predict: value", "predict: padding", `13: cannot predict "padding" here: a window that spans 2 cells needs 0`},
		{"predict: value", "predict: padding\nstride: 2x1", `13: cannot predict "padding" here: a stride of 2`},
		{"predict: stride", "predict: value", `39: cannot predict "value" here; choose from field, multiply_adds, par`},
	} {
		_, err := Parse("l.txt", []byte(strings.Replace(version1, c.old, c.with, 1)), limit.Limits{})
		if err == nil || !strings.HasPrefix(err.Error(), "l.txt:"+c.want) {
			t.Errorf("%q gave %v, want l.txt:%s", c.with, err, c.want)
		}
	}
}

func TestTensorFilesLieBesideTheLesson(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"k.csv": "1,1\n1,1\n",
		"l.txt": strings.Replace(version1, "[1 2; 3 4]", "k.csv", 1)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if l, err := Find(filepath.Join(dir, "l.txt"), limit.Limits{}); err != nil || l.Steps[0].Question.Answer() != "16" {
		t.Errorf("got %v, %v; want the answer 16", l, err)
	}
}

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		q            Question
		right, wrong []string
	}{
		{Question{Predict: Value, answer: []float64{-1000}}, []string{"-1000", " −1000.0"}, []string{"1000", "-1001"}},
		{Question{Predict: Value, answer: []float64{1.0 / 3}}, []string{"0.333"}, []string{"0.3"}},
		{
			Question{Predict: Value, answer: []float64{47.0 / 9}},
			[]string{"47/9", "94 / 18", "5.22", "5.2222"}, []string{"5.2", "5.23", "5", "-47/9"},
		},
		{Question{Predict: Value, answer: []float64{-1.125}}, []string{"-9/8", "-1.12", "-1.13"}, []string{"-1.1"}},
		{Question{Predict: Value, answer: []float64{0.00987}}, []string{"9.87e-3"}, []string{"0.0099", "0.01"}},
		{Question{Predict: Value, answer: []float64{4}}, []string{"36/9"}, []string{"4.001", "37/9"}},
		{Question{Predict: Size, answer: []float64{3, 3}}, []string{"3", "3x3", "3 × 3", "(3, 3)"}, []string{"9", "3x3x3"}},
		{Question{Predict: Shape, answer: []float64{3, 4}}, []string{"3X4"}, []string{"3", "4x3"}},
	} {
		for i, text := range append(c.right, c.wrong...) {
			if right, err := c.q.Check(text); err != nil || right != (i < len(c.right)) {
				t.Errorf("%q for %s: %v, %v", text, c.q.Answer(), right, err)
			}
		}
		for _, text := range []string{"dunno", "1/0", "1/2/3", "/"} {
			if _, err := c.q.Check(text); err == nil {
				t.Errorf("%q counted as an answer", text)
			}
		}
	}
}

func TestAQuestionIsTheOneOnPaper(t *testing.T) {
	const text = "version: 1\ntitle: T\nstep: S\nop: elemwise\na: [0.1]\nb: [0.2]\nc: [-0.3]\nsay: S\npredict: value"
	l, err := Parse("l.txt", []byte(text), limit.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if step := l.Steps[0]; step.Question.Answer() != "0" || !slices.Equal(step.Settings, []string{"mode"}) {
		t.Errorf("the answer is %s, and the settings in sight %v", step.Question.Answer(), step.Settings)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(version1)
	f.Add(cut(1))
	for _, c := range byHand {
		f.Add(oneStep("2", c.entries))
	}
	located := regexp.MustCompile(`^l\.txt:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, `/\`) {
			t.Skip("may name a file elsewhere")
		}
		l, err := Parse("l.txt", []byte(text), limit.Limits{Elements: 1 << 12, Work: 1 << 16})
		if err != nil {
			if !located.MatchString(err.Error()) {
				t.Errorf("no line in %v", err)
			}
			return
		}
		for _, step := range l.Steps {
			if q := step.Question; q != nil {
				if right, err := q.Check(q.Answer()); !right {
					t.Errorf("its own answer %s is refused: %v", q.Answer(), err)
				}
				if _, err := q.Judge("7"); err != nil {
					t.Error(err)
				}
			}
		}
		if _, err := l.For("s001"); err != nil && !located.MatchString(err.Error()) {
			t.Errorf("no line in %v", err)
		}
	})
}
