package lower

import (
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// counting returns 0, 1, 2… in a shape.
func counting(shape ...int) *graph.Value {
	t := &ops.Tensor[int32]{Shape: shape, Data: make([]int32, ops.Shape(shape).Len())}
	for i := range t.Data {
		t.Data[i] = int32(i)
	}
	return graph.Literal(t)
}

func check(t *testing.T, v *graph.Value, shape ops.Shape, want []int) {
	t.Helper()
	data, err := v.Settings()
	if err != nil {
		t.Fatal(err)
	}
	var got []int
	for i := range v.Shape.Len() {
		got = append(got, int(data.Int(i)))
	}
	if !slices.Equal(v.Shape, shape) || !slices.Equal(got, want) {
		t.Errorf("got %v of shape %v, want %v of shape %v", got, v.Shape, want, shape)
	}
}

func TestBlocksGoThereAndBack(t *testing.T) {
	for _, c := range []struct {
		Blocks
		deep, wide ops.Shape
		want       []int
	}{
		{Blocks{ops.NCHW, 2, false}, ops.Shape{1, 8, 1, 1}, ops.Shape{1, 2, 2, 2}, []int{0, 2, 4, 6, 1, 3, 5, 7}},
		{Blocks{ops.NCHW, 2, true}, ops.Shape{1, 8, 1, 1}, ops.Shape{1, 2, 2, 2}, []int{0, 1, 2, 3, 4, 5, 6, 7}},
		{Blocks{ops.NCHW, 2, false}, ops.Shape{1, 4, 1, 2}, ops.Shape{1, 1, 2, 4}, []int{0, 2, 1, 3, 4, 6, 5, 7}},
		{Blocks{ops.NHWC, 2, false}, ops.Shape{1, 1, 2, 4}, ops.Shape{1, 2, 4, 1}, []int{0, 1, 4, 5, 2, 3, 6, 7}},
	} {
		wide, _ := c.DepthToSpace(counting(c.deep...))
		check(t, wide, c.wide, c.want)
		deep, _ := c.SpaceToDepth(wide)
		check(t, deep, c.deep, dims.Span(0, 8))
	}
	if _, ok := (Blocks{Side: 2}).DepthToSpace(counting(1, 6, 2, 2)); ok {
		t.Error("6 channels fill blocks of 4")
	}
}

func TestConcatTakesAnyNumber(t *testing.T) {
	for _, n := range []int{1, 6, 7, 37} {
		var parts []*graph.Value
		for i := range n {
			parts = append(parts, Reshape(graph.Scalar(ops.Int32, float64(i)), 1))
		}
		check(t, Concat(0, parts), ops.Shape{n}, dims.Span(0, n))
	}
}

func TestStretchRepeats(t *testing.T) {
	check(t, Stretch(counting(2, 1), ops.Shape{2, 2, 2}), ops.Shape{2, 2, 2}, []int{0, 0, 1, 1, 0, 0, 1, 1})
}
