package fast_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

func TestPoolsByHand(t *testing.T) {
	window, stride, padding := ops.HW{1, 3}, ops.HW{1, 2}, ops.Padding{Left: 1, Right: 1}
	for _, c := range []struct {
		op      ops.Operator
		x, want []float64
	}{
		{
			&ops.AvgPool2D{Window: window, Stride: stride, Padding: padding, CeilMode: true}, []float64{1, 2, 3, 4},
			[]float64{1.5, 3, 4},
		},
		{
			&ops.AvgPool2D{Window: window, Stride: stride, Padding: padding, CeilMode: true, CountIncludePad: true},
			[]float64{1, 2, 3, 4}, []float64{1, 3, 2},
		},
		{
			&ops.MaxPool2D{Window: window, Stride: stride, Padding: padding, CeilMode: true},
			[]float64{-1, -2, math.NaN(), -4}, []float64{-1, math.NaN(), -4},
		},
	} {
		x := &ops.Tensor[float64]{Shape: ops.Shape{1, 1, 1, 4}, Data: c.x}
		slow, refErr := ref.Run(c.op, x)
		quick, err := fast.Run(c.op, fast.Options{}, x)
		if refErr != nil || err != nil {
			t.Fatal(refErr, err)
		}
		for _, got := range []ops.AnyTensor{slow, quick} {
			for i, want := range c.want {
				if y := got.Float(i); y != want && (!math.IsNaN(y) || !math.IsNaN(want)) {
					t.Errorf("%+v: got %v, want %v", c.op, got, c.want)
				}
			}
		}
	}
}

func TestPoolsIgnoreThreadsAndAllocateNothing(t *testing.T) {
	x, _ := fill.New(ops.Spec{Shape: ops.Shape{2, 40, 41, 42}}, func(t ops.AnyTensor, offset int, _ []int) {
		t.SetFloat(offset, math.Sin(float64(offset)))
	})
	window, stride, padding := ops.HW{3, 3}, ops.HW{2, 2}, ops.Padding{Auto: ops.SameUpper}
	for _, layout := range []ops.Layout{ops.NCHW, ops.NHWC} {
		for _, op := range []ops.Operator{
			&ops.MaxPool2D{Window: window, Stride: stride, Padding: padding, Layout: layout},
			&ops.AvgPool2D{Window: window, Stride: stride, Padding: padding, Layout: layout},
		} {
			want, _ := fast.Run(op, fast.Options{Threads: 1}, x)
			plan, err := fast.NewPlan(op, fast.Options{Threads: 3}, x.Spec())
			if err != nil {
				t.Fatal(err)
			}
			got, _ := ops.New(plan.Output())
			allocations := testing.AllocsPerRun(5, func() { err = plan.Run(got, x) })
			if same := reflect.DeepEqual(got, want); err != nil || allocations != 0 || !same {
				t.Errorf("%+v: error %v, %v allocations, same as on one thread: %v", op, err, allocations, same)
			}
		}
	}
}
