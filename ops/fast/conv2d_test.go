package fast_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// convLayer is a convolution without its tensors. Zero sizes mean 1.
type convLayer struct {
	ops.Conv2D
	dtype, weights           ops.DType // of the kernel, if dtype is 8-bit
	batch, channels, filters int       // the last two for each group
	size, window             ops.HW
}

var (
	convLayouts = []ops.Layout{ops.NHWC, ops.NCHW}
	convSame    = ops.Padding{Auto: ops.SameUpper}
)

func (l convLayer) build(tb testing.TB) (*ops.Conv2D, ops.AnyTensor) {
	tb.Helper()
	op, groups := l.Conv2D, max(l.Groups, 1)
	n, c, f, kh, kw := max(l.batch, 1), l.channels, l.filters*groups, max(l.window[0], 1), max(l.window[1], 1)
	shape := ops.Shape{n, c * groups, l.size[0], l.size[1]}
	if op.Layout == ops.NHWC {
		shape = ops.Shape{n, l.size[0], l.size[1], c * groups}
	}
	weights, bias := l.dtype, l.dtype
	if !l.dtype.IsFloat() {
		weights, bias = l.weights, ops.Int32
	}
	kernelShape := map[ops.KernelLayout]ops.Shape{
		ops.OIHW: {f, c, kh, kw}, ops.HWIO: {kh, kw, c, f}, ops.OHWI: {f, kh, kw, c},
	}[op.KernelLayout.Under(op.Layout)]
	input := kerneltest.Random(tb, "input", l.dtype, shape...)
	op.Kernel, op.Bias = kerneltest.Random(tb, "kernel", weights, kernelShape...), kerneltest.Random(tb, "bias", bias, f)
	if l.dtype.IsFloat() {
		return &op, input
	}
	var q ops.Quantization
	for i := range f {
		q.Scale, q.ZeroPoint = append(q.Scale, 0.002*float32(1+i%3)), append(q.ZeroPoint, int32(i*37%128))
		op.Bias.SetInt(i, op.Bias.Int(i)%5000)
	}
	op.Kernel = op.Kernel.Reshape(kernelShape, q)
	return &op, input.Reshape(shape, ops.Quantization{Scale: []float32{0.02}, ZeroPoint: []int32{101}})
}

// check checks the layer in both layouts, and returns the kernels that ran.
func (l convLayer) check(t *testing.T) (kernels []string) {
	t.Helper()
	for _, l.Layout = range convLayouts {
		op, input := l.build(t)
		kernels = append(kernels, kerneltest.Check(t, op, input)...)
	}
	return kernels
}

// randomConvLayer returns a small valid layer with every parameter drawn.
func randomConvLayer(r *rand.Rand, dtypes ...ops.DType) convLayer {
	pair := func(most int) ops.HW { return ops.HW{1 + r.IntN(most), 1 + r.IntN(most)} }
	l := convLayer{
		Conv2D: ops.Conv2D{
			Layout: convLayouts[r.IntN(2)], KernelLayout: ops.KernelLayout(r.IntN(4)), Stride: pair(3), Dilation: pair(3),
			PadMode: ops.PadMode(r.IntN(5)), Groups: 1 + r.IntN(2)*r.IntN(4), Flip: r.IntN(2) == 0,
			Activation: ops.Activation(r.IntN(3)),
			Padding:    ops.Padding{Auto: ops.AutoPad(r.IntN(4))},
		},
		dtype: dtypes[r.IntN(len(dtypes))], weights: []ops.DType{ops.Int8, ops.Uint8}[r.IntN(2)],
		batch: 1 + r.IntN(3), channels: 1 + r.IntN(10), filters: 1 + r.IntN(20), size: pair(10), window: pair(3),
	}
	if l.Padding.Auto == ops.Explicit {
		if r.IntN(2) == 0 {
			l.Padding = ops.Padding{Top: r.IntN(6), Bottom: r.IntN(3), Left: r.IntN(3), Right: r.IntN(6)}
		}
		for i := range l.size {
			l.size[i] += (l.window[i] - 1) * l.Dilation[i]
		}
	}
	if !l.dtype.IsFloat() && (l.Activation == ops.ActivationReLU6 || r.IntN(2) == 0) {
		l.OutputScale, l.OutputZeroPoint, l.Rounding = 0.05, 60, ops.Rounding(r.IntN(4))
	}
	return l
}

