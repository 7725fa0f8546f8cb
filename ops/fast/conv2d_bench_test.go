package fast_test

import (
	"fmt"
	"math"
	"runtime"
	"testing"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// squareLayer is a float32 layer padded to keep its size at stride 1.
func squareLayer(side, channels, filters, window, stride, dilation, groups int) convLayer {
	pad := window / 2 * dilation
	return convLayer{
		Conv2D: ops.Conv2D{
			Layout: ops.NHWC, KernelLayout: ops.HWIO, Stride: ops.HW{stride, stride}, Dilation: ops.HW{dilation, dilation},
			Groups: groups, Padding: ops.Padding{Top: pad, Bottom: pad, Left: pad, Right: pad},
		},
		dtype: ops.Float32, channels: channels / groups, filters: filters / groups, size: ops.HW{side, side},
		window: ops.HW{window, window},
	}
}

// networkLayers are typical of image networks.
var networkLayers = []struct {
	name string
	convLayer
}{
	{"stem-7x7-s2", squareLayer(224, 3, 64, 7, 2, 1, 1)},
	{"3x3-c64-56", squareLayer(56, 64, 64, 3, 1, 1, 1)},
	{"3x3-c128-28", squareLayer(28, 128, 128, 3, 1, 1, 1)},
	{"3x3-c256-14", squareLayer(14, 256, 256, 3, 1, 1, 1)},
	{"3x3-c512-7", squareLayer(7, 512, 512, 3, 1, 1, 1)},
	{"3x3-s2-c128-56", squareLayer(56, 128, 128, 3, 2, 1, 1)},
	{"1x1-c64-256-56", squareLayer(56, 64, 256, 1, 1, 1, 1)},
	{"1x1-c1024-256-14", squareLayer(14, 1024, 256, 1, 1, 1, 1)},
	{"3x3-dilated-c128-33", squareLayer(33, 128, 128, 3, 1, 2, 1)},
	{"3x3-groups32-c256-28", squareLayer(28, 256, 256, 3, 1, 1, 32)},
}

// benchmarkConvPlans times an operator in both layouts, on one and two threads.
func benchmarkConvPlans(b *testing.B, name string, l convLayer, build func(convLayer) (ops.Operator, []ops.AnyTensor)) {
	for _, l.Layout = range convLayouts {
		op, inputs := build(l)
		for threads := 1; threads <= 2; threads++ {
			b.Run(fmt.Sprintf("%s/%v/threads=%d", name, l.Layout, threads), func(b *testing.B) {
				plan, output := planAndOutput(b, op, fast.Options{Threads: threads}, inputs...)
				clear(rawmem.Bytes(output)) // Page faults stay out of the timing.
				for b.Loop() {
					if err := plan.Run(output, inputs...); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func BenchmarkConv2D(b *testing.B) {
	build := func(l convLayer) (ops.Operator, []ops.AnyTensor) {
		op, input := l.build(b)
		return op, []ops.AnyTensor{input}
	}
	for _, l := range networkLayers {
		benchmarkConvPlans(b, l.name, l.convLayer, build)
	}
	benchmarkConvPlans(b, "3x3-groups32-c128-56", squareLayer(56, 128, 128, 3, 1, 1, 32), build)
	benchmarkConvPlans(b, "3x3-c64-177", squareLayer(177, 64, 64, 3, 1, 1, 1), build)
	quantized := squareLayer(56, 64, 64, 3, 1, 1, 1)
	quantized.dtype, quantized.weights, quantized.OutputScale = ops.Uint8, ops.Int8, 0.5
	benchmarkConvPlans(b, "u8-3x3-c64-56", quantized, build)
}

func BenchmarkMaskConv(b *testing.B) {
	for _, live := range []int{10, 50, 100} {
		benchmarkConvPlans(b, fmt.Sprintf("3x3-c64-96-live%d", live), squareLayer(96, 64, 64, 3, 1, 1, 1),
			func(l convLayer) (ops.Operator, []ops.AnyTensor) {
				op, input, mask := l.masked(b, ops.Uint8, float64(live)/100)
				return op, []ops.AnyTensor{input, mask}
			})
	}
}

// BenchmarkConv2DAgainstGemm runs a plan and im2col with gonum's Gemm in turn,
// on one thread, and reports the best time of each and their ratio.
func BenchmarkConv2DAgainstGemm(b *testing.B) {
	for _, l := range networkLayers {
		b.Run(l.name, func(b *testing.B) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // Gemm starts goroutines.
			op, input := l.build(b)
			plan, output := planAndOutput(b, op, fast.Options{Threads: 1}, input)
			baseline := newIm2col(b, op, input)
			ours, theirs := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
			for b.Loop() {
				start := time.Now()
				baseline.run()
				middle := time.Now()
				if err := plan.Run(output, input); err != nil {
					b.Fatal(err)
				}
				ours, theirs = min(ours, time.Since(middle)), min(theirs, middle.Sub(start))
			}
			// Sums of K terms in [−1, 1] grow as √K, and their rounding as K·2⁻²⁴.
			tolerance := 1e-6 * float64(baseline.patches.Cols)
			for i, want := range baseline.output {
				if got := output.Float(i); !(math.Abs(got-float64(want)) <= tolerance) {
					b.Fatalf("output %d is %v, but Gemm gives %v", i, got, want)
				}
			}
			b.ReportMetric(float64(ours), "ns/op")
			b.ReportMetric(float64(theirs), "gemm-ns/op")
			b.ReportMetric(float64(theirs)/float64(ours), "speedup")
		})
	}
}

// im2col convolves one NHWC image with an HWIO kernel, as one matrix product
// for each group.
type im2col struct {
	ops.Geometry
	input, weights, bias, output []float32
	patches                      blas32.General
}

func newIm2col(b *testing.B, op *ops.Conv2D, input ops.AnyTensor) *im2col {
	g, err := op.Geometry(input.Spec())
	if err != nil {
		b.Fatal(err)
	}
	positions, depth := g.Out[0]*g.Out[1], g.Window[0]*g.Window[1]*g.Channels/g.Groups
	return &im2col{
		Geometry: g, input: kernel.Data[float32](input), weights: kernel.Data[float32](op.Kernel),
		bias:    kernel.Data[float32](op.Bias),
		output:  make([]float32, positions*g.Filters),
		patches: blas32.General{Rows: positions, Cols: depth, Stride: depth, Data: make([]float32, positions*depth)},
	}
}

func (m *im2col) run() {
	for position := range m.patches.Rows {
		copy(m.output[position*m.Filters:], m.bias)
	}
	filters := m.Filters / m.Groups
	for group := range m.Groups {
		m.gather(group)
		weights := blas32.General{Rows: m.patches.Cols, Cols: filters, Stride: m.Filters, Data: m.weights[group*filters:]}
		output := blas32.General{Rows: m.patches.Rows, Cols: filters, Stride: m.Filters, Data: m.output[group*filters:]}
		blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, m.patches, weights, 1, output)
	}
}

// gather fills the patches. Taps over the padding keep their first value, zero.
func (m *im2col) gather(group int) {
	channels, patches := m.Channels/m.Groups, m.patches.Data
	for position := range m.patches.Rows {
		top, left := position/m.Out[1]*m.Stride[0]-m.Before[0], position%m.Out[1]*m.Stride[1]-m.Before[1]
		for p := range m.Window[0] {
			for q := range m.Window[1] {
				if i, j := top+p*m.Dilation[0], left+q*m.Dilation[1]; i >= 0 && i < m.In[0] && j >= 0 && j < m.In[1] {
					copy(patches[:channels], m.input[(i*m.In[1]+j)*m.Channels+group*channels:])
				}
				patches = patches[channels:]
			}
		}
	}
}
