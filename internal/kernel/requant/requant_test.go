package requant

import (
	"math"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// scalar returns a convolution of one int8 pixel with one weight, whose
// multiplier is input·weight/output.
func scalar(op ops.Conv2D, input, weight float32) *kernel.Conv {
	op.Kernel = &ops.Tensor[int8]{
		Shape: ops.Shape{1, 1, 1, 1}, Data: []int8{-2}, Quantization: ops.Quantization{Scale: []float32{weight}},
	}
	return &kernel.Conv{
		Geometry: ops.Geometry{Channels: 1, Filters: 1, Groups: 1, Window: ops.HW{1, 1}}, Op: &op,
		Input: ops.Spec{DType: ops.Int8, Quantization: ops.Quantization{Scale: []float32{input}}},
	}
}

func TestPrecisionsSplitTheMultiplierDifferently(t *testing.T) {
	for precision, want := range []int32{1319413916, 1319413900, 1319413888} {
		p := New(scalar(ops.Conv2D{OutputScale: 0.1, MultiplierPrecision: ops.MultiplierPrecision(precision)}, 0.02, 0.003))
		if m := p.Multipliers[0]; m.Fraction != want || m.Exponent != -10 {
			t.Errorf("%v gives %+v, want fraction %d and exponent -10", ops.MultiplierPrecision(precision), m, want)
		}
	}
}

func TestRoundingRules(t *testing.T) {
	for _, c := range []struct {
		sum        int32
		multiplier float32
		want       [4]int32 // by ops.Rounding
	}{
		{5, 0.25, [4]int32{2, 2, 1, 1}},
		{10, 0.25, [4]int32{3, 3, 3, 2}},
		{-6, 0.25, [4]int32{-2, -1, -1, -2}},
		{-3, 0.5, [4]int32{-1, -1, -1, -2}},
		{3, 1.5, [4]int32{5, 5, 5, 4}},
		{-1000, 3, [4]int32{-128, -128, -128, -128}},
		{math.MaxInt32, 1e-20, [4]int32{}},
	} {
		for rounding, want := range c.want {
			p := New(scalar(ops.Conv2D{OutputScale: 1, Rounding: ops.Rounding(rounding)}, 1, c.multiplier))
			if got := p.Apply(0, c.sum); got != want {
				t.Errorf("%d · %v under %v is %d, want %d", c.sum, c.multiplier, p.Rounding, got, want)
			}
		}
	}
}

func TestActivationsNarrowTheRange(t *testing.T) {
	for activation, want := range [][2]int32{{-128, 127}, {-5, 127}, {-5, 19}} {
		p := New(scalar(ops.Conv2D{OutputScale: 0.25, OutputZeroPoint: -5, Activation: ops.Activation(activation)}, 1, 1))
		if got := [2]int32{p.Lo, p.Hi}; got != want {
			t.Errorf("%v clamps to %v, want %v", ops.Activation(activation), got, want)
		}
	}
}

func TestCanOverflowCountsBiasAndLeftShift(t *testing.T) {
	const reach = 128 * 2
	for _, c := range []struct {
		bias       int32
		multiplier float32
		want       bool
	}{
		{math.MaxInt32 - reach, 0.5, false},
		{math.MaxInt32 - reach + 1, 0.5, true},
		{math.MinInt32 + reach - 1, 0.5, true},
		{math.MaxInt32/2 - reach, 1, false},
		{math.MaxInt32/2 - reach + 1, 1, true},
	} {
		bias := &ops.Tensor[int32]{Shape: ops.Shape{1}, Data: []int32{c.bias}}
		v := scalar(ops.Conv2D{OutputScale: 1, Bias: bias}, 1, c.multiplier)
		if p := New(v); p.CanOverflow != c.want {
			t.Errorf("with bias %d and multiplier %v, CanOverflow is %v", c.bias, c.multiplier, !c.want)
		}
	}
}

func TestOnlySumsNearTheEndsOfInt32AreLeftToApply(t *testing.T) {
	for _, c := range []struct {
		bias       int32
		multiplier float32
		want       Form
	}{
		{1 << 30, 0x1p-20, Fixed},
		{-3<<29 + 256, 0x1p-20, Wide},
		{1<<30 - 257, 0x7p-34, Fixed},
		{1<<30 - 256, 0x7p-34, Wide},
		{3<<27 - 257, 2, Shifted},
		{3<<27 - 256, 2, Wide},
	} {
		bias := &ops.Tensor[int32]{Shape: ops.Shape{1}, Data: []int32{c.bias}}
		p := New(scalar(ops.Conv2D{OutputScale: 1, Rounding: ops.RoundSingle, Bias: bias}, 1, c.multiplier))
		if p.Form != c.want {
			t.Errorf("bias %d and multiplier %v take form %d, want %d", c.bias, c.multiplier, p.Form, c.want)
		}
	}
}
