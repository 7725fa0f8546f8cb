package softmax_test

import (
	"math"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
)

func TestEveryKernel(t *testing.T) {
	var ran []string
	for _, shape := range []ops.Shape{{5, 3}, {4, 16}, {4, 37}} {
		x := kerneltest.Random(t, "x", ops.Float32, shape...)
		x.SetFloat(0, math.Inf(-1))
		x.SetFloat(1, -200)
		x.SetFloat(shape[1]+1, math.NaN())
		x.SetFloat(3*shape[1]-1, math.Inf(1))
		for axis := range shape {
			ran = append(ran, kerneltest.Check(t, &ops.Softmax{Axis: axis}, x)...)
			ran = append(ran, kerneltest.Check(t, &ops.Softmax{Axis: axis, Log: true, Beta: 7}, x)...)
		}
	}
	codes := kerneltest.Codes(t, "x", ops.Uint8, 0.2, 9, 3, 7)
	for _, op := range []*ops.Softmax{
		{Requantization: ops.Requantization{OutputScale: 1.0 / 256}},
		{Axis: 1, Log: true, Requantization: ops.Requantization{OutputScale: 1.0 / 16, OutputZeroPoint: 255}},
		{Axis: 1, Requantization: ops.Requantization{OutputScale: 0.005, Rounding: ops.RoundFloat}},
	} {
		ran = append(ran, kerneltest.Check(t, op, codes)...)
	}
	kerneltest.RequireReached(t, "softmax/", ran)
}

func TestSeveralTasks(t *testing.T) {
	x := kerneltest.Random(t, "x", ops.Float32, 2, 21, 403)
	for axis := range 3 {
		kerneltest.Check(t, &ops.Softmax{Axis: axis}, x)
	}
}

// Sums of 512 and more need a shift that TFLite's kernel does not have, and of 4,096 overflow it.
func TestLongLinesOfEqualCodes(t *testing.T) {
	for _, length := range []int{511, 513, 4095, 4097} {
		x := &ops.Tensor[uint8]{Shape: ops.Shape{length}, Data: make([]uint8, length)}
		x.Quantization.Scale = []float32{1}
		kerneltest.Check(t, &ops.Softmax{Requantization: ops.Requantization{OutputScale: 1.0 / 256}}, x)
	}
}
