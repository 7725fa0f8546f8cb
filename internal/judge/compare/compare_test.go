package compare

import (
	"math"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func TestWhatCountsAsWrong(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	half, _ := ParseTolerance("FLOAT16")
	for _, c := range []struct {
		want      ref.Cell
		got       float64
		tolerance Tolerance
		ok        bool
	}{
		{want: ref.Cell{Float: 1}, got: 1 + 0x1p-23},
		{want: ref.Cell{Float: 1, Bound: 0x1p-23}, got: 1 + 0x1p-23, ok: true},
		{want: ref.Cell{Float: 1, Bound: 0x1p-23}, got: 1 + 0x1p-22},
		{want: ref.Cell{Float: 1, Bound: 1e30}, got: nan},
		{want: ref.Cell{Float: nan}, got: nan, ok: true},
		{want: ref.Cell{Float: nan}, got: inf},
		{want: ref.Cell{Float: 1, Magnitude: 10}, got: 1.015, tolerance: half, ok: true},
		{want: ref.Cell{Float: 1, Magnitude: 10}, got: 1.025, tolerance: half},
		{want: ref.Cell{Float: inf}, got: -inf},
		{want: ref.Cell{Float: 1e39, Bound: 1}, got: inf, ok: true},
		{want: ref.Cell{Float: 1, Bound: inf}, got: nan, ok: true},
		{want: ref.Cell{}, got: math.Copysign(0, -1), ok: true},
		{want: ref.Cell{Magnitude: 100, Products: 9}, got: 1e-3},
		{want: ref.Cell{Magnitude: 100, Products: 9}, got: 1e-3, tolerance: Tolerance{Winograd: true}, ok: true},
		{want: ref.Cell{Magnitude: 100, Products: 9}, got: 3e-3, tolerance: Tolerance{Winograd: true}},
		{want: ref.Cell{Magnitude: 100}, got: 1e-3, tolerance: Tolerance{Winograd: true}},
	} {
		expected := Expected{Cells: []ref.Cell{c.want}}
		if report := expected.Compare(&ops.Tensor[float32]{Data: []float32{float32(c.got)}},
			c.tolerance); report.OK() != c.ok {
			t.Errorf("%+v against %v: %v", c.want, c.got, report)
		}
	}
}

func TestLargeIntegersAreComparedExactly(t *testing.T) {
	want, got := &ops.Tensor[int64]{Data: []int64{1 << 60}}, &ops.Tensor[int64]{Data: []int64{1<<60 + 1}}
	report := Exactly(want).Compare(got, Tolerance{})
	if report.OK() || !Exactly(want).Compare(want, Tolerance{}).OK() {
		t.Error("a difference of 1 in 2^60 was missed")
	}
	if !strings.HasSuffix(report.String(), "got 1152921504606846977, want 1152921504606846976") {
		t.Error(report)
	}
}

func TestIdenticalOverlooksOnlyTheBitsOfANaN(t *testing.T) {
	of := func(bits uint32) ops.AnyTensor {
		return &ops.Tensor[float32]{Data: []float32{math.Float32frombits(bits)}}
	}
	if !Identical(of(0x7fc00000), of(0xffc00000)) || Identical(of(0), of(0x80000000)) ||
		Identical(of(0x7fc00000), of(0x7f800000)) {
		t.Error("only the two NaNs are the same")
	}
}
