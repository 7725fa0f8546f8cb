package views

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
)

// Separable shows a depthwise convolution followed by a pointwise one, which together give the case's shape.
var Separable = View{
	Name:    "separable",
	Summary: "depthwise, then pointwise, in place of a dense layer",
	Guide: "The depthwise step filters each channel by itself. The pointwise step then mixes the filtered channels, " +
		"one pixel at a time. The pair has the shapes of a dense layer, and far fewer weights.",
	Suits: suitsSeparable,
	Open:  openSeparable,
}

func suitsSeparable(s *explain.Subject) error {
	if err := suitsChannels(s); err != nil {
		return err
	}
	switch g := s.Geometry; {
	case !s.Operator.Is(catalog.Convolution) || !s.Slides() || s.Masked():
		return fmt.Errorf("it needs a dense or a depthwise convolution, not %s", s.Operator.Name)
	case g.Channels == 1 || s.Taps() == 1:
		return fmt.Errorf("it needs several input channels and several taps, not %d and %d", g.Channels, s.Taps())
	case g.Groups != 1 && g.Groups != g.Channels:
		return fmt.Errorf("it needs 1 group or one for each of the %d channels, not %d", g.Channels, g.Groups)
	}
	if kernel, _ := s.Find(catalog.Weights); !kernel.Spec.DType.IsFloat() {
		return fmt.Errorf("it needs float weights, not %v", kernel.Spec.DType)
	}
	return nil
}

// separable is the source of the separable view.
type separable struct {
	depthwise, pointwise *channels
	ofDense              bool // the case is dense; otherwise it is the depthwise step
}

func openSeparable(ctx context.Context, s *explain.Subject) (Source, error) {
	v := &separable{ofDense: s.Geometry.Groups == 1}
	first, bias := s.Case, ops.AnyTensor(nil)
	var err error
	if v.ofDense {
		bias, _ = catalog.TensorOf(s.Case, catalog.Bias)
		if first, err = depthwiseOf(s); err != nil {
			return nil, err
		}
	}
	if v.depthwise, err = openStep(ctx, s, first); err != nil {
		return nil, err
	}
	filtered := v.depthwise.tensors["output"]
	shape := slices.Repeat(ops.Shape{1}, len(filtered.Spec.Shape))
	shape[0], shape[1] = s.Geometry.Filters, filtered.Shape[1]
	kernel, err := ops.New(ops.Spec{DType: filtered.Spec.DType, Shape: shape})
	if err != nil {
		return nil, err
	}
	for offset, index := range fill.Cells(shape) {
		// No weight is zero, so every channel counts.
		kernel.SetFloat(offset, []float64{1, 2, -1, 1, -2}[(index[1]+2*index[0])%5])
	}
	second := ops.Case{
		Op:     &ops.Conv{Kernel: kernel, Bias: bias, Layout: s.Layout, KernelLayout: ops.OIHW},
		Inputs: []ops.AnyTensor{filtered.Data},
	}
	if v.pointwise, err = openStep(ctx, s, second); err != nil {
		return nil, err
	}
	v.depthwise.prefix, v.depthwise.outputNoun = "depthwise ", "filtered"
	v.pointwise.prefix, v.pointwise.inputNoun = "pointwise ", "filtered"
	return v, nil
}

// depthwiseOf gives each channel of a dense layer one filter, and no bias.
func depthwiseOf(s *explain.Subject) (ops.Case, error) {
	draft, channels := catalog.Open(s.Case), strconv.Itoa(s.Geometry.Channels)
	settings := [][2]string{{"filters", channels}, {"groups", channels}, {"has_bias", "false"}, {"activation", "none"}}
	for _, setting := range settings {
		if err := draft.Set(setting[0], setting[1]); err != nil {
			return ops.Case{}, err
		}
	}
	// Filter c takes the first dense filter's slice for channel c.
	draft.Put("kernel", nil)
	dense, _ := s.Find(catalog.Weights)
	return draft.Case(func(catalog.Form) catalog.Rule {
		return func(t ops.AnyTensor, offset int, index []int) {
			t.SetFloat(offset, dense.Data.Float(dense.Offset(swapFirstTwo(index)...)))
		}
	})
}

