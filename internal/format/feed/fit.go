package feed

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/lower"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Fit gives a tensor an input's type, and its shape if that is plainly meant.
func (s Sources) Fit(
	t ops.AnyTensor, input *graph.Value, hint catalog.Hint, limits limit.Limits,
) (ops.AnyTensor, error) {
	untyped, _ := t.(catalog.Untyped)
	x := graph.Literal(t.Reshape(t.Spec().Shape, ops.Quantization{}))
	if untyped.Picture {
		x = fitPicture(x, input, hint)
	}
	if untyped.Picture && s.Picture != nil {
		s.Picture(input.Name, untyped.AnyTensor, hint.Layout)
	}
	if input.Err == nil {
		x = fitAxes(x, input.Shape, hint)
	}
	normalized := len(s.Mean)+len(s.Std) > 0
	x = perChannel(ops.Div, perChannel(ops.Sub, x, s.Mean, hint.Layout), s.Std, hint.Layout)
	switch hasScale := len(input.Quantization.Scale) > 0; {
	case x.Err != nil:
	case hasScale && (normalized || !untyped.Picture && hasFractions(t)):
		hint.Tell("quantized its values with the model's scale and zero point")
		x = graph.Apply(&ops.Quantize{To: input.DType, Quantization: input.Quantization}, nil, asFloats(x))
	case untyped.Picture && !normalized && input.DType == ops.Int8:
		hint.Tell("took 128 from each pixel, to make it an int8")
		x = perChannel(ops.Sub, x, []float32{128}, hint.Layout)
	case untyped.Picture && !normalized && input.DType.IsFloat():
		hint.Tell("its pixels run from 0 to 255; if the model was trained on others, give --mean and --std")
	}
	if err := graph.CheckFootprint(limits, x); err != nil {
		return nil, err
	}
	compute := func(op ops.Operator, inputs ...ops.AnyTensor) (ops.AnyTensor, error) {
		return fast.Run(op, fast.Options{}, inputs...)
	}
	t, err := graph.Evaluator{Run: compute}.Data(x)
	if err != nil {
		return nil, err
	}
	return catalog.Convert(t, input.DType)
}

func hasFractions(t ops.AnyTensor) bool {
	for i := range t.Spec().Shape.Len() {
		if !ops.Int64.Holds(t.Float(i)) {
			return true
		}
	}
	return false
}

func asFloats(x *graph.Value) *graph.Value { return graph.Apply(&ops.Cast{To: ops.Float32}, nil, x) }

// channelAxis is that of a batch of images, or of whatever else has so many axes.
func channelAxis(layout ops.Layout, rank int) int {
	if layout == ops.NHWC {
		return rank - 1
	}
	return min(1, rank-1)
}

// perChannel applies an operator to x and one number, or one for each channel. With none it returns x.
func perChannel(mode ops.ElemwiseMode, x *graph.Value, numbers []float32, layout ops.Layout) *graph.Value {
	if len(numbers) == 0 || x.Err != nil || len(x.Shape) == 0 {
		return x
	}
	shape, axis := dims.Ones(len(x.Shape)), channelAxis(layout, len(x.Shape))
	if len(numbers) > 1 && len(numbers) != x.Shape[axis] {
		return graph.Unknown(fmt.Errorf("has %d channels, so --mean and --std take one number or %[1]d, not %d",
			x.Shape[axis], len(numbers)))
	}
	shape[axis] = len(numbers)
	operand := graph.Literal(&ops.Tensor[float32]{Shape: shape, Data: numbers})
	return lower.Elemwise(mode, asFloats(x), operand)
}

// fitAxes adds or drops axes of length 1, or moves the channels to the other end, if that gives a wanted shape.
func fitAxes(x *graph.Value, want ops.Shape, hint catalog.Hint) *graph.Value {
	if slices.Equal(dims.Squeeze(x.Shape), dims.Squeeze(want)) || len(x.Shape) == 1 && x.Shape[0] == want.Len() {
		return x.View(want, ops.Quantization{})
	}
	if len(x.Shape) == len(want)-1 {
		x = x.View(append(ops.Shape{1}, x.Shape...), ops.Quantization{})
	}
	order := map[ops.Layout][]int{ops.NCHW: {0, 3, 1, 2}, ops.NHWC: {0, 2, 3, 1}}[hint.Layout]
	if turned := graph.Apply(&ops.Transpose{Order: order}, nil, x); turned.Err == nil && slices.Equal(turned.Shape, want) {
		hint.Tell(fmt.Sprintf("moved its channels, from %v to the model's %v", x.Shape, want))
		return turned
	}
	return x
}

// fitPicture gives a picture the colours and the size of an input, where those are known.
func fitPicture(x, input *graph.Value, hint catalog.Hint) *graph.Value {
	colours, plane := 1, []int{2, 3}
	if hint.Layout == ops.NHWC {
		colours, plane = 3, []int{1, 2}
	}
	if len(x.Shape) == 2 { // It is grey.
		x = x.View(slices.Insert(ops.Shape{1, x.Shape[0], x.Shape[1]}, colours, 1), ops.Quantization{})
	}
	if input.Err != nil || len(input.Shape) != 4 {
		return x
	}
	whole := func(x *graph.Value) *graph.Value { return lower.Elemwise(ops.Round, x) }
	switch have, want := x.Shape[colours], input.Shape[colours]; {
	case have == 1 && want == 3:
		x = graph.Apply(&ops.Concat{Axis: colours}, nil, x, x, x)
	case have == 3 && want == 1:
		hint.Tell("made the picture grey")
		luma := perChannel(ops.Mul, x, []float32{0.299, 0.587, 0.114}, hint.Layout)
		x = whole(graph.Apply(&ops.Reduce{Mode: ops.ReduceSum, Axes: []int{colours}, KeepDims: true}, nil, luma))
	}
	have, want := ops.HW(x.Shape[plane[0]:]), ops.HW(input.Shape[plane[0]:])
	if have != want {
		hint.Tell(fmt.Sprintf("resized the picture from %v to %v", have, want))
		resize := &ops.Resize{
			Axes: plane, Size: want[:], Interpolation: ops.InterpolationLinear, Antialias: true, ExcludeOutside: true,
		}
		x = whole(graph.Apply(resize, nil, asFloats(x)))
	}
	return x
}
