package pose

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/catalog/catalogtest"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/internal/teach/views"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

var ample = image.Pt(100, 50)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// stepOf reads a step whose lines are parted by bars.
func stepOf(t *testing.T, lines string) lesson.Step {
	t.Helper()
	text := "version: 1\ntitle: T\nstep: S\nsay: S\n" + strings.ReplaceAll(lines, "|", "\n")
	l, err := lesson.Parse("l.txt", []byte(text), limit.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return l.Steps[0]
}

func drawn(t *testing.T, step lesson.Step, veiled bool, room image.Point) diagram.Diagram {
	t.Helper()
	s := must(Open(t.Context(), step, veiled, explain.Terminal))
	return s.Draw(diagram.Frame{Cursor: s.Start(), Room: room})
}

// written returns all that a renderer may show of a diagram. A marked cell is in brackets.
func written(d diagram.Diagram) string {
	var b strings.Builder
	fmt.Fprintln(&b, d.Title, strings.Join(d.Facts, "; "), d.Lines, d.Notes)
	replaced(d.Body, func(part diagram.Part) diagram.Part {
		g, isGrid := part.(*diagram.Grid)
		if text, isText := part.(diagram.Text); isText {
			fmt.Fprintln(&b, explain.Line(text))
		} else if isGrid {
			fmt.Fprintf(&b, "%s (%s):", g.Title, g.Caption)
			for at := range diagram.Points(g.Bounds) {
				c := g.Cell(at)
				fmt.Fprintf(&b, map[bool]string{true: " %s", false: " [%s]"}[c.Mark == diagram.Unmarked], c.Text)
			}
			fmt.Fprintln(&b)
		}
		return part
	})
	return b.String()
}

// variants are settings under which an operator reads other cells than in its example.
var variants = [][]string{
	{"conv2d", "channels=2", "filters=2", "has_bias=true", "padding=1", "pad_mode=reflect", "size=4x4"},
	{"conv2d", "channels=4", "filters=2", "groups=2", "layout=nhwc", "flip=true", "size=3x3"},
	{"conv2d", "dtype=uint8", "output_scale=8", "size=3x3"},
	{"conv", "axes=3", "size=3x3x3", "kernel_size=2x2x2"},
	{"conv_transpose2d", "channels=2", "has_bias=true"},
	{"matmul", "has_bias=true", "transpose_b=true"},
	{"normalize", "kind=layer", "has_scale=true", "has_bias=true"},
	{"normalize", "kind=local_response"},
	{"elemwise", "mode=mul"},
	{"resize", "interpolation=nearest"},
}

// eachQuestion asks for an output in the middle of every operator's example and its gradients, in every view.
func eachQuestion(t *testing.T, check func(t *testing.T, step lesson.Step)) {
	t.Helper()
	var cases []ops.Case
	for _, o := range catalog.All() {
		cases = append(cases, o.Example())
	}
	for _, v := range variants {
		cases = append(cases, catalogtest.Example(t, v[0], v[1:]...))
	}
	for _, c := range cases {
		for name := range catalog.TensorsOf(c) {
			if turned, err := catalog.Turned(c, name, limit.Limits{}); err == nil {
				cases = append(cases, turned)
			}
		}
	}
	for _, c := range cases {
		s := must(explain.Open(c, explain.Terminal))
		for _, name := range views.Names(s) {
			step := lesson.Step{Case: c, View: name, Offset: s.Result.Shape.Len() * 5 / 9}
			step.Question = &lesson.Question{Predict: lesson.Value}
			t.Run(s.Operator.Name+" "+s.ResultName()+" "+name, func(t *testing.T) { check(t, step) })
		}
	}
}

func answerOf(step lesson.Step) (ref.Cell, error) {
	d, err := ref.Define(step.Case.Op, step.Case.Inputs...)
	if err != nil {
		return ref.Cell{}, err
	}
	return d.Cell(d.Output().Shape.Index(step.Offset)...)
}

// The room is small, so that each picture is cut down to what it takes to be needed.
func TestNoNumberThatChangesTheAnswerIsLeftOut(t *testing.T) {
	eachQuestion(t, func(t *testing.T, step lesson.Step) {
		const mostTried = 2 // of each tensor's numbers that matter
		room := image.Pt(8, 4)
		before, answer := written(drawn(t, step, true, room)), must(answerOf(step))
		for name, tensor := range catalog.TensorsOf(step.Case) {
			tried := 0
			for _, offset := range rand.New(rand.NewPCG(1, 2)).Perm(tensor.Spec().Shape.Len()) {
				if tried == mostTried {
					break
				}
				old := tensor.Float(offset)
				tensor.SetFloat(offset, map[bool]float64{true: 1}[old == 0])
				if other, err := answerOf(step); err == nil && other.Float != answer.Float {
					tried++
					if written(drawn(t, step, true, room)) == before {
						t.Errorf("%s at %d changes the answer, and is not in:\n%s", name, offset, before)
					}
				}
				tensor.SetFloat(offset, old)
			}
		}
	})
}

func TestAVeilHidesWhatIsComputedAndMovesNothing(t *testing.T) {
	eachQuestion(t, func(t *testing.T, step lesson.Step) {
		// With these numbers, a result is none of the given ones unless it is a copy of one.
		given := map[string]bool{"": true, "?": true, "0": true}
		for _, tensor := range catalog.TensorsOf(step.Case) {
			for offset := range tensor.Spec().Shape.Len() {
				if tensor.Spec().DType.IsFloat() {
					tensor.SetFloat(offset, float64(101+offset*37%89))
				}
				given[explain.Element(tensor, offset, explain.Exact)] = true
			}
		}
		question, answer := drawn(t, step, true, ample), drawn(t, step, false, ample)
		text, value := written(question), must(answerOf(step)).Float
		if strings.Count(text, "[?]") != 1 || question.Lines != nil || len(answer.Lines) == 0 {
			t.Errorf("want one question mark, and arithmetic only in the answer:\n%s", text)
		}
		if a, b := diagram.LeastSize(question.Body), diagram.LeastSize(answer.Body); a != b && canVeil(step.View, step) {
			t.Errorf("the question takes %v, and the answer %v", a, b)
		}
		c := must(Open(t.Context(), step, true, explain.Terminal)).subject()
		computes := c.Result.Spec.DType.IsFloat() // A code may be clamped to a limit, which is given.
		spelled := explain.Number(value, 3)
		if computes && !given[spelled] && len(spelled) > 2 && strings.Contains(text, spelled) {
			t.Errorf("%s is in:\n%s", spelled, text)
		}
		for g := range diagram.Grids(question.Body) {
			for at := range diagram.Points(g.Bounds) {
				cell := g.Cell(at)
				switch {
				case !given[cell.Text] && computes && g.Title != "matrix", cell.Text == "" && cell.Value != 0:
					t.Fatalf("%s holds %+v, which is not given:\n%s", g.Title, cell, text)
				case cell.Mark != diagram.Unmarked && cell.Text != "?" && !c.isWindowed() && !c.isGradient():
					t.Fatalf("%s marks a cell that the answer reads:\n%s", g.Title, text)
				}
			}
		}
	})
}

func TestAnswersAreInPlainWords(t *testing.T) {
	const codes = "op: conv2d|dtype: uint8|kernel_dtype: int8|input_zero_point: 100|kernel_zero_point: 0|" +
		"input_scale: 0.5|kernel_scale: 0.5|output_scale: 1|output_zero_point: 0|input: [109]|kernel: [1]|"
	for lines, want := range map[string][]string{
		"op: conv2d|input: [1 2; 3 4]|kernel: [2]|bias: [-1]|select: 1,0": {
			"input 2×2", "Row 1, column 0: 3·2 = 6", "bias: 6 − 1 = 5",
		},
		"op: conv2d|input: [[[[1]],[[2]]]]|kernel: [[[[3]],[[-4]]]]": {"channel 1: 2·(-4) = -8", "3 − 8 = -5"},
		"op: pad|input: [1 2 3]|padding: [[0,0],[2,0]]|pad_mode: reflect": {
			"padding 2 left, 0 right", "Column 0: it copies input at column 2, which is 3",
		},
		"op: elemwise|a: [1 2; 3 4]|b: [[10, 20]]|select: 1,1": {"10 20 10 [20]", "Row 1, column 1: 4 + 20 = 24"},
		"op: max_pool2d|input: [1 2; 3 4]|window: 2":           {"max pool; window 2×2", "Output: max(1, 2, 3, 4) = 4"},
		codes + "rounding: single":                             {"scaled: 9 · 0.5 · 0.5 / 1 = 2.25, rounded → 2"},
		codes + "rounding: double":                             {"= 2.25, rounded twice, in whole-number arithmetic → 3"},
		"stack: 9x9x3 conv5 f6|predict: parameters":            {"input 9×9 (3 channels)", "layer 1: 5×5 (6 channels)"},
		"stack: 99x99x3 conv5 f6|predict: parameters":          {"3 channels", "95×95"},
		"op: softmax|input: [0 0]":                             {"Column 0: 0.5", "sum: exp("},
		"stack: 7x7 conv3 x2|select: 1,1": {
			"layers 1 to 2: conv 3×3", "Row 1, column 1 of layer 2 depends on 5×5",
		},
	} {
		text := written(drawn(t, stepOf(t, lines), false, ample))
		for _, part := range want {
			if !strings.Contains(text, part) {
				t.Errorf("%s: no %q in\n%s", lines, part, text)
			}
		}
		for _, jargon := range []string{"1x1x", "[0,0", "float32", "2^31", "conv2d"} {
			if strings.Contains(text, jargon) {
				t.Errorf("%s: %q in\n%s", lines, jargon, text)
			}
		}
	}
}

func TestCheckNamesWhatDoesNotFit(t *testing.T) {
	for lines, want := range map[string]string{
		"op: conv2d|input: 1x16x5x5|kernel: 1x16x3x3|predict: value":               "144 numbers of input in 16 planes",
		"op: conv2d|input: 20x20|kernel: 15x15|predict: value":                     "225 numbers of kernel",
		"op: conv2d|input: 1x100x1x1|kernel: 1x100x1x1|predict: value":             "100 planes",
		"op: conv2d|input: 1x5x40x40|kernel: 1x5x3x3|select: 30,30|predict: value": "",
		"op: conv2d|input: 1x3x227x227|kernel: 96x3x11x11|stride: 4|predict: size": "",
		"op: elemwise|a: 60x60|b: 60x1|select: 50,55|predict: value":               "",
		"stack: 224x224x3 conv7 s2 p3, pool3 s2, conv3 x9|predict: field":          "",
		"op: conv2d|input: 1x16x5x5|kernel: 1x16x3x3":                              "",
	} {
		err := Check(t.Context(), stepOf(t, lines))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", lines, err, want)
		}
	}
}

