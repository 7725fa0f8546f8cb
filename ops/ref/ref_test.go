package ref

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func tensor[T ops.Element](shape ops.Shape, data ...T) *ops.Tensor[T] {
	return &ops.Tensor[T]{Shape: shape, Data: data}
}

func TestPadModes(t *testing.T) {
	for mode, want := range map[ops.PadMode][]int32{
		ops.PadConstant:  {9, 9, 9, 9, 1, 2, 3, 9, 9},
		ops.PadEdge:      {1, 1, 1, 1, 1, 2, 3, 3, 3},
		ops.PadReflect:   {1, 2, 3, 2, 1, 2, 3, 2, 1},
		ops.PadSymmetric: {3, 3, 2, 1, 1, 2, 3, 3, 2},
		ops.PadWrap:      {3, 1, 2, 3, 1, 2, 3, 1, 2},
	} {
		got, err := Run(&ops.Pad{Padding: [][2]int{{4, 2}}, Mode: mode, Value: 9}, tensor[int32](ops.Shape{3}, 1, 2, 3))
		if err != nil || !slices.Equal(got.(*ops.Tensor[int32]).Data, want) {
			t.Errorf("%v: got %v, %v; want %v", mode, got, err, want)
		}
	}
}

func TestRoundingRules(t *testing.T) {
	for _, c := range []struct {
		acc  int64
		m    float64
		want [4]int64
	}{
		{5, 0.25, [4]int64{2, 2, 1, 1}},
		{10, 0.25, [4]int64{3, 3, 3, 2}},
		{-6, 0.25, [4]int64{-2, -1, -1, -2}},
		{-3, 0.5, [4]int64{-1, -1, -1, -2}},
		{7, 3, [4]int64{21, 21, 21, 21}},
	} {
		for rule, want := range c.want {
			if got, ok := requantize(c.acc, c.m, ops.Rounding(rule), nil); got != want || !ok {
				t.Errorf("%d · %v under %v: got %d, want %d", c.acc, c.m, ops.Rounding(rule), got, want)
			}
		}
	}
	if _, ok := requantize(1<<30, 3, ops.RoundDouble, nil); ok {
		t.Error("a left shift past int32 was accepted")
	}
}

func TestMultiplierPrecisions(t *testing.T) {
	for precision, want := range []int64{1319413916, 1319413900, 1319413888} {
		v := weighted{Conv2D: &ops.Conv2D{OutputScale: 0.1, MultiplierPrecision: ops.MultiplierPrecision(precision)}}
		if q, e := split(v.multiplier(0.02, 0.003, nil)); q != want || e != -10 {
			t.Errorf("%v: got %d · 2^%d, want %d · 2^-10", v.MultiplierPrecision, q, e, want)
		}
	}
}

func TestTraceHoldsTheTermsOfTheSum(t *testing.T) {
	op := &ops.Conv2D{Kernel: tensor[float32](ops.Shape{1, 1, 1, 2}, 10, 1), Padding: ops.Padding{Auto: ops.SameUpper}}
	d, err := Define(op, tensor[float32](ops.Shape{1, 1, 1, 2}, 3, 4))
	if err != nil {
		t.Fatal(err)
	}
	trace, err := d.Explain(0, 0, 0, 1)
	if err != nil {
		t.Fatal(err)
	}
	if terms := trace.Terms; trace.Cell.Float != 40 || len(terms) != 2 || terms[0].X != 4 || terms[0].W != 10 ||
		terms[1].Source != nil {
		t.Errorf("got %+v", trace)
	}
	if got := d.Axes()[1].Formula(); got != "⌊(2 + 0 + 1 − 2) / 1⌋ + 1" {
		t.Errorf("formula %s", got)
	}
	if _, err := d.Cell(0, 0, 0, 2); err == nil || !strings.Contains(err.Error(), "axis 3 runs from 0 to 1") {
		t.Errorf("got %v", err)
	}
}

func TestBounds(t *testing.T) {
	inf := float32(math.Inf(1))
	for _, c := range []struct{ x, w, want float32 }{
		{3, 2, 0},             // whole numbers are exact
		{0.5, 2, 3 * 0x1p-24}, // A = 1 and K = 2
		{1, inf, inf},         // an infinite weight over padding is unspecified
	} {
		op := &ops.Conv2D{Kernel: tensor(ops.Shape{1, 1, 1, 2}, c.w, c.w), Padding: ops.Padding{Right: 1}}
		d, _ := Define(op, tensor(ops.Shape{1, 1, 1, 1}, c.x))
		if cell, _ := d.Cell(0, 0, 0, 0); cell.Bound < float64(c.want) || cell.Bound > 1.001*float64(c.want) {
			t.Errorf("%v · %v: bound %v, want %v", c.x, c.w, cell.Bound, c.want)
		}
	}
}

func TestIntegerArithmetic(t *testing.T) {
	for _, c := range []struct {
		mode       ops.ElemwiseMode
		a, b, want int8
	}{
		{ops.Add, 100, 100, -56}, {ops.Div, -7, 2, -3}, {ops.Div, -128, -1, -128},
		{ops.Pow, 3, 5, -13}, {ops.Pow, -1, -3, -1}, {ops.Pow, -1, -2, 1}, {ops.Pow, 2, -1, 0},
	} {
		if got, err := Run(&ops.Elemwise{Mode: c.mode}, tensor(nil, c.a), tensor(nil, c.b)); err != nil ||
			got.Int(0) != int64(c.want) {
			t.Errorf("%d %v %d: got %v, %v; want %d", c.a, c.mode, c.b, got, err, c.want)
		}
	}
	if _, err := Run(&ops.Elemwise{Mode: ops.Div}, tensor[int8](nil, 1), tensor[int8](nil, 0)); err == nil {
		t.Error("division by zero gave no error")
	}
}
