package convert_test

import (
	"math"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel/convert"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
)

// nearTies has whole and half steps of a scale, the floats beside some, and values beyond every code.
func nearTies(scale float32, shape ...int) ops.AnyTensor {
	x := &ops.Tensor[float32]{Shape: shape, Data: make([]float32, ops.Shape(shape).Len())}
	for i := range x.Data {
		x.Data[i] = float32(i*37%600-300) / 2 * scale
		if i%5 > 2 {
			x.Data[i] = math.Nextafter32(x.Data[i], float32(i%2*2-1)*1e9)
		}
	}
	inf := float32(math.Inf(1))
	copy(x.Data, []float32{inf, -inf, 3e9, -3e9, 1e5, -1e5, math.Nextafter32(scale/2, 0), float32(math.NaN())})
	return x
}

func TestEveryKernel(t *testing.T) {
	var ran []string
	perRow := ops.Quantization{Scale: []float32{0.25, 0.013}, ZeroPoint: []int32{100, 3}}
	for _, dtype := range []ops.DType{ops.Int8, ops.Uint8} {
		for _, rounding := range []ops.Rounding{ops.RoundDouble, ops.RoundFloat} {
			op := &ops.Quantize{To: dtype, Quantization: perRow, Rounding: rounding}
			ran = append(ran, kerneltest.Check(t, op, nearTies(0.25, 2, 131))...)
			ran = append(ran, kerneltest.Check(t, op, kerneltest.Codes(t, "x", ops.Int16, 0.1, 5, 2, 9))...)
		}
		codes := kerneltest.Random(t, "x", dtype, 2, 131).Reshape(ops.Shape{2, 131}, perRow)
		ran = append(ran, kerneltest.Check(t, &ops.Dequantize{}, codes)...)
		ran = append(ran, kerneltest.Check(t, &ops.Cast{To: ops.Float32}, codes)...)
	}
	every := &ops.Tensor[uint8]{Shape: ops.Shape{256 + 7}, Quantization: ops.Quantization{Scale: []float32{0.9}}}
	every.Data = append(convert.AllCodes()[:], 200, 1, 128, 77, 255, 0, 64)
	op := &ops.Quantize{To: ops.Int8, Quantization: ops.Quantization{Scale: []float32{1}, ZeroPoint: []int32{-120}}}
	kerneltest.RequireReached(t, "convert/", append(ran, kerneltest.Check(t, op, every)...))
}

// A task ends within a run of one scale, and leaves too little of it for the assembly.
func TestTasksCutRuns(t *testing.T) {
	q := ops.Quantization{Scale: []float32{0.25, 0.5, 0.1}, ZeroPoint: []int32{1, -2, 3}}
	shape := ops.Shape{111, 3, 100}
	kerneltest.Check(t, &ops.Quantize{To: ops.Int8, Quantization: q, Axis: 1}, nearTies(0.25, shape...))
	kerneltest.Check(t, &ops.Dequantize{Axis: -2}, kerneltest.Random(t, "x", ops.Int8, shape...).Reshape(shape, q))
}

func TestEveryCast(t *testing.T) {
	values := []float64{
		0, -0.5, 1, 2.75, -100, 127.9, 255, 300, 2049, 2051, 65519, 65520, -7e4, 1<<31 - 1, 1<<40 + 1,
		0x1p-25, 0x1.8p-24, 0x1.ffcp-15, math.Inf(1), math.NaN(),
	}
	for from := ops.Float32; from <= ops.Bool; from++ {
		x := kerneltest.Random(t, "x", from, len(values))
		for i, value := range values {
			if from.Holds(value) {
				x.SetFloat(i, value)
			}
		}
		for to := ops.Float32; to <= ops.Bool; to++ {
			kerneltest.Check(t, &ops.Cast{To: to}, x)
			kerneltest.Check(t, &ops.Cast{To: to, Half: to.IsFloat()}, x)
		}
	}
}