func TestConv2DParameters(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		op, input := randomConvLayer(r, ops.Float32, ops.Float32, ops.Float64, ops.Uint8, ops.Int8).build(t)
		if r.IntN(4) == 0 {
			op.Bias = nil
		}
		kerneltest.Check(t, op, input)
	}
}

func TestConv2DTileEdges(t *testing.T) {
	for _, dtype := range []ops.DType{ops.Float32, ops.Uint8} {
		for n := 1; n <= 34; n++ {
			for _, l := range []convLayer{
				{channels: 9, filters: 24, size: ops.HW{1, n}},
				{channels: n, filters: 24, size: ops.HW{1, 10}},
				{channels: n, filters: 14, size: ops.HW{1, 7}},
				{channels: 19, filters: n, size: ops.HW{1, 7}},
				{
					channels: 1 + n%7, filters: 1 + n%9, size: ops.HW{2, n}, window: ops.HW{1, 3},
					Conv2D: ops.Conv2D{Padding: convSame},
				},
				{channels: 3, filters: n, size: ops.HW{2, 10}, window: ops.HW{2, 1}},
			} {
				l.dtype, l.weights = dtype, ops.Int8
				l.check(t)
			}
		}
	}
}

func TestConv2DGroups(t *testing.T) {
	for _, group := range [][2]int{{1, 1}, {1, 8}, {2, 2}, {2, 4}, {3, 8}, {4, 2}, {4, 4}, {8, 4}, {8, 8}, {5, 24}} {
		for _, groups := range []int{2, 3, 4, 5, 8, 9} {
			for _, padding := range []ops.Padding{{}, convSame} {
				convLayer{
					Conv2D: ops.Conv2D{Groups: groups, Padding: padding, Activation: ops.ActivationReLU},
					dtype:  ops.Float32, channels: group[0], filters: group[1], size: ops.HW{2, 11}, window: ops.HW{2, 2},
				}.check(t)
			}
		}
	}
}

func TestConv2DBlocks(t *testing.T) {
	same := ops.Conv2D{Padding: convSame, PadMode: ops.PadReflect}
	for name, l := range map[string]convLayer{
		"rows":      {Conv2D: same, channels: 2, filters: 9, size: ops.HW{29, 31}, window: ops.HW{3, 3}},
		"columns":   {Conv2D: same, channels: 2, filters: 3, size: ops.HW{9, 211}, window: ops.HW{2, 3}},
		"images":    {Conv2D: same, batch: 70, channels: 3, filters: 5, size: ops.HW{3, 3}, window: ops.HW{2, 2}},
		"in place":  {batch: 2, channels: 2, filters: 3, size: ops.HW{11, 211}, window: ops.HW{2, 2}},
		"pointwise": {batch: 2, channels: 8, filters: 17, size: ops.HW{29, 31}},
		"panels":    {Conv2D: same, channels: 128, filters: 70, size: ops.HW{3, 3}, window: ops.HW{3, 3}},
		"far taps": {
			Conv2D: ops.Conv2D{Padding: convSame, PadMode: ops.PadWrap, Dilation: ops.HW{9001, 7003}}, channels: 3,
			filters: 3, size: ops.HW{25, 20}, window: ops.HW{3, 3},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, l.dtype = range []ops.DType{ops.Float32, ops.Int8} {
				l.weights = ops.Uint8
				l.check(t)
			}
		})
	}
}

