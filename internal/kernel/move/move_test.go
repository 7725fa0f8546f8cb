package move_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/internal/kernel/move"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// layer is a move of inputs of some shapes. A gather's second is that of its indices.
type layer struct {
	op     ops.Operator
	shapes []ops.Shape
}

func on(op ops.Operator, shapes ...ops.Shape) layer { return layer{op, shapes} }

func order(axes ...int) ops.Operator { return &ops.Transpose{Order: axes} }

func (l layer) inputs(tb testing.TB, dtype ops.DType) (inputs []ops.AnyTensor) {
	for i, shape := range l.shapes {
		inputs = append(inputs, kerneltest.Random(tb, fmt.Sprint(i), dtype, shape...))
	}
	if g, ok := l.op.(*ops.Gather); ok {
		indices, length := make([]int32, l.shapes[1].Len()), l.shapes[0][g.Axis]
		for i := range indices {
			indices[i] = int32(i*7%(2*length) - length)
		}
		inputs[1] = &ops.Tensor[int32]{Shape: l.shapes[1], Data: indices}
	}
	return inputs
}

func TestEveryKernel(t *testing.T) {
	var ran []string
	for _, l := range []layer{
		on(&ops.Reshape{Shape: ops.Shape{-1}}, ops.Shape{3, 5}),
		on(order(), ops.Shape{9, 17}), on(order(), ops.Shape{2, 37}), on(order(), ops.Shape{3, 37}),
		on(order(), ops.Shape{37, 3}), on(order(), ops.Shape{4, 37}), on(order(0, 2, 1), ops.Shape{3, 2, 29}),
		on(&ops.Slice{Start: []int{1, 36}, Step: []int{-1, -1}}, ops.Shape{2, 37}),
		on(&ops.Tile{Repeats: []int{1, 3}}, ops.Shape{37, 1}),
		on(&ops.Concat{Axis: 1}, ops.Shape{3, 1}, ops.Shape{3, 37}),
		on(&ops.Gather{Axis: 1}, ops.Shape{2, 5}, ops.Shape{4}),
	} {
		for _, dtype := range []ops.DType{ops.Float32, ops.Uint8} {
			ran = append(ran, kerneltest.Check(t, l.op, l.inputs(t, dtype)...)...)
		}
	}
	kerneltest.RequireReached(t, "move/", ran)
}

func TestTasksMeet(t *testing.T) {
	if testing.Short() {
		t.Skip("large cases")
	}
	for _, l := range []layer{
		on(&ops.Reshape{Shape: ops.Shape{-1}}, ops.Shape{3, 12001}),
		on(order(), ops.Shape{197, 203}), on(order(), ops.Shape{3, 12001}), on(order(), ops.Shape{12001, 3}),
		on(order(0, 2, 1), ops.Shape{301, 2, 58}), on(order(0, 3, 1, 4, 2), ops.Shape{2, 2, 2, 15, 301}),
		on(order(1, 0, 2), ops.Shape{3, 5, 2500}), on(order(2, 1, 0, 3), ops.Shape{9, 3, 270, 5}),
		on(&ops.Slice{Start: []int{2, 24001}, Step: []int{-1, -2}}, ops.Shape{3, 24002}),
		on(&ops.Tile{Repeats: []int{3, 1, 2}}, ops.Shape{2, 3001, 1}),
		on(&ops.Concat{Axis: 1}, ops.Shape{1001, 1}, ops.Shape{1001, 30}, ops.Shape{1001, 4}),
		on(&ops.Concat{}, ops.Shape{7}, ops.Shape{35000}),
		on(&ops.Gather{Axis: 1}, ops.Shape{2, 5, 3}, ops.Shape{6001}), on(&ops.Gather{}, ops.Shape{2, 35001}, nil),
	} {
		kerneltest.Check(t, l.op, l.inputs(t, ops.Float32)...)
	}
	kerneltest.Check(t, order(), kerneltest.Random(t, "x", ops.Int8, 520, 531))
}