func TestACursorFindsItsCell(t *testing.T) {
	step := stepOf(t, "op: conv2d|input: 1x4x4x2|kernel: 3x3x2x2|layout: nhwc|padding: 1|select: 1,2,1")
	s := must(Open(t.Context(), step, false, explain.Terminal))
	if got := s.Selecting(step, s.Start()).Offset; got != step.Offset {
		t.Errorf("the start selects offset %d, want %d", got, step.Offset)
	}
	if got := s.Selecting(step, s.Shift(s.Start(), 1)).Offset; got != step.Offset-1 {
		t.Errorf("the next plane selects offset %d, want %d", got, step.Offset-1)
	}
	second := slices.Collect(diagram.Grids(drawn(t, step, false, ample).Body))[1]
	at := diagram.Cursor{Grid: second.ID, At: image.Pt(3, 2)}
	if tensor, index, ok := s.Given(at); !ok || tensor.Name != "input" || !slices.Equal(index, []int{0, 1, 2, 3}) {
		t.Errorf("the cursor is on %s%v", tensor.Name, index)
	}
	if _, _, ok := s.Given(diagram.Cursor{Grid: second.ID, At: image.Pt(-1, math.MaxInt32)}); ok {
		t.Error("padding is taken for a cell of the input")
	}
}