// The reference gives a NaN or an infinity exactly where a window holds one.
func TestConv2DNonFiniteInputs(t *testing.T) {
	for _, group := range [][3]int{{1, 3, 21}, {1, 7, 14}, {2, 8, 8}, {4, 4, 4}, {8, 2, 2}, {3, 3, 5}} {
		for activation := range ops.ActivationReLU6 + 1 {
			for _, layout := range convLayouts {
				op, input := convLayer{
					Conv2D: ops.Conv2D{Layout: layout, Groups: group[0], Padding: convSame, Activation: activation},
					dtype:  ops.Float32, channels: group[1], filters: group[2], size: ops.HW{6, 9}, window: ops.HW{3, 3},
				}.build(t)
				last := len(kernel.Data[float32](input)) - 1
				input.SetFloat(0, math.Inf(1))
				input.SetFloat(last/2, math.NaN())
				input.SetFloat(last, math.Inf(-1))
				kerneltest.Check(t, op, input)
			}
		}
	}
}

// nearOverflow returns a convolution whose sums are bias + 100·x.
func nearOverflow(bias int32, x uint8) (*ops.Conv2D, ops.AnyTensor) {
	one := ops.Shape{1, 1, 1, 1}
	return &ops.Conv2D{
		Kernel: &ops.Tensor[int8]{Shape: one, Data: []int8{100}},
		Bias:   &ops.Tensor[int32]{Shape: ops.Shape{1}, Data: []int32{bias}},
	}, &ops.Tensor[uint8]{Shape: one, Data: []uint8{x}}
}

func TestConv2DOverflow(t *testing.T) {
	op, input := nearOverflow(math.MaxInt32-200, 2)
	kerneltest.Check(t, op, input)

	op, input = nearOverflow(math.MaxInt32-199, 2)
	_, err := fast.Run(op, fast.Options{}, input)
	if refused, ok := errors.AsType[*ops.ParamError](err); !ok || refused.Field != "accumulator" {
		t.Errorf("got error %v, want an overflow of the accumulator", err)
	}
}

func TestConv2DOverflowNamesTheOperator(t *testing.T) {
	op, input := nearOverflow(math.MaxInt32, 2)
	for _, op := range []ops.Operator{op, (*ops.DepthwiseConv2D)(op)} {
		_, err := fast.Run(op, fast.Options{}, input)
		if refused, ok := errors.AsType[*ops.ParamError](err); !ok || refused.Op != op.Name() {
			t.Errorf("got error %v, want one of %s", err, op.Name())
		}
	}
}

// The multipliers run from 2⁻³⁴ to 16. Powers of two make ties common.
func TestConv2DRoundings(t *testing.T) {
	for rounding := range ops.RoundFloat + 1 {
		for _, exponent := range []int{-4, -1, 0, 1, 2, 5, 8, 30, 33} {
			for _, fraction := range []float64{1, 1.37} {
				for _, dtype := range []ops.DType{ops.Int8, ops.Uint8} {
					op, input := convLayer{dtype: dtype, weights: ops.Int8, channels: 2, filters: 19, size: ops.HW{5, 8}}.build(t)
					op.Rounding, op.OutputZeroPoint, op.OutputScale = rounding, 70, float32(math.Ldexp(fraction, exponent))
					// Small weights keep most outputs clear of the clamp.
					for i := range op.Kernel.Spec().Shape[0] * 2 {
						op.Kernel.SetInt(i, int64(i%3-1))
						op.Bias.SetInt(i/2, int64(i/2-9)<<min(max(exponent, 0), 27))
					}
					op.Kernel = op.Kernel.Reshape(op.Kernel.Spec().Shape, ops.Quantization{Scale: []float32{1}})
					kerneltest.Check(t, op,
						input.Reshape(input.Spec().Shape, ops.Quantization{Scale: []float32{1}, ZeroPoint: []int32{50}}))
				}
			}
		}
	}
}

// Threads change the blocks, and so whether a dilated window is gathered.
func TestConv2DDilatedSumsKeepTheirOrder(t *testing.T) {
	for dilation := 2; dilation < 40; dilation += 6 {
		convLayer{
			Conv2D: ops.Conv2D{Dilation: ops.HW{1, dilation}, Padding: convSame},
			dtype:  ops.Float32, channels: 301, filters: 6, size: ops.HW{1, 48}, window: ops.HW{1, 5},
		}.check(t)
	}
}

