package views

import (
	"context"
	"fmt"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Channels shows all planes of a convolution or a pooling at once.
var Channels = View{
	Name:    "channels",
	Summary: "every input channel, filter and output at once",
	Guide: "A filter has one slice of weights for each input channel that it reads. Each slice meets the window " +
		"of its channel and gives a subtotal. The subtotals and the bias add up to one cell of the filter's output.",
	Suits: suitsChannels,
	Open: func(ctx context.Context, s *explain.Subject) (Source, error) {
		return openChannels(ctx, s)
	},
}

func suitsChannels(s *explain.Subject) error {
	const mostTerms = 1 << 16 // of one output, which every frame traces
	if !s.Operator.Is(catalog.Convolution | catalog.Pooling) {
		return fmt.Errorf("it needs a convolution or a pooling, not %s", s.Operator.Name)
	}
	if sizes, _ := catalog.Sizes(s.Case); sizes.Terms() > mostTerms {
		return fmt.Errorf("an output has %.0f terms, and it adds up at most %d", sizes.Terms(), mostTerms)
	}
	return nil
}

// channels is the source of the channels view.
type channels struct {
	*explain.Subject
	tensors map[string]rangedTensor // the input, the output, and any kernel, bias and mask
	// A layer that is drawn beside another has a prefix to its grids' IDs, and other names for its planes.
	prefix                string
	inputNoun, outputNoun string
}

// rangedTensor has the least and the greatest of its values, so that all its planes share one scale.
type rangedTensor struct {
	explain.Tensor
	low, high float64
}

func openChannels(ctx context.Context, s *explain.Subject) (*channels, error) {
	output := s.Result
	var err error
	if output.Data, err = ref.Run(s.Case.Op, s.Case.Inputs...); err != nil {
		return nil, err
	}
	v := &channels{Subject: s, inputNoun: "channel", outputNoun: "output"}
	v.tensors = map[string]rangedTensor{"output": ranged(output)}
	for _, t := range s.Given {
		v.tensors[t.Name] = ranged(t)
	}
	return v, ctx.Err()
}

func ranged(t explain.Tensor) rangedTensor {
	r := rangedTensor{Tensor: t}
	for offset := range t.Spec.Shape.Len() {
		if v := t.Data.Float(offset); v-v == 0 {
			r.low, r.high = min(r.low, v), max(r.high, v)
		}
	}
	return r
}

func (v *channels) Draw(frame diagram.Frame) diagram.Diagram {
	d := v.frame(v.focus(frame.Cursor))
	d.unfinished = frame.Unfinished
	d.fit(frame.Room)
	title, meaning := v.heading()
	return diagram.Diagram{
		Title: title, Facts: append([]string{meaning}, v.facts()...),
		Body: d.body(), Lines: d.lines(), Notes: d.leftOut(),
	}
}

func (v *channels) heading() (title, meaning string) {
	if v.Operator.Is(catalog.Pooling) {
		return "Pooling, channel by channel", "Each output reads one input channel, and there are no weights."
	}
	name, meaning := v.Wiring()
	kind, detail, hasDetail := strings.Cut(name, ", ")
	if v.Operator.Is(catalog.Transposed) {
		kind += " transposed"
	}
	if title = kind + " convolution"; hasDetail {
		title += ", " + detail
	}
	return title, meaning
}

// cost is a layer's count of weights and of multiply-adds.
type cost struct{ weights, products int64 }

func (v *channels) cost() cost {
	return cost{int64(v.tensors["kernel"].Shape.Len()), int64(catalog.Work(v.Case))}
}

func (c cost) times(n int) cost { return cost{c.weights * int64(n), c.products * int64(n)} }

func (c cost) String() string {
	return words.Plural(c.weights, "weight") + ", " + words.Plural(c.products, "multiply-add")
}

// ofDense names the cost as that of a dense layer, after another.
func (c cost) ofDense() string {
	return fmt.Sprintf("a dense layer's %s and %s", words.Count(c.weights), words.Count(c.products))
}

// facts sets the cost beside that of a dense layer, in which each filter reads all of the groups.
func (v *channels) facts() []string {
	shapes := fmt.Sprintf("%s: %s → %s", v.Operator.Name, crossed(v.Input(0).Spec.Shape), crossed(v.Result.Spec.Shape))
	if v.Operator.Is(catalog.Pooling) {
		return []string{shapes}
	}
	own := v.cost()
	text := own.String()
	if v.Masked() {
		text += " without the mask"
	}
	if groups := v.Geometry.Groups; groups > 1 {
		text += fmt.Sprintf(": 1/%d of %s", groups, own.times(groups).ofDense())
	} else if v.Taps() == 1 && v.Slides() {
		taps := ops.Shape{3, 3, 3}[:len(v.Definition.Axes())]
		text += fmt.Sprintf(": 1/%d of the cost with %s taps", taps.Len(), crossed(taps))
	}
	return []string{text, shapes}
}

func crossed(shape ops.Shape) string { return strings.ReplaceAll(shape.String(), "x", "×") }
