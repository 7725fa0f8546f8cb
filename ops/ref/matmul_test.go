package ref

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/ops"
)

func filled[T ops.Element](shape ops.Shape, q ops.Quantization, data ...T) ops.AnyTensor {
	return &ops.Tensor[T]{Shape: shape, Data: data, Quantization: q}
}

func TestMatMulKnownValues(t *testing.T) {
	floats := func(shape ops.Shape, data ...float32) ops.AnyTensor {
		return filled(shape, ops.Quantization{}, data...)
	}
	a, b := floats(ops.Shape{2, 3}, 1, 2, 3, 4, 5, 6), floats(ops.Shape{3, 2}, 1, 0, 0, 1, -1, 2)
	vector := floats(ops.Shape{3}, 1, 10, 100)
	scaled := func(scale float32, zero int32) ops.Quantization {
		return ops.Quantization{Scale: []float32{scale}, ZeroPoint: []int32{zero}}
	}
	weights := filled[int8](ops.Shape{3, 1}, scaled(0.5, 0), 1, 10, 100)
	for name, c := range map[string]struct {
		op     ops.MatMul
		inputs []ops.AnyTensor
		shape  ops.Shape
		want   []float64
	}{
		"matrices": {ops.MatMul{}, []ops.AnyTensor{a, b}, ops.Shape{2, 2}, []float64{-2, 8, -2, 17}},
		"transposes": {
			ops.MatMul{TransposeA: true, TransposeB: true}, []ops.AnyTensor{b, a},
			ops.Shape{2, 2}, []float64{-2, -2, 8, 17},
		},
		"row":     {ops.MatMul{}, []ops.AnyTensor{vector, b}, ops.Shape{2}, []float64{-99, 210}},
		"column":  {ops.MatMul{}, []ops.AnyTensor{a, vector}, ops.Shape{2}, []float64{321, 654}},
		"vectors": {ops.MatMul{}, []ops.AnyTensor{vector, vector}, ops.Shape{}, []float64{10101}},
		"dense": {
			ops.MatMul{Kernel: b, Bias: floats(ops.Shape{2}, 1, -3), Activation: ops.ActivationReLU6},
			[]ops.AnyTensor{a}, ops.Shape{2, 2}, []float64{0, 5, 0, 6},
		},
		"batches": {
			ops.MatMul{}, []ops.AnyTensor{floats(ops.Shape{2, 1, 1, 1}, 1, 10), floats(ops.Shape{3, 1, 1}, 1, 2, 3)},
			ops.Shape{2, 3, 1, 1}, []float64{1, 2, 3, 10, 20, 30},
		},
		// (1 + 10·2 + 100·3)·0.25·0.5/2 = 20.06
		"codes": {
			ops.MatMul{Kernel: weights, Requantization: ops.Requantization{OutputScale: 2, OutputZeroPoint: 7}},
			[]ops.AnyTensor{filled[uint8](ops.Shape{3}, scaled(0.25, 9), 10, 11, 12)}, ops.Shape{1}, []float64{27},
		},
		"wrapping": {
			ops.MatMul{}, slices.Repeat([]ops.AnyTensor{filled[int32](ops.Shape{2}, ops.Quantization{}, 1<<16, 3)}, 2),
			ops.Shape{}, []float64{9},
		},
		// The rows' scales are 2 and 1, so their codes are 127, −3, 1 and −127, 0, 2.
		"symmetric": {
			ops.MatMul{Kernel: weights, Dynamic: ops.DynamicSymmetric},
			[]ops.AnyTensor{floats(ops.Shape{2, 3}, 254, -5, 1.2, -127, 0.4, 1.5)}, ops.Shape{2, 1}, []float64{197, 36.5},
		},
		// The scale is 2, and the codes less the zero point −78 are −50, 205 and 2.
		"asymmetric": {
			ops.MatMul{Kernel: weights, Dynamic: ops.DynamicAsymmetric},
			[]ops.AnyTensor{floats(ops.Shape{3}, -100, 410, 4.9)}, ops.Shape{1}, []float64{2200},
		},
	} {
		y, err := Run(&c.op, c.inputs...)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		var got []float64
		for i := range y.Spec().Shape.Len() {
			got = append(got, y.Float(i))
		}
		if !slices.Equal(y.Spec().Shape, c.shape) || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v of shape %v, want %v of %v", name, got, y.Spec().Shape, c.want, c.shape)
		}
	}
}

// The bound must refuse the product of the floats themselves, and a neighbouring code unless x is at a tie.
func TestDynamicBoundIsNarrowerThanACode(t *testing.T) {
	ones := filled[int8](ops.Shape{2, 1}, ops.Quantization{Scale: []float32{1}}, 1, 1)
	for x, inDoubt := range map[float32]bool{3.3: false, 3.5: false, math.Nextafter32(0.5, 0): true} {
		row := filled(ops.Shape{2}, ops.Quantization{}, 127, x)
		d, err := Define(&ops.MatMul{Kernel: ones, Dynamic: ops.DynamicSymmetric}, row)
		if err != nil {
			t.Fatal(err)
		}
		if cell, _ := d.Cell(0); cell.Bound > 1e-4 != inDoubt || cell.Bound > 1.001 {
			t.Errorf("%v: the bound is %v", x, cell.Bound)
		}
	}
}

func TestMatMulSaysWhatDoesNotFit(t *testing.T) {
	of := func(dtype ops.DType, shape ...int) ops.AnyTensor {
		x, _ := ops.New(ops.Spec{DType: dtype, Shape: shape})
		return x
	}
	a, b, ints := of(ops.Float32, 2, 3), of(ops.Float32, 3, 4), of(ops.Int32, 2, 2)
	on := func(op ops.MatMul, inputs ...ops.AnyTensor) ops.Case { return ops.Case{Op: &op, Inputs: inputs} }
	var none *ops.Tensor[float32]
	for want, c := range map[string]ops.Case{
		"b is missing":                      on(ops.MatMul{}, a),
		"so is kernel":                      on(ops.MatMul{Kernel: b}, a, b),
		"matmul: kernel is":                 on(ops.MatMul{Kernel: none}, a),
		"matmul: bias is":                   on(ops.MatMul{Bias: none}, a, b),
		"it needs 2 axes":                   on(ops.MatMul{Kernel: of(ops.Float32, 3)}, a),
		"each needs an axis":                on(ops.MatMul{}, a, of(ops.Float32)),
		"rows of 3, but b has columns of 2": on(ops.MatMul{}, a, a),
		"must match or be 1":                on(ops.MatMul{}, of(ops.Int8, 2, 1, 1), of(ops.Int8, 3, 1, 1)),
		"a is float32 and b is int8":        on(ops.MatMul{}, a, of(ops.Int8, 3)),
		"each of the 4 columns":             on(ops.MatMul{Bias: of(ops.Float32, 3)}, a, b),
		"an int8 kernel with a scale":       on(ops.MatMul{Dynamic: ops.DynamicSymmetric}, a, b),
		"relu is only for floats":           on(ops.MatMul{Activation: ops.ActivationReLU}, ints, ints),
	} {
		if _, err := Define(c.Op, c.Inputs...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
