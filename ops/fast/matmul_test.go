package fast_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

func TestMatMulAgreesWithRef(t *testing.T) {
	type types struct {
		a, b, bias ops.DType
		op         ops.MatMul
	}
	codes := ops.Requantization{OutputScale: 9, OutputZeroPoint: 99}
	kinds := []types{
		{ops.Float32, ops.Float32, ops.Float32, ops.MatMul{Activation: ops.ActivationReLU}},
		{ops.Float64, ops.Float64, ops.Float64, ops.MatMul{}},
		{ops.Uint8, ops.Int8, ops.Int32, ops.MatMul{Requantization: codes}},
		{ops.Int8, ops.Uint8, ops.Int32, ops.MatMul{}},
		{ops.Int32, ops.Int32, ops.Int32, ops.MatMul{}},
		{ops.Float32, ops.Int8, ops.Float32, ops.MatMul{Dynamic: ops.DynamicSymmetric, Activation: ops.ActivationReLU6}},
		{ops.Float32, ops.Int8, ops.Float32, ops.MatMul{Dynamic: ops.DynamicAsymmetric}},
	}
	operand := func(name string, dtype ops.DType, shape ops.Shape, transposed bool) ops.AnyTensor {
		if last := len(shape) - 1; transposed && last > 0 {
			shape = append(slices.Clone(shape[:last-1]), shape[last], shape[last-1])
		}
		x := kerneltest.Random(t, name, dtype, shape...)
		if dtype.Size() > 1 {
			return x
		}
		return x.Reshape(shape, ops.Quantization{Scale: []float32{0.1}, ZeroPoint: []int32{5}})
	}
	turn := 0
	for _, shapes := range [][2]ops.Shape{
		{{5}, {5}}, {{7}, {7, 3}}, {{2, 4, 9}, {9}}, {{2, 1, 7, 5}, {3, 5, 19}}, {{1, 300}, {300, 270}},
		{{2, 1, 3}, {3, 2}}, {{2, 200, 9}, {9, 66}}, {{3, 13, 259}, {3, 259, 21}},
	} {
		for _, kind := range kinds {
			op, columns := kind.op, 1
			turn++
			op.TransposeA, op.TransposeB = turn%3 == 0, turn%2 == 0
			a, b := operand("a", kind.a, shapes[0], op.TransposeA), operand("b", kind.b, shapes[1], op.TransposeB)
			if rank := len(shapes[1]); rank > 1 {
				columns = shapes[1][rank-1]
			}
			op.Bias, _ = ops.New(ops.Spec{DType: kind.bias, Shape: ops.Shape{columns}})
			for j := range columns {
				op.Bias.SetInt(j, int64(j%7-3))
			}
			kerneltest.Check(t, &op, a, b)
			if len(shapes[1]) == 2 {
				op.Kernel = b
				kerneltest.Check(t, &op, a)
			}
		}
	}
}

func TestMatMulOfOneRowOnEveryKernel(t *testing.T) {
	var ran []string
	for i, shape := range []ops.Shape{{1, 64}, {65, 7}, {3, 200}} {
		op := &ops.MatMul{Kernel: kerneltest.Random(t, "b", ops.Float32, shape...), TransposeB: i == 1}
		depth, columns := shape[i%2], shape[1-i%2]
		op.Bias, op.Activation = kerneltest.Random(t, "bias", ops.Float32, columns), ops.Activation(i)
		ran = append(ran, kerneltest.Check(t, op, kerneltest.Random(t, "a", ops.Float32, 1, depth))...)
	}
	kerneltest.RequireReached(t, "matmul/row", ran)
}

func TestMatMulReportsASumBeyondInt32(t *testing.T) {
	const depth = 40_000
	ones := &ops.Tensor[uint8]{Shape: ops.Shape{depth}, Data: slices.Repeat([]uint8{255}, depth)}
	_, err := fast.Run(&ops.MatMul{}, fast.Options{}, ones, ones)
	if err == nil || !strings.Contains(err.Error(), "overflows") {
		t.Errorf("got %v", err)
	}
}
