package field

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

type value = *graph.Value

// builder makes a graph with a layer for each operator, and weights of zeros.
type builder struct{ graph.Graph }

func (b *builder) input(shape ...int) value {
	b.Inputs = append(b.Inputs, graph.Input("x", ops.Spec{Shape: shape}))
	return b.Inputs[len(b.Inputs)-1]
}

func zeros(shape ...int) value {
	spec := ops.Spec{Shape: shape}
	return graph.Constant("", spec, func() (ops.AnyTensor, error) { return ops.New(spec) })
}

func indices(picks ...int64) value {
	return graph.Literal(&ops.Tensor[int64]{Shape: ops.Shape{len(picks)}, Data: picks})
}

func (b *builder) weighted(op ops.Operator, kernel value, inputs ...value) value {
	y := graph.Apply(op, graph.Weights{"Kernel": kernel}, inputs...)
	if y.Err != nil {
		return y
	}
	return b.Add(op.Name(), []string{fmt.Sprint(len(b.Layers))}, []value{y})[0]
}

func (b *builder) apply(op ops.Operator, inputs ...value) value {
	return b.weighted(op, nil, inputs...)
}

func (b *builder) reshape(x value, shape ...int) value { return b.apply(&ops.Reshape{Shape: shape}, x) }

func (b *builder) transpose(x value, order ...int) value {
	return b.apply(&ops.Transpose{Order: order}, x)
}

func (b *builder) add(inputs ...value) value { return b.apply(&ops.Elemwise{Mode: ops.Add}, inputs...) }

// conv keeps the channels, and the size if the stride is 1.
func (b *builder) conv(x value, taps, stride int) value {
	axes := len(x.Shape) - 2
	kernel := zeros(append([]int{x.Shape[1], x.Shape[1]}, slices.Repeat([]int{taps}, axes)...)...)
	return b.weighted(&ops.Conv{Stride: slices.Repeat([]int{stride}, axes), AutoPad: ops.SameUpper}, kernel, x)
}

func (b *builder) mean(x value, keep bool, axes ...int) value {
	return b.apply(&ops.Reduce{Mode: ops.ReduceMean, Axes: axes, KeepDims: keep}, x)
}

func (b *builder) resize(x value, size int, i ops.Interpolation, c ops.Coordinates) value {
	return b.apply(&ops.Resize{Size: []int{size, size}, Interpolation: i, Coordinates: c, Nearest: ops.NearestFloor}, x)
}

func (b *builder) opaque(x value, pointwise bool) value {
	l := b.AddOpaque("Odd", errors.New("Odd is not known"), []value{x}, []value{{Name: "odd", Spec: x.Spec}})
	l.Pointwise = pointwise
	return l.Outputs[0]
}

