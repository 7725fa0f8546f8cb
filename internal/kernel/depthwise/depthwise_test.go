package depthwise_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

var layouts = []ops.Layout{ops.NCHW, ops.NHWC}

// slides are the windows and strides for which routines are unrolled.
var slides = []ops.HW{{3, 1}, {3, 2}, {5, 1}, {5, 2}, {7, 1}, {7, 2}}

// layer is a depthwise convolution whose tensors are yet to be made.
type layer struct {
	op                          ops.DepthwiseConv2D
	dtype                       ops.DType
	batch, channels, multiplier int
	size, window                ops.HW
	narrowWeights               bool // less their zero points, 8-bit weights fit int8
}

// build returns the operator and its input. Codes get zero points, and scales
// that spread the sums over the output's range.
func (l layer) build(tb testing.TB) (*ops.DepthwiseConv2D, ops.AnyTensor) {
	op, batch, multiplier := l.op, max(l.batch, 1), max(l.multiplier, 1)
	filters := l.channels * multiplier
	shape := ops.Shape{batch, l.channels, l.size[0], l.size[1]}
	if op.Layout == ops.NHWC {
		shape = ops.Shape{batch, l.size[0], l.size[1], l.channels}
	}
	kernelShape := map[ops.KernelLayout]ops.Shape{
		ops.OIHW: {filters, 1, l.window[0], l.window[1]},
		ops.HWIO: {l.window[0], l.window[1], l.channels, multiplier},
		ops.IHWO: {1, l.window[0], l.window[1], filters},
	}[op.KernelLayout.Under(op.Layout)]
	input := kerneltest.Random(tb, "input", l.dtype, shape...)
	if l.dtype == ops.Float32 {
		op.Kernel = kerneltest.Random(tb, "kernel", l.dtype, kernelShape...)
		op.Bias = kerneltest.Random(tb, "bias", l.dtype, filters)
		return &op, input
	}
	kernelType := []ops.DType{ops.Int8, ops.Uint8}[l.size[0]%2]
	middle := func(dtype ops.DType) int32 {
		lo, _ := dtype.Range()
		return int32(lo) + 128
	}
	var q ops.Quantization
	bias := &ops.Tensor[int32]{Shape: ops.Shape{filters}}
	for f := range filters {
		q.Scale = append(q.Scale, float32(f%5+1)/512)
		q.ZeroPoint = append(q.ZeroPoint, middle(kernelType))
		if !l.narrowWeights {
			q.ZeroPoint[f] += int32(f%7 - 3)
		}
		bias.Data = append(bias.Data, int32(f*997%4001-2000))
	}
	op.Kernel, op.Bias = kerneltest.Random(tb, "kernel", kernelType, kernelShape...).Reshape(kernelShape, q), bias
	if op.OutputScale != 0 {
		op.OutputZeroPoint = middle(l.dtype) + 3
	}
	return &op, input.Reshape(shape, ops.Quantization{Scale: []float32{1.0 / 32}, ZeroPoint: []int32{middle(l.dtype) - 5}})
}

func (l layer) check(t *testing.T) []string {
	t.Helper()
	op, input := l.build(t)
	return kerneltest.Check(t, op, input)
}

// eachForm calls f with a same-padded 3×3 layer of each layout and kind of output.
func eachForm(f func(l layer)) {
	for _, layout := range layouts {
		for _, l := range []layer{
			{dtype: ops.Float32}, {dtype: ops.Int8}, {dtype: ops.Uint8, op: ops.DepthwiseConv2D{OutputScale: 0.05}},
		} {
			l.op.Layout, l.op.Padding.Auto, l.window = layout, ops.SameUpper, ops.HW{3, 3}
			f(l)
		}
	}
}

func TestEveryWidthAndChannelTail(t *testing.T) {
	eachForm(func(l layer) {
		for n := 1; n <= 25; n++ {
			l.size, l.channels = ops.HW{3, n}, 9
			l.check(t)
			l.size, l.channels = ops.HW{2, 9}, n
			l.check(t)
		}
	})
}

func TestEverySlideAtBothStripWidths(t *testing.T) {
	eachForm(func(l layer) {
		for taps := 1; taps <= 10; taps++ {
			for stride := 1; stride <= 3; stride++ {
				for _, width := range []int{13, 15} {
					l.channels, l.size, l.window = 8, ops.HW{2, width * stride}, ops.HW{2, taps}
					l.op.Stride = ops.HW{1, stride}
					l.check(t)
				}
			}
		}
	})
}

