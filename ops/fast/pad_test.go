package fast_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
)

// randomPadding returns pads and crops for a shape, within a limit on the output's elements.
func randomPadding(r *rand.Rand, shape ops.Shape, mode ops.PadMode, limit int) [][2]int {
	padding, total := make([][2]int, len(shape)), shape.Len()
	for _, axis := range r.Perm(len(shape)) {
		n := shape[axis]
		amount := func() int { return []int{0, 0, 1, 3, r.IntN(3*n + 2), -r.IntN(n + 1)}[r.IntN(6)] }
		pad := [2]int{amount(), amount()}
		kept, out := n+min(pad[0], 0)+min(pad[1], 0), n+pad[0]+pad[1]
		if (kept > 0 || kept == 0 && mode == ops.PadConstant) && out > 0 && total/n*out <= limit {
			padding[axis], total = pad, total/n*out
		}
	}
	return padding
}

func TestPadRandomShapes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 800 {
		var shape ops.Shape
		for range 1 + r.IntN(8) {
			if n := []int{1, 1, 2, 2, 3, 4, 7, 33, 300}[r.IntN(9)]; shape.Len()*n <= 1500 {
				shape = append(shape, n)
			}
		}
		op := &ops.Pad{Mode: ops.PadMode(r.IntN(5)), Value: 1}
		op.Padding = randomPadding(r, shape, op.Mode, 6000)
		kerneltest.Check(t, op, kerneltest.Random(t, "x", everyDType[r.IntN(len(everyDType))], shape...))
	}
}

// The inputs' unused lanes hold random values, which must not reach the output.
func TestPadPacked(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	var ran []string
	for range 500 {
		logical := ops.Shape{1 + r.IntN(2), 1 + r.IntN(13), 1 + r.IntN(4), []int{1, 2, 5, 70}[r.IntN(4)]}
		op := &ops.Pad{Mode: ops.PadMode(r.IntN(5)), Value: 1, Layout: ops.NC4HW4, Channels: logical[1]}
		op.Padding = randomPadding(r, logical, op.Mode, 6000)
		x := kerneltest.Random(t, "x", everyDType[r.IntN(len(everyDType))], logical[0], (logical[1]+3)/4, logical[2],
			logical[3], 4)
		ran = append(ran, kerneltest.Check(t, op, x)...)
	}
	kerneltest.RequireReached(t, "pad/", ran)
}

func TestPadEveryMoveSize(t *testing.T) {
	for n := 1; n <= 300; n++ {
		kerneltest.Check(t, &ops.Pad{Padding: [][2]int{{}, {n % 7, n}}, Value: 9}, kerneltest.Random(t, "x", ops.Uint8, 3, n))
	}
}

func TestPadBlockAndTaskEdges(t *testing.T) {
	const strip, task = 8 << 10 / 8, 64 << 10 / 8 // in float64 elements
	for mode := range ops.PadWrap + 1 {
		for d := -1; d <= 1; d++ {
			for _, c := range []struct {
				shape   []int
				padding [][2]int
			}{
				{[]int{2, strip - 3 + d}, [][2]int{{1, 1}, {1, 2}}},
				{[]int{2, 300}, [][2]int{{}, {255 + d, 0}}},
				{[]int{2*task - 5 + d}, [][2]int{{2, 3}}},
				{[]int{3}, [][2]int{{task + d, task}}},
				{[]int{2, task + d}, [][2]int{{1, 1}, {}}},
				{[]int{5, 60, 61 + d}, [][2]int{{0, 1}, {2, -1}, {3, 3}}},
			} {
				op := &ops.Pad{Padding: c.padding, Mode: mode, Value: math.Inf(-1)}
				kerneltest.Check(t, op, kerneltest.Random(t, "x", ops.Float64, c.shape...))
			}
		}
		op := &ops.Pad{
			Padding: [][2]int{{0, 1}, {1, 2}, {1, 1}, {2, 2}}, Mode: mode, Value: math.NaN(), Layout: ops.NC4HW4, Channels: 6,
		}
		kerneltest.Check(t, op, kerneltest.Random(t, "x", ops.Float64, 1, 2, 30, 31, 4))
	}
}

func TestPadAllocatesNothing(t *testing.T) {
	x := kerneltest.Random(t, "x", ops.Float32, 1, 2, 70, 70, 4)
	requireLeanRun(t, &ops.Pad{}, x)
	requireLeanRun(t, &ops.Pad{Padding: [][2]int{{}, {1, 1}, {2, 2}, {3, 3}}, Layout: ops.NC4HW4, Channels: 7}, x)
	requireLeanRun(t, &ops.Pad{Padding: [][2]int{{300_000, 0}}, Mode: ops.PadReflect},
		kerneltest.Random(t, "x", ops.Uint8, 3))
}

func BenchmarkPad(b *testing.B) {
	planes := func(n int) [][2]int { return [][2]int{{}, {}, {n, n}, {n, n}} }
	pixels := [][2]int{{}, {3, 3}, {3, 3}, {}}
	for _, c := range []struct {
		name  string
		op    ops.Pad
		shape []int
	}{
		{"constant-c64-112", ops.Pad{Padding: planes(1)}, []int{1, 64, 112, 112}},
		{"reflect-c64-128", ops.Pad{Padding: planes(3), Mode: ops.PadReflect}, []int{1, 64, 128, 128}},
		{"constant-c2048-7", ops.Pad{Padding: planes(1)}, []int{4, 2048, 7, 7}},
		{"edge-c512-28", ops.Pad{Padding: planes(2), Mode: ops.PadEdge}, []int{2, 512, 28, 28}},
		{"nhwc-c64-112", ops.Pad{Padding: pixels}, []int{1, 112, 112, 64}},
		{"nhwc-reflect-c3-512", ops.Pad{Padding: pixels, Mode: ops.PadReflect}, []int{1, 512, 512, 3}},
		{"nhwc-c3-to-c4", ops.Pad{Padding: [][2]int{{}, {}, {}, {0, 1}}}, []int{1, 448, 448, 3}},
		{
			"packed-channels", ops.Pad{Padding: [][2]int{{}, {1, 1}, {1, 1}, {1, 1}}, Layout: ops.NC4HW4, Channels: 62},
			[]int{1, 16, 112, 112, 4},
		},
	} {
		benchmarkOnThreads(b, c.name, &c.op, kerneltest.Random(b, "x", ops.Float32, c.shape...))
	}
}