func TestConcatTakesAnyNumberOfInputs(t *testing.T) {
	var inputs []ops.AnyTensor
	var want [2][]int16
	for i := range 20 {
		x := kerneltest.Random(t, fmt.Sprint(i), ops.Int16, 2, 1+i)
		data := kernel.Data[int16](x)
		inputs, want = append(inputs, x), [2][]int16{append(want[0], data[:1+i]...), append(want[1], data[1+i:]...)}
	}
	y, _ := ops.New(ops.Spec{DType: ops.Int16, Shape: ops.Shape{2, len(want[0])}})
	for _, isa := range kerneltest.ISAs() {
		clear(rawmem.Bytes(y))
		config := kernel.Config{ISA: isa, Threads: 1, Log: new(kernel.Log), Scratch: new(kernel.Arena)}
		err := move.Concat(&ops.Concat{Axis: -1}, ops.Specs(inputs...), y.Spec(), config).Run(y, inputs)
		if got := kernel.Data[int16](y); err != nil || !slices.Equal(got, slices.Concat(want[:]...)) {
			t.Errorf("%s gives %v, %v", isa.Name, got, err)
		}
	}
}

func TestGatherRefusesAnIndexAsRefDoes(t *testing.T) {
	x := kerneltest.Random(t, "x", ops.Float32, 3, 2)
	for _, index := range []int64{3, -4, 1 << 32, math.MinInt64} {
		indices := &ops.Tensor[int64]{Shape: ops.Shape{2}, Data: []int64{0, index}}
		_, want := ref.Run(&ops.Gather{}, x, indices)
		_, err := fast.Run(&ops.Gather{}, fast.Options{}, x, indices)
		if !errors.As(err, new(*ops.ParamError)) || err.Error() != fmt.Sprint(want) {
			t.Errorf("index %d: got %v, want %v", index, err, want)
		}
	}
}

// BenchmarkLayers reports bytes of output. The reshape is a plain copy, and shows what the memory can do.
func BenchmarkLayers(b *testing.B) {
	for _, l := range []struct {
		name string
		layer
	}{
		{"reshape", on(&ops.Reshape{Shape: ops.Shape{-1}}, ops.Shape{3, 224, 224})},
		{"to-pixels-3", on(order(1, 2, 0), ops.Shape{3, 224, 224})},
		{"to-planes-3", on(order(2, 0, 1), ops.Shape{224, 224, 3})},
		{"to-pixels-64", on(order(1, 2, 0), ops.Shape{64, 56, 56})},
		{"to-planes-64", on(order(2, 0, 1), ops.Shape{56, 56, 64})},
		{"to-planes-255", on(order(2, 0, 1), ops.Shape{40, 40, 255})},
		{"matrix-1024", on(order(), ops.Shape{1024, 1024})},
		{"channel-shuffle", on(order(0, 2, 1), ops.Shape{784, 2, 58})},
		{"depth-to-planes", on(order(0, 3, 1, 4, 2), ops.Shape{3, 2, 2, 128, 128})},
		{"depth-to-pixels", on(order(0, 2, 1, 3, 4), ops.Shape{128, 128, 2, 2, 3})},
		{"every-second", on(&ops.Slice{Step: []int{1, 2}}, ops.Shape{1936, 48})},
		{"half-the-channels", on(&ops.Slice{Start: []int{0, 58}}, ops.Shape{784, 116})},
		{"concat-58-58", on(&ops.Concat{Axis: 1}, ops.Shape{784, 58}, ops.Shape{784, 58})},
		{"concat-1-4-12", on(&ops.Concat{Axis: 1}, ops.Shape{6400, 1}, ops.Shape{6400, 4}, ops.Shape{6400, 12})},
		{"tile", on(&ops.Tile{Repeats: []int{1, 2, 1, 2}}, ops.Shape{160, 1, 160, 1})},
		{"gather-channels", on(&ops.Gather{Axis: 1}, ops.Shape{784, 116}, ops.Shape{58})},
	} {
		for _, dtype := range []ops.DType{ops.Float32, ops.Int8} {
			b.Run(l.name+"/"+dtype.String(), func(b *testing.B) {
				inputs := l.inputs(b, dtype)
				plan, err := fast.NewPlan(l.op, fast.Options{Threads: 1}, ops.Specs(inputs...)...)
				if err != nil {
					b.Fatal(err)
				}
				output, _ := ops.New(plan.Output())
				b.SetBytes(int64(len(rawmem.Bytes(output))))
				for b.Loop() {
					_ = plan.Run(output, inputs...)
				}
			})
		}
	}
}