func TestSeveralTilesOnEachAxis(t *testing.T) {
	eachForm(func(l layer) {
		for i, size := range [][3]int{{9, 4, 300}, {403, 3, 15}, {8, 130, 7}, {3, 70, 90}, {139, 5, 7}} {
			l.channels, l.size = size[0], ops.HW{size[1], size[2]}
			l.op.PadMode = []ops.PadMode{ops.PadConstant, ops.PadWrap}[i/3%2]
			l.check(t)
		}
	})
}

func TestPixelsThatAliasInTheCache(t *testing.T) {
	for i, s := range slides {
		for _, width := range []int{7, 9, 11, 14} {
			l := layer{dtype: ops.Float32, channels: 512, size: ops.HW{2, width * s[1]}, window: ops.HW{2, s[0]}}
			l.op = ops.DepthwiseConv2D{
				Layout: ops.NHWC, Stride: ops.HW{1, s[1]}, Padding: ops.Padding{Auto: ops.SameUpper},
				Activation: ops.Activation((i + width) % 3),
			}
			l.check(t)
		}
	}
}

// dice returns a random source, and a function that picks one of its arguments with it.
func dice(seed uint64) (r *rand.Rand, pick func(...int) int) {
	r = rand.New(rand.NewPCG(seed, seed+1))
	return r, func(values ...int) int { return values[r.IntN(len(values))] }
}

func TestRandomLayers(t *testing.T) {
	r, pick := dice(1)
	pair := func(values ...int) ops.HW { return ops.HW{pick(values...), pick(values...)} }
	for range 700 {
		l := layer{
			dtype: []ops.DType{ops.Float32, ops.Float32, ops.Int8, ops.Uint8}[r.IntN(4)],
			batch: pick(1, 1, 2), channels: pick(1, 2, 3, 7, 8, 9, 17), multiplier: pick(1, 1, 1, 2, 3),
			size: ops.HW{1 + r.IntN(7), 1 + r.IntN(20)}, window: ops.HW{pick(1, 2, 3, 4, 5), pick(1, 2, 3, 3, 5, 7)},
			op: ops.DepthwiseConv2D{
				Layout: layouts[r.IntN(2)], KernelLayout: []ops.KernelLayout{ops.OIHW, ops.HWIO, ops.IHWO}[r.IntN(3)],
				Stride: pair(1, 1, 1, 2, 2, 3, 5), Dilation: pair(1, 1, 1, 2, 3), PadMode: ops.PadMode(max(r.IntN(8)-3, 0)),
				Padding: ops.Padding{Top: r.IntN(4), Bottom: r.IntN(4), Left: pick(0, 1, 2, 11), Right: pick(0, 1, 2, 11)},
				Flip:    r.IntN(2) == 0, Activation: ops.Activation(r.IntN(3)),
			},
		}
		if l.dtype != ops.Float32 && (l.op.Activation == ops.ActivationReLU6 || r.IntN(4) > 0) {
			l.op.OutputScale, l.op.Rounding = []float32{0.05, 0.05, 1e-4, 1e-8}[r.IntN(4)], ops.Rounding(r.IntN(4))
			if l.op.Rounding <= ops.RoundDoubleUp {
				l.op.OutputScale = max(l.op.OutputScale, 1e-4) // these rules refuse to overflow
			}
		}
		op, input := l.build(t)
		if _, err := op.Output(input.Spec()); err != nil {
			op.Padding = ops.Padding{Auto: ops.SameLower}
		}
		kerneltest.Check(t, op, input)
	}
}

func TestRandomSweeps(t *testing.T) {
	r, pick := dice(5)
	for _, s := range slides {
		for i := range 60 {
			taps := ops.HW{1 + i%5, s[0]}
			l := layer{
				dtype: ops.Float32, batch: pick(1, 2), channels: pick(8, 9, 16, 23, 48), window: taps,
				size: ops.HW{5, 6*s[1] + s[0] + i%18},
			}
			l.op = ops.DepthwiseConv2D{Layout: ops.NHWC, Stride: ops.HW{pick(1, 2, 3), s[1]}, Activation: ops.Activation(i % 3)}
			l.op.Padding = ops.Padding{Top: r.IntN(taps[0]), Bottom: r.IntN(taps[0]), Left: r.IntN(s[0]), Right: r.IntN(s[0])}
			l.size[1] -= pick(0, l.op.Padding.Left+l.op.Padding.Right) % l.size[1]
			l.check(t)
		}
	}
}

