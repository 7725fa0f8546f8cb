package views

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// linear is a convolution as the sums of its products, before the bias and all that follows it.
// The matrix, sparse, stamps and zeros views share it. Their planes and cursors are those of the channels view.
//
// A place is a position on each spatial axis of a logical index.
type linear struct {
	*channels
	axes                  []ref.Axis
	inputs, taps, outputs ops.Shape // the lengths of the axes
	finishing             []string  // the names of the steps that follow the sum
}

func suitsLinear(s *explain.Subject) error {
	const mostTaps = 1 << 10
	dynamic := ops.DynamicNone
	switch op := s.Case.Op.(type) {
	case *ops.Conv:
		dynamic = op.Dynamic
	case *ops.ConvTranspose:
		dynamic = op.Dynamic
	}
	switch {
	case !s.Operator.Is(catalog.Convolution) || s.Masked():
		return fmt.Errorf("it needs a convolution without a mask, not %s", s.Operator.Name)
	case dynamic != ops.DynamicNone:
		return errors.New("it needs a convolution that multiplies its input as it is stored, and dynamic quantizes it first")
	case s.Taps() > mostTaps:
		return fmt.Errorf("the kernel has %d taps, and it draws at most %d", s.Taps(), mostTaps)
	}
	return suitsChannels(s)
}

// suitsTransposed is the rule of the views that draw a transposed convolution plane by plane.
func suitsTransposed(s *explain.Subject) error {
	switch {
	case !s.Operator.Is(catalog.Transposed):
		return fmt.Errorf("it needs a transposed convolution, not %s", s.Operator.Name)
	case s.Deep != nil:
		return errors.New("it needs one or two spatial axes, not three")
	}
	return suitsLinear(s)
}

// openLinear returns a view's Open, given how it makes its source.
func openLinear(source func(*linear) Source) func(context.Context, *explain.Subject) (Source, error) {
	return func(ctx context.Context, s *explain.Subject) (Source, error) {
		layer, err := openChannels(ctx, s)
		if err != nil {
			return nil, err
		}
		trace, err := s.Definition.Explain(make([]int, len(s.Result.Spec.Shape))...)
		if err != nil {
			return nil, err
		}
		v := &linear{channels: layer, axes: s.Axes}
		if s.Deep != nil {
			v.axes = append([]ref.Axis{*s.Deep}, s.Axes...)
		}
		for _, a := range v.axes {
			v.inputs, v.taps, v.outputs = append(v.inputs, a.In), append(v.taps, a.Window), append(v.outputs, a.Out)
		}
		for _, step := range trace.Steps[trace.Gather+1:] {
			v.finishing = append(v.finishing, step.Name)
		}
		return source(v), nil
	}
}

// sourceOf returns the input that meets a tap in an output, along one axis.
func (v *linear) sourceOf(a ref.Axis, output, tap int) (input int, exists bool) {
	if v.Slides() {
		return a.Source(v.PadMode, explain.PositionOf(a, output, tap))
	}
	return explain.WindowOf(a, output, tap, a.In)
}

// eachMeeting visits the taps that meet an input in an output, which may lie in a cropped border.
// The visitor must not keep the places.
func (v *linear) eachMeeting(output []int, visit func(input, tap []int)) {
	input, tap := make([]int, len(v.axes)), make([]int, len(v.axes))
	var from func(axis int)
	from = func(axis int) {
		if axis == len(v.axes) {
			visit(input, tap)
			return
		}
		for t := range v.taps[axis] {
			if i, exists := v.sourceOf(v.axes[axis], output[axis], t); exists {
				input[axis], tap[axis] = i, t
				from(axis + 1)
			}
		}
	}
	from(0)
}

// factors is the values of a tensor along the input channels, less their zero point.
type factors struct {
	data        ops.AnyTensor
	first, step int // offsets
	zero        float64
}

func (f factors) at(channel int) float64 { return f.data.Float(f.first+channel*f.step) - f.zero }

// factorsOf starts at an index, and goes along one of its axes.
func factorsOf(t explain.Tensor, index []int, axis int, zero float64) factors {
	f := factors{data: t.Data, first: t.Offset(index...), zero: zero}
	index[axis]++
	if index[axis] < t.Shape[axis] {
		f.step = t.Offset(index...) - f.first
	}
	return f
}

func (v *linear) zeroPoint(tensor string, filter int) float64 {
	return float64(v.tensors[tensor].Spec.Quantization.ZeroPointOf(filter))
}

// inputsAt returns the values at a place in the channels that a filter reads, counted from the first.
func (v *linear) inputsAt(image, filter int, place []int) factors {
	index := slices.Concat([]int{image, v.channelsOf(filter).first}, place)
	return factorsOf(v.tensors["input"].Tensor, index, 1, v.zeroPoint("input", 0))
}

// weightsAt returns those that a filter has at a tap, for the same channels.
func (v *linear) weightsAt(filter int, tap []int) factors {
	index, axis := slices.Concat([]int{filter, 0}, tap), 1
	if !v.Slides() {
		first := v.channelsOf(filter).first
		index[0], index[1], axis = first, filter-v.filtersOf(first).first, 0
	}
	index = explain.WithLastTwo(index, v.Facing(explain.LastTwo(tap, 0)))
	return factorsOf(v.tensors["kernel"].Tensor, index, axis, v.zeroPoint("kernel", filter))
}

// sum adds an output's products with the inputs up to a place, in reading order. Nil stands for all.
func (v *linear) sum(image, filter int, output, upTo []int) (total float64) {
	depth := v.channelsOf(filter).len()
	v.eachMeeting(output, func(input, tap []int) {
		if upTo != nil && slices.Compare(input, upTo) > 0 {
			return
		}
		x, w := v.inputsAt(image, filter, input), v.weightsAt(filter, tap)
		for channel := range depth {
			total += x.at(channel) * w.at(channel)
		}
	})
	return total
}
