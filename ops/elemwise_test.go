package ops_test

import (
	"math"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func TestFunctionsAndConversionsNameTheValueAndTheRule(t *testing.T) {
	one := ops.Quantization{Scale: []float32{1}}
	x, plain := ops.Spec{Shape: ops.Shape{2, 3}}, ops.Spec{DType: ops.Int8, Shape: ops.Shape{2, 3}}
	codes := ops.Spec{DType: ops.Int8, Shape: x.Shape, Quantization: one}
	double, single := ops.Requantization{OutputScale: 1}, ops.Requantization{OutputScale: 1, Rounding: ops.RoundSingle}
	for _, c := range []struct {
		op     ops.Operator
		inputs []ops.Spec
		want   string
	}{
		{&ops.Elemwise{Mode: ops.ReLU, Alpha: 2}, []ops.Spec{x}, "alpha 2 is only for the modes [leaky_relu"},
		{&ops.Elemwise{Mode: ops.ELU, Beta: float32(math.NaN())}, []ops.Spec{x}, "beta NaN must be finite"},
		{&ops.Elemwise{Mode: ops.CELU}, []ops.Spec{x}, "alpha must not be 0"},
		{&ops.Elemwise{Mode: ops.GELU}, []ops.Spec{plain}, "gelu does not take int8"},
		{&ops.Elemwise{Mode: ops.Less, Activation: ops.ActivationReLU}, []ops.Spec{x, x}, "the output is bool"},
		{&ops.Elemwise{Mode: ops.Less, Requantization: double}, []ops.Spec{codes, codes}, "dequantize them first"},
		{&ops.Elemwise{Mode: ops.Div, Requantization: double}, []ops.Spec{codes, codes}, "not defined for div of 2"},
		{&ops.Elemwise{Requantization: single}, []ops.Spec{codes, codes}, "rounding single is not defined"},
		{&ops.Elemwise{Requantization: double}, []ops.Spec{codes, plain}, "b has no scale"},
		{&ops.Elemwise{Requantization: double}, []ops.Spec{x}, "only for 8-bit inputs"},
		{&ops.Elemwise{}, []ops.Spec{codes}, "without an output_scale"},
		{&ops.Softmax{Beta: -1}, []ops.Spec{x}, "beta -1 must be positive"},
		{&ops.Softmax{Requantization: double}, []ops.Spec{codes}, "output_scale 1 must be 0.00390625"},
		{&ops.Quantize{To: ops.Int8}, []ops.Spec{x}, "has no scale"},
		{&ops.Quantize{Quantization: one}, []ops.Spec{x}, "codes are int8, uint8, int16 or int32"},
		{&ops.Quantize{To: 99, Quantization: one}, []ops.Spec{x}, "codes are int8"},
		{&ops.Quantize{To: ops.Int8, Quantization: ops.Quantization{Scale: []float32{0}}}, []ops.Spec{x}, "must be positive"},
		{&ops.Quantize{To: ops.Int8, Quantization: ops.Quantization{Scale: []float32{1, 1, 1}}}, []ops.Spec{x},
			"has 3 scales"},
		{&ops.Dequantize{}, []ops.Spec{plain}, "input has no scale"},
		{&ops.Cast{To: ops.Int32, Half: true}, []ops.Spec{x}, "half is only for a float type"},
		{&ops.Cast{To: 99}, []ops.Spec{x}, "to 99 is not one of"},
		{(*ops.Quantize)(nil), []ops.Spec{x}, "op is nil"},
		{(*ops.Dequantize)(nil), []ops.Spec{x}, "op is nil"},
		{(*ops.Cast)(nil), []ops.Spec{x}, "op is nil"},
	} {
		if _, err := c.op.Output(c.inputs...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.op, err, c.want)
		}
	}
}
