package rows_test

import (
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

func BenchmarkLayers(b *testing.B) {
	floats := func(shape ...int) ops.AnyTensor { return kerneltest.Random(b, "x", ops.Float32, shape...) }
	bytes := func(dtype ops.DType, shape ...int) ops.AnyTensor {
		x, _ := codes(b, dtype, shape...)
		return x
	}
	_, kept := codes(b, ops.Int8)
	inFloats := kept
	inFloats.Rounding = ops.RoundFloat
	plane, channels := []int{1, 2}, []int{3}
	bilinear := func(size int, r ops.Requantization, axes ...int) ops.Operator {
		return &ops.Resize{Axes: axes, Size: []int{size, size}, Interpolation: ops.InterpolationLinear, Requantization: r}
	}
	for _, c := range []struct {
		name string
		op   ops.Operator
		x    ops.AnyTensor
	}{
		{"layer", &ops.Normalize{Kind: ops.NormLayer, Axis: -1}, floats(3136, 96)},
		{"layer", &ops.Normalize{Kind: ops.NormLayer, Axis: -1}, floats(49, 768)},
		{"instance", &ops.Normalize{Kind: ops.NormInstance, Layout: ops.NHWC}, floats(1, 56, 56, 128)},
		{"group", &ops.Normalize{Kind: ops.NormGroup, Groups: 32, Layout: ops.NHWC}, floats(1, 14, 14, 1024)},
		{"batch", &ops.Normalize{Layout: ops.NHWC, Mean: floats(64), Variance: floats(64), Epsilon: 9},
			floats(1, 56, 56, 64)},
		{"response", &ops.Normalize{
			Kind: ops.NormLocalResponse, Layout: ops.NHWC, Size: 5, Alpha: 1e-4, Beta: 0.75, Epsilon: 1,
		}, floats(1, 55, 55, 96)},
		{"mean", &ops.Reduce{Mode: ops.ReduceMean, Axes: plane}, floats(1, 112, 112, 32)},
		{"mean", &ops.Reduce{Mode: ops.ReduceMean, Axes: plane}, floats(1, 7, 7, 1280)},
		{"max", &ops.Reduce{Mode: ops.ReduceMax, Axes: plane}, floats(1, 112, 112, 32)},
		{"mean", &ops.Reduce{Mode: ops.ReduceMean, Axes: plane, Requantization: kept}, bytes(ops.Int8, 1, 112, 112, 32)},
		{"mean", &ops.Reduce{Mode: ops.ReduceMean, Axes: plane, Requantization: kept}, bytes(ops.Int8, 1, 7, 7, 1280)},
		{"mean-float", &ops.Reduce{Mode: ops.ReduceMean, Axes: plane, Requantization: inFloats},
			bytes(ops.Int8, 1, 7, 7, 1280)},
		{"channel-mean", &ops.Reduce{Mode: ops.ReduceMean, Axes: channels}, floats(1, 56, 56, 64)},
		{"channel-max", &ops.Reduce{Mode: ops.ReduceMax, Axes: channels}, floats(1, 56, 56, 64)},
		{"argmax", &ops.Reduce{Mode: ops.ReduceArgMax, Axes: channels}, floats(1, 257, 257, 21)},
		{"argmax", &ops.Reduce{Mode: ops.ReduceArgMax, Axes: channels}, bytes(ops.Int8, 1, 257, 257, 21)},
		{"linear", bilinear(256, ops.Requantization{}, 1, 2), floats(1, 32, 32, 21)},
		{"linear", bilinear(256, ops.Requantization{}, 2, 3), floats(1, 21, 32, 32)},
		{"linear", bilinear(56, ops.Requantization{}, 1, 2), floats(1, 28, 28, 128)},
		{"linear", bilinear(257, kept, 1, 2), bytes(ops.Int8, 1, 33, 33, 21)},
		{"linear", bilinear(257, kept, 1, 2), bytes(ops.Uint8, 1, 33, 33, 21)},
		{"linear-float", bilinear(257, inFloats, 1, 2), bytes(ops.Uint8, 1, 33, 33, 21)},
		{"nearest", &ops.Resize{Axes: plane, Size: []int{56, 56}}, floats(1, 28, 28, 128)},
	} {
		b.Run(c.name+" "+c.x.Spec().String(), func(b *testing.B) {
			plan, err := fast.NewPlan(c.op, fast.Options{Threads: 1}, c.x.Spec())
			if err != nil {
				b.Fatal(err)
			}
			y, _ := ops.New(plan.Output())
			_ = plan.Run(y, c.x) // so that no page is first touched while timing
			for b.Loop() {
				if err := plan.Run(y, c.x); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
