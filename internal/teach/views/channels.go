package views

import (
	"context"
	"fmt"
	"image"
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

// channelFrame is one frame while it is drawn.
type channelFrame struct {
	*channels
	focus
	cell       *explain.Cell // nil unless the cursor is on an output
	relate     relation      // nil while layouts are tried
	unfinished bool
	sight
}

func (v *channels) Draw(frame diagram.Frame) diagram.Diagram {
	d := &channelFrame{channels: v, focus: v.focus(frame.Cursor), unfinished: frame.Unfinished}
	lines, relate := d.selection()
	d.fit(frame.Room)
	d.relate = relate
	title, meaning := v.heading()
	return diagram.Diagram{
		Title: title, Facts: append([]string{meaning}, v.facts()...),
		Body: d.body(), Lines: append(lines, d.arithmetic()...), Notes: d.leftOut(),
	}
}

// selection traces the output under the cursor, or says in words what an input or a weight takes part in.
func (d *channelFrame) selection() (lines []explain.Line, relate relation) {
	var sentence string
	switch d.tensor {
	case "input":
		relate, sentence = d.relateInput()
	case "kernel":
		relate, sentence = d.relateWeight()
	default:
		trace, err := d.Definition.Explain(d.Result.Stored(d.index(d.focus))...)
		if err != nil {
			return []explain.Line{{{Text: err.Error()}}}, nil
		}
		d.cell = d.Cell(trace)
		return nil, d.relateOutput
	}
	name := "This padding"
	if tensor, index := d.Element(d.cursor(d.focus)); index != nil {
		t := d.tensors[tensor]
		value := explain.Element(t.Data, t.Offset(index...), sumDigits)
		name = fmt.Sprintf("%s%s = %s", tensor, words.List(t.Stored(index)), value)
	}
	return []explain.Line{{{Text: name, Meaning: explain.Result}, {Text: " " + sentence}}}, relate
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
	return words.Plural(c.weights, "weight") + " and " + words.Plural(c.products, "multiply-add")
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
		text += fmt.Sprintf(": 1/%d of a dense layer's %v", groups, own.times(groups))
	} else if v.Taps() == 1 && v.Slides() {
		window := ops.Shape{3, 3, 3}[:len(v.Definition.Axes())]
		text += fmt.Sprintf(": 1/%d of a dense layer's with a window of %s", window.Len(), crossed(window))
	}
	return []string{text, shapes}
}

func crossed(shape ops.Shape) string { return strings.ReplaceAll(shape.String(), "x", "×") }

// grid draws a plane. A kernel's is drawn the way round that it meets the window.
func (d *channelFrame) grid(f focus, title string) *diagram.Grid {
	f = d.nearest(f)
	p, t := d.plane(f), d.tensors[f.tensor]
	g := &diagram.Grid{Title: title, Bounds: p.Bounds, Low: t.low, High: t.high}
	if d.relate == nil {
		return g
	}
	g.ID = d.cursor(f).Grid
	g.Role = map[string]diagram.Role{"input": diagram.Input, "kernel": diagram.Weights, "output": diagram.Output}[f.tensor]
	link, box := d.relate(f)
	if !box.Empty() && f.tensor != "kernel" {
		g.Outlines = []image.Rectangle{box}
	}
	selected, reached := g.ID == d.cursor(d.focus).Grid, 0
	if d.tensor == "output" {
		reached = d.stepOf(d.index(d.focus))
	}
	g.Cell = func(at image.Point) (c diagram.Cell) {
		shown := at
		if f.tensor == "kernel" {
			shown = d.Facing(at)
		}
		c.Value, c.Text = p.Value(shown, channelDigits)
		switch {
		case !at.In(p.Inside()):
			c.Kind = diagram.Padding
		case f.tensor != "output":
		case d.unfinished && d.tensor == "output" && d.stepOf(explain.WithLastTwo(p.Index, at)) > reached:
			return diagram.Cell{Kind: diagram.Pending}
		case d.Skips(at):
			c.Kind = diagram.Absent
		}
		if link != nil {
			if number, ok := link(at); ok {
				c.Mark, c.Link = diagram.Linked, number
			}
		}
		if selected && at == d.at {
			c.Mark = diagram.Selected
		}
		return c
	}
	return g
}

// The significant digits of a cell, and of a number in a sum.
const channelDigits, sumDigits = 3, 4
