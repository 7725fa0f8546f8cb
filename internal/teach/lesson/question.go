package lesson

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/exam"
	"github.com/opexplorer/opexplorer/ops"
)

// What a step may ask the student to predict.
const (
	Value        = "value"         // of the selected output
	Size         = "size"          // the output's rows and columns
	Shape        = "shape"         // all of the output's lengths
	Field        = "field"         // of a stack's last layer
	Stride       = "stride"        // of that field
	Parameters   = "parameters"    // the weights and biases of a case or a stack
	MultiplyAdds = "multiply_adds" // that its whole output takes
	Padding      = "padding"       // on each side, that keeps the input's size
	Gradient     = "gradient"      // the selected cell of a case with grad and upstream
)

// kind is something to predict. It has a function for a case, a stack or both, unless it asks for the selected cell.
type kind struct {
	name, synonyms  string
	ofCase          func(ops.Case) (exam.Problem, error)
	ofStack         func(*field.Network) (exam.Problem, error)
	ask, askOfStack string
}

var kinds = []kind{
	{name: Field, synonyms: "receptive_field", ofStack: exam.Field,
		ask: "How many inputs a side does one cell of the last layer see?"},
	{name: Gradient, synonyms: "grad", ask: "What is the selected cell of the gradient?"},
	{name: MultiplyAdds, synonyms: "multiply_add multiplyadds multiply_accumulates mult_adds madds macs mac",
		ofCase: exam.MultiplyAdds, ofStack: exam.StackMultiplyAdds,
		ask:        "How many multiply-adds does the whole output take?",
		askOfStack: "How many multiply-adds do all of the layers take?"},
	{name: Padding, synonyms: "same_padding", ofCase: exam.Padding,
		ask: "How much padding on each side keeps the input's size?"},
	{name: Parameters, synonyms: "params parameter_count", ofCase: exam.Parameters, ofStack: exam.StackParameters,
		ask:        "How many parameters has the layer, with any biases?",
		askOfStack: "How many parameters have all of the layers, with their biases?"},
	{name: Shape, ofCase: exam.Shape, ask: "What is the output's shape?"},
	{name: Size, ofCase: exam.Size, ofStack: exam.StackSize, ask: "How many rows and columns has the output?"},
	{name: Stride, ofStack: exam.Stride, ask: "How far does the last layer's field move from cell to cell?"},
	{name: Value, ask: "What is the selected output?"},
}

// kindOf returns what a predict line names. Its name is empty if that is unknown.
func kindOf(predict entry) kind {
	word := strings.ReplaceAll(param.Word(words.Tidy(predict.value)), " ", "_")
	for _, k := range kinds {
		if word == k.name || slices.Contains(strings.Fields(k.synonyms), word) {
			return k
		}
	}
	return kind{}
}

// errUnsuited refuses a question that needs no further reason.
var errUnsuited = errors.New("")

// pose works out a question on what a step shows.
func (k kind) pose(s *shown) (exam.Problem, error) {
	switch {
	case s.network != nil && k.ofStack != nil:
		return k.ofStack(s.network)
	case s.network != nil || k.name == "":
	case k.ofCase != nil:
		return k.ofCase(s.Case)
	case k.name == Gradient && !catalog.Is(s.Case, catalog.Backward):
		return exam.Problem{}, errors.New(`it needs a "grad:" line, to name the tensor whose gradient is wanted`)
	case k.name == Gradient || k.name == Value:
		return exam.Value(s.Case, s.at)
	}
	return exam.Problem{}, errUnsuited
}

// Question is a prediction, with its computed answer.
type Question struct {
	Predict        string
	Ask, Hint, Why string
	// Working is the right answer's arithmetic, a line a step. A value and a gradient have none: their views show it.
	Working []string

	answer []float64
	wrongs func() []exam.Wrong
}

// question returns what a step's entries ask, or nil.
func question(b block, s *shown) (*Question, error) {
	predict := b.get("predict")
	if predict.line == 0 {
		if stray := b.first("ask", "hint", "why"); stray.line > 0 {
			return nil, stray.errorf(`%s needs a "predict:" line in its step`, stray.key)
		}
		return nil, nil
	}
	k := kindOf(predict)
	if k.name == Value && s.network == nil && catalog.Is(s.Case, catalog.Backward) {
		k = kindOf(entry{value: Gradient})
	}
	p, err := k.pose(s)
	if err != nil {
		return nil, refusal(predict, err, s)
	}
	if s.network != nil {
		k.ask = cmp.Or(k.askOfStack, k.ask)
	}
	return &Question{
		Predict: k.name, Ask: cmp.Or(b.get("ask").prose(), k.ask), Hint: b.get("hint").prose(), Why: b.get("why").prose(),
		Working: p.Working, answer: p.Answer, wrongs: sync.OnceValue(p.Wrongs),
	}, nil
}

// refusal says why something cannot be predicted, and what can.
func refusal(predict entry, reason error, s *shown) error {
	var names []string
	for _, k := range kinds {
		if _, err := k.pose(s); err == nil {
			names = append(names, k.name)
		}
	}
	why := ""
	if !errors.Is(reason, errUnsuited) {
		why = ": " + reason.Error()
	}
	return predict.errorf("cannot predict %s here%s; choose from %s",
		words.Quote(predict.value), why, strings.Join(names, ", "))
}

// AsksForCell reports whether there is a question, and its answer hangs on the tensors' numbers.
func (q *Question) AsksForCell() bool {
	return q != nil && (q.Predict == Value || q.Predict == Gradient)
}

// Answer spells the right answer, as in "-14" or "3x4".
func (q *Question) Answer() string {
	var parts []string
	for _, v := range q.answer {
		parts = append(parts, exam.Spell(v))
	}
	if q.Predict == Padding && slices.Min(q.answer) == slices.Max(q.answer) {
		return parts[0]
	}
	return strings.Join(parts, "x")
}

// Form says how to write an answer, without giving it away.
func (q *Question) Form() string {
	switch q.Predict {
	case Value, Gradient:
		return "one number (exact, as in 5/3, or to three digits)"
	case Parameters, MultiplyAdds:
		return "one whole number"
	case Shape:
		return "every length, with x between them"
	}
	return "ROWSxCOLUMNS, or one number for both"
}
