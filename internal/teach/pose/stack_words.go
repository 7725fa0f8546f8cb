package pose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph/field"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/internal/teach/lesson"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// facts describes each layer. Equal neighbours share a fact.
func (s *stack) facts() (facts []string) {
	stack := s.step.Stack
	for first, end := 0, 0; first < len(stack.Layers); first = end {
		text := s.describe(stack.Layers[first])
		for end < len(stack.Layers) && s.describe(stack.Layers[end]) == text {
			end++
		}
		name := levelName(end)
		if end-first > 1 {
			name = fmt.Sprintf("layers %d to %d", first+1, end)
		}
		facts = append(facts, name+": "+text)
	}
	return facts
}

var layerWords = map[field.Op]string{
	field.Conv: "conv", field.Depthwise: "depthwise conv", field.ConvTranspose: "transposed conv",
	field.MaxPool: "max pool", field.AvgPool: "average pool",
}

// describe spells out a layer with a window. Any other, or one on a branch, is written as in the stack.
func (s *stack) describe(l field.Layer) string {
	name, known := layerWords[l.Op]
	if !known || l.As != "" || l.From != "" {
		return l.String()
	}
	parts := []string{name + " " + explain.Size(l.Window[:])}
	add := func(applies bool, text string) {
		if applies {
			parts = append(parts, text)
		}
	}
	stride, dilation := steps(l.Stride), steps(l.Dilation)
	add(stride != "1" || l.Op.IsPool(), "stride "+stride)
	add(dilation != "1", "dilation "+dilation)
	add(l.Padding != ops.Padding{} && !predicts(s.step, lesson.Padding), layerPadding(l.Padding))
	add(l.PadMode != ops.PadConstant, "pad mode "+l.PadMode.String())
	add(l.OutputPadding != ops.HW{}, "output padding "+explain.Size(l.OutputPadding[:]))
	add(l.Ceil, "sizes round up")
	add(l.Filters > 0 && s.showsChannels(), words.Plural(l.Filters, "filter"))
	add(l.Groups > 1 && s.showsChannels(), words.Plural(l.Groups, "group"))
	if predicts(s.step, lesson.Parameters) && !l.Op.IsPool() {
		add(l.NoBias, "no biases")
		add(!l.NoBias, "with biases")
	}
	return strings.Join(parts, ", ")
}

// steps writes a stride or a dilation, in which zero means 1.
func steps(step ops.HW) string {
	rows, columns := cmp.Or(step[0], 1), cmp.Or(step[1], 1)
	if rows == columns {
		return fmt.Sprint(rows)
	}
	return explain.Size(ops.Shape{rows, columns})
}

func layerPadding(p ops.Padding) string {
	switch {
	case p.Auto == ops.SameUpper:
		return "same padding"
	case p.Auto != ops.Explicit:
		return "padding " + p.Auto.String()
	}
	return paddingInWords([]ref.Axis{{Before: p.Top, After: p.Bottom}, {Before: p.Left, After: p.Right}}, "")
}

// working returns the question's, with the layers named as in the picture.
func (s *stack) working() []explain.Line {
	lines, names := working(s.step), s.step.Stack.Names()
	for i, line := range lines {
		name, rest, _ := strings.Cut(line.String(), ": ")
		if layer := slices.Index(names, name); layer >= 0 {
			lines[i] = explain.Line{named(levelName(layer + 1)), plain("%s", rest)}
		}
	}
	return lines
}
