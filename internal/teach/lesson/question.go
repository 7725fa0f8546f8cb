package lesson

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/param"
)

// What a step may ask the student to predict.
const (
	Value  = "value"  // of the selected output
	Size   = "size"   // the output's rows and columns
	Shape  = "shape"  // all of the output's lengths
	Field  = "field"  // of a stack's last layer
	Stride = "stride" // of that field

	Parameters   = "parameters"    // the weights and biases of a case or a stack
	MultiplyAdds = "multiply_adds" // that its whole output takes
	Padding      = "padding"       // on each side, that keeps the input's size
	Gradient     = "gradient"      // the selected cell of a case with grad and upstream
)

var usualQuestions = map[string]string{
	Value:  "What is the selected output?",
	Size:   "How many rows and columns has the output?",
	Shape:  "What is the output's shape?",
	Field:  "How many inputs a side does one cell of the last layer see?",
	Stride: "How far does the last layer's field move from cell to cell?",
}

// answers holds all that can be asked of one step.
type answers map[string][]float64

// Question is a prediction, with its computed answer.
type Question struct {
	Predict        string
	Ask, Hint, Why string
	// Working is the right answer's arithmetic, a line a step. A value and a gradient have none: their views show it.
	Working []string
	answer  []float64
}

func question(b block, a answers) (*Question, error) {
	predict := b.get("predict")
	if predict.line == 0 {
		if stray := cmp.Or(b.get("ask"), b.get("hint"), b.get("why")); stray.line > 0 {
			return nil, stray.errorf(`%s needs a "predict:" line in its step`, stray.key)
		}
		return nil, nil
	}
	kind := param.Word(predict.value)
	if a[kind] == nil {
		return nil, predict.errorf("cannot predict %s here; choose from %s",
			words.Quote(predict.value), strings.Join(slices.Sorted(maps.Keys(a)), ", "))
	}
	ask := cmp.Or(b.get("ask").prose(), usualQuestions[kind])
	return &Question{Predict: kind, Ask: ask, Hint: b.get("hint").prose(), Why: b.get("why").prose(), answer: a[kind]}, nil
}

// Answer spells the right answer, as in "-14" or "3x4".
func (q *Question) Answer() string {
	var parts []string
	for _, v := range q.answer {
		if v == math.Trunc(v) {
			parts = append(parts, strconv.FormatFloat(v+0, 'f', 0, 64))
		} else {
			parts = append(parts, strconv.FormatFloat(v, 'g', 6, 64))
		}
	}
	return strings.Join(parts, "x")
}

// Form says how to write an answer, without giving it away.
func (q *Question) Form() string {
	switch q.Predict {
	case Value:
		return "one number (exact, as in 5/3, or to three digits)"
	case Shape:
		return "every length, with x between them"
	}
	return "ROWSxCOLUMNS, or one number for both"
}

// Check judges a student's answer, which may be a fraction. A whole number must
// be exact, and any other right to three digits. Text that is no answer at all is an error.
func (q *Question) Check(text string) (right bool, err error) {
	given, ok := numbersIn(text)
	if !ok || q.Predict == Value && len(given) > 1 {
		return false, fmt.Errorf("%s cannot be read; type %s", words.Quote(text), q.Form())
	}
	if len(given) == 1 && q.Predict != Shape {
		given = slices.Repeat(given, len(q.answer))
	}
	return slices.EqualFunc(given, q.answer, agrees), nil
}

var fractionBar = regexp.MustCompile(` *[/÷] *`)

// numbersIn reads one or more numbers or fractions.
func numbersIn(text string) (numbers []float64, ok bool) {
	text = fractionBar.ReplaceAllString(strings.ReplaceAll(text, "−", "-"), "/")
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("xX×*, ()[]", r) }) {
		above, below, isFraction := strings.Cut(part, "/")
		if !isFraction {
			below = "1"
		}
		numerator, badAbove := strconv.ParseFloat(above, 64)
		denominator, badBelow := strconv.ParseFloat(below, 64)
		if badAbove != nil || badBelow != nil || denominator == 0 {
			return nil, false
		}
		numbers = append(numbers, numerator/denominator)
	}
	return numbers, len(numbers) > 0
}

// agrees allows half a unit of the third digit, and a little more so that a tie may go either way.
func agrees(got, want float64) bool {
	switch {
	case math.IsNaN(want):
		return math.IsNaN(got)
	case want == math.Trunc(want):
		return got == want
	}
	unit := math.Pow(10, math.Floor(math.Log10(math.Abs(want)))-2)
	return math.Abs(got-want) <= 0.501*unit
}