func TestConv2DReachesEveryKernel(t *testing.T) {
	op, input := nearOverflow(math.MaxInt32, 0)
	ran := slices.Concat(kerneltest.Check(t, op, input), checkSignedPointwise(t), checkPairs(t))
	size := ops.HW{9, 9}
	for _, l := range []convLayer{
		{dtype: ops.Float32, channels: 32, filters: 24, size: size, window: ops.HW{6, 3}},
		{dtype: ops.Float64, channels: 2, filters: 2, size: size, Conv2D: ops.Conv2D{Stride: ops.HW{2, 2}}},
		{dtype: ops.Int8, weights: ops.Int8, channels: 2, filters: 24, size: size},
		{dtype: ops.Uint8, weights: ops.Int8, channels: 2, filters: 112, size: size},
		{dtype: ops.Int8, weights: ops.Int8, channels: 9, filters: 8, size: size, Conv2D: ops.Conv2D{OutputScale: 0.1}},
		{
			dtype: ops.Int8, weights: ops.Int8, channels: 2, filters: 8, size: size,
			Conv2D: ops.Conv2D{OutputScale: 0.1, Rounding: ops.RoundFloat},
		},
		{dtype: ops.Float32, channels: 160, filters: 6, size: size},
		{dtype: ops.Float32, channels: 4, filters: 110, size: size},
		{dtype: ops.Float32, channels: 4, filters: 32, size: size},
		{dtype: ops.Float32, channels: 8, filters: 8, size: size, Conv2D: ops.Conv2D{Groups: 3}},
		{dtype: ops.Float32, channels: 2, filters: 8, size: size, Conv2D: ops.Conv2D{Groups: 3}},
		{dtype: ops.Float32, channels: 4, filters: 4, size: size, Conv2D: ops.Conv2D{Groups: 4}},
		{dtype: ops.Float32, channels: 2, filters: 2, size: size, Conv2D: ops.Conv2D{Groups: 8}},
	} {
		ran = append(ran, l.check(t)...)
	}
	ran = append(ran,
		checkMaskConv(t, convLayer{dtype: ops.Float32, channels: 2, filters: 1, size: size}, ops.Bool, 0.5)...)
	kerneltest.RequireReached(t, "conv/", ran)
	kerneltest.RequireReached(t, "gemm/", ran)
}

// checkConvMemory checks that Run allocates nothing, and that the workspace
// stays below 2 MiB a thread.
func checkConvMemory(t *testing.T, op ops.Operator, inputs ...ops.AnyTensor) {
	t.Helper()
	for threads := 1; threads <= 2; threads++ {
		plan, output := planAndOutput(t, op, fast.Options{Threads: threads}, inputs...)
		allocations := testing.AllocsPerRun(3, func() {
			if err := plan.Run(output, inputs...); err != nil {
				t.Fatal(err)
			}
		})
		if allocations != 0 || plan.Workspace() > threads<<21 {
			t.Errorf("%v on %d threads: %v allocations and a workspace of %d bytes", ops.Specs(inputs...), threads,
				allocations, plan.Workspace())
		}
	}
}

func TestConv2DMemory(t *testing.T) {
	for _, dtype := range []ops.DType{ops.Float32, ops.Float64, ops.Uint8} {
		for _, layout := range convLayouts {
			for _, dilation := range []int{1, 5000} {
				op, input := convLayer{
					Conv2D: ops.Conv2D{Layout: layout, Padding: convSame, Dilation: ops.HW{dilation, dilation}},
					dtype:  dtype, weights: ops.Int8, channels: 40, filters: 3, size: ops.HW{10, 200}, window: ops.HW{3, 3},
				}.build(t)
				checkConvMemory(t, op, input)
			}
		}
	}
}