func TestRandomStencils(t *testing.T) {
	r, pick := dice(7)
	for _, s := range slides {
		for i := range 120 {
			l := layer{
				dtype: ops.Float32, batch: pick(1, 2), channels: 1 + r.IntN(7), multiplier: pick(1, 1, 2),
				window: ops.HW{s[0], pick(1, 2, 3, s[0])},
			}
			l.op = ops.DepthwiseConv2D{
				Layout: layouts[i%2], Stride: ops.HW{s[1], s[1]}, Dilation: ops.HW{1, pick(1, 1, 2)},
				Activation: ops.Activation(i % 3),
			}
			l.op.Padding = ops.Padding{
				Top: r.IntN(s[0]), Bottom: r.IntN(s[0]), Left: pick(0, 1, 2, 11), Right: pick(0, 1, 2, 11),
			}
			l.size = ops.HW{
				max(1, s[0]+(3+r.IntN(14))*s[1]-l.op.Padding.Top-l.op.Padding.Bottom),
				max(1, l.window[1]*l.op.Dilation[1]+r.IntN(pick(20, 50)*s[1])-l.op.Padding.Left-l.op.Padding.Right),
			}
			l.check(t)
		}
	}
}

func TestNonFiniteInputsStayInTheirWindows(t *testing.T) {
	for _, layout := range layouts {
		for activation := range ops.ActivationReLU6 + 1 {
			for _, channels := range []int{3, 11, 19} {
				l := layer{dtype: ops.Float32, channels: channels, size: ops.HW{6, 13}, window: ops.HW{3, 3}}
				l.op = ops.DepthwiseConv2D{Layout: layout, Activation: activation, Padding: ops.Padding{Auto: ops.Full}}
				op, input := l.build(t)
				for i := 0; i < input.Spec().Shape.Len(); i += 41 {
					input.SetFloat(i, []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[i%3])
				}
				kerneltest.Check(t, op, input)
			}
		}
	}
}

// A weight of ±1 turns the 256 codes into consecutive sums around each bias,
// which meet every tie of a multiplier that is a small fraction.
func TestRoundingTiesAndExtremeMultipliers(t *testing.T) {
	small := []float32{0, 0.5, 0.25, 0.375, 0.75, 1.0 / 64, 0.3, 0.999999}
	for _, c := range []struct {
		scales []float32
		bias   int32
	}{
		{small, 0},
		{[]float32{1, 1.5, 2, 2.5, 100.25, 1000, 0.5, 0.125}, 1},
		{[]float32{0x1p-24, 0x1p-29, 0x1p-30, 0x1p-31, 0x1p-32, 0x1p-33, 0x3p-30, 1e-30}, 1 << 29},
		{[]float32{0x1p-24, 0x1p-29, 0x1p-30, 0x1p-31, 0x1p-32, 0x1p-33, 0x3p-30, 0.9}, 1<<30 - 256},
		{[]float32{0x1p-24, 0x1p-29, 0x1p-30, 0x1p-31, 0x1fp-35, 0x3p-30, 0.499999, 0.999999}, 3<<29 - 256},
		{[]float32{0x1p-24, 0x1p-29, 0x1p-30, 0x1p-31, 0x1p-32, 0x1p-33, 0x3p-30, 0.9}, math.MaxInt32 - 256},
	} {
		eachForm(func(l layer) {
			if l.dtype == ops.Float32 {
				return
			}
			l.channels, l.multiplier, l.size, l.window, l.op.OutputScale = 1, 16, ops.HW{16, 16}, ops.HW{1, 1}, 1.0/32
			op, input := l.build(t)
			for code := range 256 {
				input.SetInt(code, int64(code))
			}
			weights := &ops.Tensor[int8]{Shape: op.Kernel.Spec().Shape}
			weights.Quantization.Scale = slices.Concat(c.scales, c.scales)
			for f := range 16 {
				sign := 1 - f/8*2
				weights.Data = append(weights.Data, int8(sign))
				op.Bias.SetInt(f, int64(sign)*int64(c.bias))
			}
			op.Kernel = weights
			for op.Rounding = range ops.RoundFloat + 1 {
				kerneltest.Check(t, op, input)
			}
		})
	}
}