func openStep(ctx context.Context, s *explain.Subject, c ops.Case) (*channels, error) {
	step, err := s.Beside(c)
	if err != nil {
		return nil, err
	}
	return openChannels(ctx, step)
}

func (v *separable) Start() diagram.Cursor            { return v.pointwise.Start() }
func (v *separable) Find(output []int) diagram.Cursor { return v.pointwise.Find(output) }
func (v *separable) Steps() int                       { return v.pointwise.Steps() }
func (v *separable) Stages() int                      { return v.pointwise.Stages() }
func (v *separable) Step(i int) diagram.Cursor        { return v.pointwise.Step(i) }

// Shift implements Shifter.
func (v *separable) Shift(at diagram.Cursor, axis Axis, step int) diagram.Cursor {
	if strings.HasPrefix(at.Grid, v.depthwise.prefix) {
		return v.depthwise.Shift(at, axis, step)
	}
	return v.pointwise.Shift(at, axis, step)
}

// Element names only what is the case's own.
func (v *separable) Element(at diagram.Cursor) (tensor string, index []int) {
	if strings.HasPrefix(at.Grid, v.depthwise.prefix) {
		tensor, index = v.depthwise.Element(at)
	}
	if v.ofDense && tensor != "input" {
		return "", nil
	}
	return tensor, index
}

func (v *separable) Draw(frame diagram.Frame) diagram.Diagram {
	first, second := v.frames(frame)
	room := frame.Room.Sub(image.Pt(3, 1)) // for the arrow and the headings
	first.fit(image.Pt(room.X/2, room.Y))
	second.fit(image.Pt(min(room.X-first.size.X, room.X*3/5), room.Y))
	var lines []explain.Line
	for _, d := range []*channelFrame{first, second} {
		if d.cell != nil || !d.follows {
			lines = append(lines, d.lines()...)
		}
	}
	depthwise, pointwise := v.depthwise.cost(), v.pointwise.cost()
	pair := cost{depthwise.weights + pointwise.weights, depthwise.products + pointwise.products}
	// A dense layer has a weight for every tap, channel and filter.
	dense := cost{1, pointwise.products / pointwise.weights}.times(v.depthwise.Taps()).
		times(v.depthwise.Geometry.Channels).times(v.pointwise.Geometry.Filters)
	notes := slices.Concat(first.leftOut(), second.leftOut())
	if v.ofDense {
		notes = append(notes, "The depthwise filters are the slices of the dense layer's filter 0.")
	}
	notes = append(notes, "The pointwise weights are made up.")
	heading := func(text string) diagram.Part { return diagram.Text{{Text: text}} }
	body := diagram.Table{
		{heading("1. Depthwise: filter each channel"), nil, heading("2. Pointwise: mix the channels")},
		{first.body(), diagram.Sign("→"), second.body()},
	}
	return diagram.Diagram{
		Title: "Depthwise separable convolution",
		Facts: pair.beside(dense),
		Body:  body, Lines: lines, Notes: []string{strings.Join(notes, " ")},
	}
}

// frames puts the cursor in its step, and has the other step follow it through the filtered planes.
func (v *separable) frames(frame diagram.Frame) (first, second *channelFrame) {
	if strings.HasPrefix(frame.Grid, v.depthwise.prefix) {
		first = v.depthwise.frame(v.depthwise.focus(frame.Cursor))
		f := first.focus
		f.tensor, f.filter, f.channel, f.depth = "input", 0, f.filter, f.slice
		second = v.pointwise.frame(f)
		second.follows = true
		if first.tensor != "output" {
			second.relate = unrelated
		}
		return first, second
	}
	second = v.pointwise.frame(v.pointwise.focus(frame.Cursor))
	second.unfinished = frame.Unfinished
	f := second.focus
	if f.tensor == "input" {
		f.slice = f.depth
	}
	f.tensor, f.filter = "output", f.channel
	first = v.depthwise.frame(f)
	first.follows = true
	switch second.tensor {
	case "kernel":
		first.relate, first.cell = unrelated, nil
	case "output":
		// It reads the same cell of every filtered plane, and so the same window of every channel.
		one := first.relate
		first.relate = func(plane focus) (linker, image.Rectangle) {
			plane.filter, plane.channel = first.filter, first.channel
			return one(plane)
		}
	}
	return first, second
}
