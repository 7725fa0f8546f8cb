package ref_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// counted returns a tensor that counts up from first.
func counted(first int64, shape ...int) *ops.Tensor[int64] {
	t := &ops.Tensor[int64]{Shape: shape, Data: make([]int64, ops.Shape(shape).Len())}
	for i := range t.Data {
		t.Data[i] = first + int64(i)
	}
	return t
}

func picks(shape ops.Shape, indices ...int32) ops.AnyTensor {
	return &ops.Tensor[int32]{Shape: shape, Data: indices}
}

func TestMovesGiveKnownValues(t *testing.T) {
	type in = []ops.AnyTensor
	x := counted(0, 2, 3)
	for _, c := range []struct {
		op     ops.Operator
		inputs in
		shape  ops.Shape
		want   []int64
	}{
		{&ops.Reshape{Shape: ops.Shape{3, -1, 1}}, in{x}, ops.Shape{3, 2, 1}, []int64{0, 1, 2, 3, 4, 5}},
		{&ops.Reshape{}, in{counted(1<<62+1, 1, 1)}, nil, []int64{1<<62 + 1}},
		{&ops.Transpose{}, in{x}, ops.Shape{3, 2}, []int64{0, 3, 1, 4, 2, 5}},
		{&ops.Transpose{}, in{counted(7)}, nil, []int64{7}},
		{&ops.Transpose{Order: []int{-1, 0, 1}}, in{counted(0, 1, 2, 3)}, ops.Shape{3, 1, 2}, []int64{0, 3, 1, 4, 2, 5}},
		{&ops.Concat{Axis: -1}, in{x, counted(8, 2, 1)}, ops.Shape{2, 4}, []int64{0, 1, 2, 8, 3, 4, 5, 9}},
		{&ops.Concat{}, in{counted(7, 1), counted(1, 2), counted(5, 1)}, ops.Shape{4}, []int64{7, 1, 2, 5}},
		{&ops.Slice{Start: []int{1, 0}, Step: []int{-1, 2}}, in{x}, ops.Shape{2, 2}, []int64{3, 5, 0, 2}},
		{&ops.Slice{Start: []int{0, 1}, Size: []int{0, 1}}, in{x}, ops.Shape{2, 1}, []int64{1, 4}},
		{&ops.Slice{Start: []int{1, 1}, Step: []int{math.MinInt, math.MaxInt}}, in{x}, ops.Shape{1, 1}, []int64{4}},
		{&ops.Gather{Axis: 1}, in{x, picks(ops.Shape{2, 1}, -1, 0)}, ops.Shape{2, 2, 1}, []int64{2, 0, 5, 3}},
		{&ops.Gather{}, in{x, picks(nil, 1)}, ops.Shape{3}, []int64{3, 4, 5}},
		{&ops.Tile{Repeats: []int{2, 2}}, in{counted(1, 2, 1)}, ops.Shape{4, 2}, []int64{1, 1, 2, 2, 1, 1, 2, 2}},
	} {
		y, err := ref.Run(c.op, c.inputs...)
		if err != nil {
			t.Fatal(err)
		}
		spec, _ := c.op.Output(ops.Specs(c.inputs...)...)
		got := y.(*ops.Tensor[int64])
		if !slices.Equal(got.Shape, c.shape) || !slices.Equal(spec.Shape, c.shape) || !slices.Equal(got.Data, c.want) {
			t.Errorf("%s %+v gives %v, sized as %v; want %v %v", c.op.Name(), c.op, got, spec.Shape, c.shape, c.want)
		}
		d, _ := ref.Define(c.op, c.inputs...)
		trace, _ := d.Explain(c.shape.Index(len(c.want) - 1)...)
		term := trace.Terms[len(trace.Terms)-1]
		source := c.inputs[term.Input]
		if source.Int(source.Spec().Shape.Offset(term.Source...)) != c.want[len(c.want)-1] {
			t.Errorf("%s %+v traces its last cell to %+v", c.op.Name(), c.op, term)
		}
	}
}

func TestMovesRefuseWhatDoesNotFit(t *testing.T) {
	type in = []ops.AnyTensor
	x := counted(0, 2, 3)
	for _, c := range []struct {
		op     ops.Operator
		inputs in
		want   string
	}{
		{&ops.Reshape{Shape: ops.Shape{4, -1}}, in{x}, "4x-1 cannot hold the 6 elements"},
		{&ops.Reshape{Shape: ops.Shape{-1, -1}}, in{x}, "only one may be -1"},
		{&ops.Reshape{Shape: ops.Shape{-2, -3}}, in{x}, "only one may be -1"},
		{&ops.Transpose{Order: []int{0, -2}}, in{x}, "names axis 0 twice"},
		{&ops.Transpose{Order: []int{0}}, in{x}, "order has 1 entries; it needs 2"},
		{&ops.Concat{}, in{x, counted(0, 2, 2)}, "may differ only in the length of axis 0"},
		{&ops.Concat{}, in{counted(0), counted(0)}, "is a scalar"},
		{&ops.Concat{}, in{x, nil}, "b is missing"},
		{&ops.Slice{Start: []int{0, 3}}, in{x}, "start 3 must be from 0 to 2"},
		{&ops.Slice{Size: []int{0, 3}, Step: []int{1, 2}}, in{x}, "size 3 must be from 0 to 2"},
		{&ops.Gather{}, in{x, picks(nil, 2)}, "indices holds 2; each must be from -2 to 1"},
		{&ops.Gather{}, in{x}, "indices is missing"},
		{&ops.Tile{Repeats: []int{1, 0}}, in{x}, "repeats 0 must be at least 1"},
		{&ops.Tile{Repeats: []int{math.MaxInt, 1}}, in{x}, "more than"},
		{(*ops.Tile)(nil), in{x}, "op is nil"},
	} {
		_, err := ref.Run(c.op, c.inputs...)
		if !errors.As(err, new(*ops.ParamError)) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.op, err, c.want)
		}
	}
}
