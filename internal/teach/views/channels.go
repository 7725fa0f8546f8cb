package views

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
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
	if _, ok := s.Case.Op.(*ops.Gradient); ok {
		return errors.New("it draws the forward pass, and the case is a gradient")
	}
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
	tensors  map[string]rangedTensor // the input, the output, and any kernel, bias and mask
	widths   cellWidths
	settings string
	sights   sync.Map // the sight for each room
	isFast   bool     // the output comes from fast
	// A layer that is drawn beside another has a prefix to its grids' IDs, and other names for its planes.
	prefix                string
	inputNoun, outputNoun string
}

// rangedTensor has the least and the greatest of its values, so that all its planes share one scale.
type rangedTensor struct {
	explain.Tensor
	diagram.Range
	letters int // about as many as its widest number takes
}

func openChannels(ctx context.Context, s *explain.Subject) (*channels, error) {
	const mostWork = 1 << 24 // that ref does in a moment
	v := &channels{Subject: s, isFast: catalog.Work(s.Case) > mostWork, inputNoun: "channel", outputNoun: "output"}
	v.settings = describeSettings(s)
	output := s.Result
	var err error
	if v.isFast {
		output.Data, err = fast.Run(s.Case.Op, fast.Options{}, s.Case.Inputs...)
	} else {
		output.Data, err = ref.Run(s.Case.Op, s.Case.Inputs...)
	}
	if err != nil {
		return nil, err
	}
	v.tensors = map[string]rangedTensor{"output": ranged(output)}
	for _, t := range s.Given {
		v.tensors[t.Name] = ranged(t)
	}
	v.widths = cellWidths{diagram.Neutral: 2}
	for name, role := range channelRoles {
		v.widths[role] = v.tensors[name].letters + 1
	}
	return v, ctx.Err()
}

func ranged(t explain.Tensor) rangedTensor {
	r := rangedTensor{Tensor: t}
	for offset := range t.Spec.Shape.Len() {
		if v := t.Data.Float(offset); math.Abs(v) <= math.MaxFloat64 {
			r.Include(v)
			if v != math.Trunc(v) {
				r.letters = len("-0.12")
			}
		}
	}
	r.letters = max(r.letters, len(explain.Number(r.Low, cellDigits)), len(explain.Number(r.High, cellDigits)))
	return r
}

func (v *channels) Draw(frame diagram.Frame) diagram.Diagram {
	d := v.frame(v.focus(frame.Cursor))
	d.unfinished = frame.Unfinished
	d.fit(frame.Room)
	title, meaning := v.heading()
	return diagram.Diagram{
		Title: title, Facts: v.facts(meaning),
		Body: d.body(), Lines: d.lines(), Notes: d.leftOut(),
	}
}

func (v *channels) heading() (title, meaning string) {
	if v.Operator.Is(catalog.Pooling) {
		return v.Operator.Name + ", channel by channel", "Each output reads one input channel, with no weights."
	}
	name, meaning := v.Wiring()
	kind, detail, hasDetail := strings.Cut(name, ", ")
	if v.Operator.Is(catalog.Transposed) {
		kind += " transposed"
	} else if v.Masked() {
		kind += " masked"
	}
	title = kind + " convolution"
	if hasDetail {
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

// beside sets a cost beside that of a dense layer.
func (c cost) beside(dense cost) []string {
	share := fmt.Sprintf("%.0f%%", 100*float64(c.weights)/float64(dense.weights))
	if dense.weights%c.weights == 0 && dense != c {
		share = fmt.Sprint("1/", dense.weights/c.weights)
	}
	return []string{
		share + " of a dense layer's cost",
		words.Plural(c.weights, "weight") + ", not " + words.Count(dense.weights),
		words.Plural(c.products, "multiply-add") + ", not " + words.Count(dense.products),
	}
}

// facts gives the cost beside that of a dense layer, in which each filter reads all of the groups.
func (v *channels) facts(meaning string) []string {
	if v.Operator.Is(catalog.Pooling) {
		return []string{meaning, v.settings}
	}
	own := v.cost()
	facts := []string{words.Plural(own.weights, "weight") + ", " + words.Plural(own.products, "multiply-add")}
	if groups := v.Geometry.Groups; groups > 1 {
		facts = own.beside(own.times(groups))
	} else if v.Taps() == 1 && v.Slides() {
		window := slices.Repeat(ops.Shape{3}, len(v.Definition.Axes()))
		facts = own.beside(own.times(window.Len()))
		facts[0] += " with " + explain.Size(window) + " taps"
	}
	if v.Masked() {
		facts[len(facts)-1] += " (without the mask)"
	}
	return append(facts, meaning, v.settings)
}