func TestExtremeCodes(t *testing.T) {
	eachForm(func(l layer) {
		if l.dtype == ops.Float32 {
			return
		}
		l.channels, l.size, l.window = 16, ops.HW{7, 9}, ops.HW{7, 7}
		op, input := l.build(t)
		for ends := range 4 {
			farFromZeroPoint(input, ends&1 == 0)
			farFromZeroPoint(op.Kernel, ends&2 == 0)
			kerneltest.Check(t, op, input)
		}
	})
}

// farFromZeroPoint puts all codes at one end of their range, and the zero points at the other.
func farFromZeroPoint(codes ops.AnyTensor, high bool) {
	spec := codes.Spec()
	code, zero := spec.DType.Range()
	if high {
		code, zero = zero, code
	}
	for i := range spec.Shape.Len() {
		codes.SetInt(i, code)
	}
	for i := range spec.Quantization.ZeroPoint {
		spec.Quantization.ZeroPoint[i] = int32(zero)
	}
}

func TestHugeSteps(t *testing.T) {
	eachForm(func(l layer) {
		l.channels, l.size = 9, ops.HW{5, 9}
		for _, step := range []int{40, 600, 1 << 20} {
			for _, steps := range [][2]ops.HW{
				{{step, 1}, {1, 1}}, {{1, step}, {1, 1}}, {{1, 1}, {step, 1}}, {{1, 1}, {1, step}},
			} {
				l.op.Stride, l.op.Dilation = steps[0], steps[1]
				l.check(t)
			}
		}
	})
}

func (l layer) plan(tb testing.TB, options fast.Options) (plan *fast.Plan, run func()) {
	op, input := l.build(tb)
	plan, err := fast.NewPlan(op, options, input.Spec())
	if err != nil {
		tb.Fatal(err)
	}
	output, err := ops.New(plan.Output())
	if err != nil {
		tb.Fatal(err)
	}
	return plan, func() {
		if err := plan.Run(output, input); err != nil {
			tb.Fatal(err)
		}
	}
}

func TestRunAllocatesNothingAndWorkspaceIsSmall(t *testing.T) {
	eachForm(func(l layer) {
		for _, isa := range fast.ISAs() {
			for _, size := range [][4]int{
				{17, 30, 30, 1}, {3, 2, 20000, 1}, {1, 20000, 2, 1}, {20000, 1, 1, 1}, {17, 40, 40, 36},
			} {
				l.channels, l.size, l.op.Dilation = size[0], ops.HW{size[1], size[2]}, ops.HW{size[3], size[3]}
				plan, run := l.plan(t, fast.Options{ISA: isa, Threads: 2})
				if n := testing.AllocsPerRun(2, run); n != 0 || plan.Workspace() > 2<<20 {
					t.Errorf("%+v on %s: %v allocations, and %d bytes of workspace", l, isa, n, plan.Workspace())
				}
			}
		}
	})
}

func BenchmarkDepthwise(b *testing.B) {
	for _, dtype := range []ops.DType{ops.Float32, ops.Uint8} {
		for _, s := range []struct{ window, stride, channels, side int }{
			{3, 1, 32, 112}, {3, 2, 64, 112}, {3, 2, 96, 112}, {3, 1, 384, 14}, {3, 1, 512, 14}, {3, 1, 960, 7},
			{5, 1, 240, 28}, {7, 1, 96, 56},
			{5, 2, 144, 56}, {4, 1, 64, 64}, {3, 1, 17, 75}, {3, 1, 3, 224}, {3, 1, 32, 354},
		} {
			for _, layout := range layouts {
				for threads := 1; threads <= 2; threads++ {
					name := fmt.Sprintf("%v/k%d-s%d-c%d-%d/%v/threads=%d", dtype, s.window, s.stride, s.channels, s.side,
						layout, threads)
					b.Run(name, func(b *testing.B) {
						l := layer{dtype: dtype, channels: s.channels, size: ops.HW{s.side, s.side}, window: ops.HW{s.window, s.window}}
						l.op = ops.DepthwiseConv2D{
							Layout: layout, Stride: ops.HW{s.stride, s.stride}, Padding: ops.Padding{Auto: ops.SameUpper},
						}
						if dtype != ops.Float32 {
							l.op.OutputScale = 0.05
						}
						_, run := l.plan(b, fast.Options{Threads: threads})
						for b.Loop() {
							run()
						}
					})
				}
			}
		}
	}
}