func TestFieldsOfKnownGraphs(t *testing.T) {
	var b builder
	x := b.input(1, 4, 8, 8)
	conv, half := b.conv(x, 3, 1), b.conv(x, 2, 2)
	pooled, flat := b.mean(conv, true, 2, 3), b.mean(conv, false, 2, 3)
	nearest := func(x value, size int) value {
		return b.resize(x, size, ops.InterpolationNearest, ops.CoordinatesAsymmetric)
	}
	linear := func(size int, rule ops.Coordinates) value { return b.resize(x, size, ops.InterpolationLinear, rule) }
	gate := b.reshape(b.weighted(&ops.MatMul{}, zeros(4, 4), flat), 1, 4, 1, 1)
	merged := b.reshape(conv, 1, 4, 64)
	scores := b.apply(&ops.Softmax{Axis: -1}, b.apply(&ops.MatMul{TransposeA: true}, merged, merged))
	attended := b.transpose(b.apply(&ops.MatMul{TransposeB: true}, scores, merged), 0, 2, 1)
	lastRow := b.apply(&ops.Slice{Start: []int{0, 0, 7, 0}}, conv)
	cases := map[string]struct {
		of          value
		want        [3]float64
		global, why string
	}{
		"residual":      {of: b.add(x, conv), want: [3]float64{3, 1, 1}},
		"offset union":  {of: b.add(b.conv(x, 4, 1), b.conv(x, 3, 1)), want: [3]float64{4, 1, 1}},
		"nearest":       {of: nearest(x, 16), want: [3]float64{1, 0.5, 0.5}},
		"after nearest": {of: b.conv(nearest(x, 16), 3, 1), want: [3]float64{2, 0.5, 1}},
		"half pixel":    {of: linear(16, ops.CoordinatesHalfPixel), want: [3]float64{2, 0.5, 1}},
		"corners":       {of: linear(29, ops.CoordinatesAlignCorners), want: [3]float64{2, 0.25, 0.75}},
		"skip":          {of: b.add(conv, nearest(half, 8)), want: [3]float64{3, 1, 1}},
		"pooled":        {of: flat, want: [3]float64{10, 1, 1}},
		"after pooling": {of: b.conv(gate, 1, 1), want: [3]float64{10, 1, 1}},
		"constant":      {of: b.add(conv, zeros(8, 8)), want: [3]float64{3, 1, 1}},
		"opaque cells":  {of: b.opaque(conv, true), want: [3]float64{3, 1, 1}},

		"excite":       {of: b.conv(b.add(pooled, conv), 3, 1), want: [3]float64{5, 1, 2}, global: "broadcasts"},
		"dense excite": {of: b.add(gate, conv), want: [3]float64{3, 1, 1}, global: "broadcasts"},
		"strips":       {of: b.add(conv, b.mean(x, true, 3)), want: [3]float64{3, 1, 1}, global: "broadcasts"},
		"pyramid": {
			of: b.apply(&ops.Concat{Axis: 1}, nearest(pooled, 8), conv), want: [3]float64{3, 1, 1}, global: "broadcasts",
		},
		"instance": {
			of: b.apply(&ops.Normalize{Kind: ops.NormInstance}, conv), want: [3]float64{3, 1, 1}, global: "statistics",
		},
		"attention":    {of: b.reshape(attended, 1, 4, 8, 8), want: [3]float64{3, 1, 1}, global: "all the others"},
		"resized cell": {of: nearest(pooled, 8), global: "broadcasts", why: "broadcasts"},

		"strides":        {of: b.add(b.apply(&ops.Slice{Size: []int{0, 0, 4, 4}}, conv), half), why: "different strides"},
		"after unknown":  {of: b.add(conv, b.opaque(conv, false)), why: "Odd is not known"},
		"flat":           {of: b.weighted(&ops.MatMul{}, zeros(256, 2), b.reshape(conv, 1, 256)), why: "no rows"},
		"merged":         {of: merged, why: "no rows"},
		"circular":       {of: b.conv(b.apply(&ops.Concat{Axis: 2}, lastRow, conv), 3, 1), why: "not local"},
		"mosaic":         {of: b.apply(&ops.Tile{Repeats: []int{1, 1, 2, 1}}, conv), why: "repeats"},
		"mirror":         {of: b.apply(&ops.Slice{Start: []int{0, 0, 7, 0}, Step: []int{1, 1, -1, 1}}, x), why: "reverses"},
		"crossed":        {of: b.add(conv, b.transpose(conv, 0, 1, 3, 2)), why: "different axes"},
		"irregular":      {of: b.apply(&ops.Gather{Axis: 2}, x, indices(0, 1, 5, 2)), why: "no regular pattern"},
		"endless phases": {of: nearest(x, 10_001), why: "phases"},
	}
	fields := OfGraph(&b.Graph)
	says := func(text, want string) bool { return strings.Contains(text, want) && (text == "") == (want == "") }
	for name, c := range cases {
		f := fields[c.of]
		if c.of.Err != nil || figures(f, 0) != c.want || figures(f, 1) != c.want ||
			!says(f.Why, c.why) || !says(f.Global, c.global) {
			t.Errorf("%s: got %+v, want %v %q %q; %v", name, f, c.want, c.global, c.why, c.of.Err)
		}
	}
}

func TestTheFirstWindowTellsTheRowsAndColumns(t *testing.T) {
	for name, c := range map[string]struct {
		shape, reshaped ops.Shape // nil moves the last axis to the channels
		cells           ops.HW
	}{
		"channels last":  {ops.Shape{1, 6, 8, 3}, nil, ops.HW{6, 8}},
		"one channel":    {ops.Shape{1, 6, 8, 1}, ops.Shape{1, 1, 6, 8}, ops.HW{6, 8}},
		"no channel":     {ops.Shape{1, 6, 8}, ops.Shape{1, 1, 6, 8}, ops.HW{6, 8}},
		"samples":        {ops.Shape{1, 9}, ops.Shape{1, 1, 9}, ops.HW{1, 9}},
		"a signal's row": {ops.Shape{1, 2, 9}, ops.Shape{1, 2, 1, 9}, ops.HW{1, 9}},
	} {
		var b builder
		x := b.input(c.shape...)
		var move ops.Operator = &ops.Transpose{Order: []int{0, 3, 1, 2}}
		if c.reshaped != nil {
			move = &ops.Reshape{Shape: c.reshaped}
		}
		y := b.conv(b.apply(move, x), 3, 1)
		fields := OfGraph(&b.Graph)
		if fields[x].Cells != c.cells || fields[y].Cells != c.cells || fields[y].Size[1] != 3 {
			t.Errorf("%s: the input has %+v, and the output %+v", name, fields[x], fields[y])
		}
	}
}
