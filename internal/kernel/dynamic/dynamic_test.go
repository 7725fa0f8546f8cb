package dynamic_test

import (
	"math"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/dynamic"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
)

var rules = []ops.Dynamic{ops.DynamicSymmetric, ops.DynamicAsymmetric}

// layer returns a convolution with a scale for each filter, and images that each have another range.
func layer(t *testing.T, op ops.Conv, filters, taps int, input ...int) (*ops.Conv, ops.AnyTensor) {
	t.Helper()
	x, channels := kerneltest.Random(t, "x", ops.Float32, input...), input[1]
	for i := range ops.Shape(input).Len() {
		image := float64(i / ops.Shape(input[1:]).Len())
		x.SetFloat(i, (x.Float(i)+image/3)*(1+image))
	}
	if op.Layout == ops.NHWC {
		channels = input[len(input)-1]
	}
	shape := slices.Concat(ops.Shape{filters, channels / max(op.Groups, 1)}, slices.Repeat(ops.Shape{taps}, len(input)-2))
	q := ops.Quantization{Scale: make([]float32, filters)}
	for f := range q.Scale {
		q.Scale[f] = float32(1+f%5) / 300
	}
	op.Kernel, op.KernelLayout = kerneltest.Random(t, "w", ops.Int8, shape...).Reshape(shape, q), ops.OIHW
	op.Bias, op.AutoPad = kerneltest.Random(t, "bias", ops.Float32, filters), ops.SameUpper
	return &op, x
}

// Every width of panel turns its sums into floats, whole and partial, with and without padding.
func TestEveryKernel(t *testing.T) {
	var ran []string
	for i, filters := range []int{3, 16, 24, 41, 64, 100} {
		op := ops.Conv{Layout: ops.NHWC, Dynamic: rules[min(i, 3)%2], Activation: ops.Activation(i % 4)}
		conv, x := layer(t, op, filters, 1+i%2, 1+i%3, 2, 3+i%4, []int{3, 20, 7, 9, 36, 5}[i])
		ran = append(ran, kerneltest.Check(t, conv, x)...)
	}
	for _, rule := range rules {
		conv, x := layer(t, ops.Conv{Layout: ops.NHWC, Dynamic: rule, Groups: 9}, 9, 3, 2, 3, 3, 9)
		ran = append(ran, kerneltest.Check(t, conv, x)...)
	}
	kerneltest.RequireReached(t, "dynamic/", ran)
}

// The bound of ref lets a tie go either way, so this pins the routines to one another.
func TestEveryKernelRoundsTiesAwayFromZero(t *testing.T) {
	for _, isa := range kerneltest.ISAs() {
		for _, n := range []int{4, 9, 17, 40, 70, 131} {
			config := kernel.Config{ISA: isa, Threads: 1, Log: new(kernel.Log), Scratch: new(kernel.Arena)}
			g := dynamic.NewGauge(ops.DynamicAsymmetric, ops.Shape{1, n}, config)
			config.Scratch.Allocate()
			x := make([]float32, n)
			for i := range x {
				x[i] = float32(i*37%400-150) / 2
			}
			x[n/3], x[n-1] = -100, 155 // so that the scale is 1, and the zero point −28
			g.Measure(x)
			s, floats, words, bytes := &g.Steps[0], make([]float32, n), make([]int16, n), make([]uint8, n)
			g.Round(floats, x, s)
			g.Words(words, x, s)
			g.Bytes(bytes, x, s, s.Zero+128)
			for i, v := range x {
				want := math.Round(float64(v))
				if float64(floats[i]) != want || float64(words[i]) != want || float64(bytes[i]) != want+100 {
					t.Fatalf("%s: %v, of %d, became %v, %d and %d", isa.Name, v, n, floats[i], words[i], bytes[i])
				}
			}
		}
	}
}

func TestAnyLayoutRankAndSize(t *testing.T) {
	for _, rule := range rules {
		for _, c := range []struct {
			op            ops.Conv
			filters, taps int
			input         []int
		}{
			{ops.Conv{}, 4, 3, []int{2, 3, 5, 6}},
			{ops.Conv{Layout: ops.NHWC, PadMode: ops.PadReflect}, 5, 3, []int{3, 9, 4}},
			{ops.Conv{Layout: ops.NHWC}, 4, 2, []int{2, 3, 4, 3, 2}},
			{ops.Conv{Layout: ops.NHWC, Groups: 2}, 6, 2, []int{2, 3, 4, 4}},
			{ops.Conv{Layout: ops.NHWC, Stride: []int{3, 2}}, 9, 2, []int{2, 50, 44, 8}}, // several threads measure
			{ops.Conv{Layout: ops.NHWC, Groups: 8, Stride: []int{3, 2}}, 8, 2, []int{2, 50, 44, 8}},
			{ops.Conv{Layout: ops.NHWC}, 3, 1, []int{2, 1, 3, 512}}, // the stage has gaps
		} {
			c.op.Dynamic = rule
			conv, x := layer(t, c.op, c.filters, c.taps, c.input...)
			kerneltest.Check(t, conv, x)
		}
	}
}

func TestAnImageThatIsBlankOrNotFiniteLeavesTheOthersAlone(t *testing.T) {
	for _, rule := range rules {
		for _, value := range []float64{0, math.NaN(), math.Inf(-1), 1e-44, math.MaxFloat32} {
			conv, x := layer(t, ops.Conv{Layout: ops.NHWC, Dynamic: rule}, 5, 2, 2, 3, 3, 4)
			for i := range 3 * 3 * 4 {
				x.SetFloat(i, value)
			}
			kerneltest.Check(t, conv, x)
		}
	}
}
