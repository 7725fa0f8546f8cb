package fast_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

const repeatedDirectly = "generic/winograd/repeated-directly"

// winogradLayer is wide enough for Winograd's algorithm on every instruction set that has it.
func winogradLayer(layout ops.Layout) convLayer {
	return convLayer{
		Conv2D: ops.Conv2D{Layout: layout, Padding: convSame},
		dtype:  ops.Float32, batch: 1, channels: 19, filters: 32, size: ops.HW{8, 11}, window: ops.HW{3, 3},
	}
}

func needKernels(t *testing.T, ran []string, names ...string) {
	t.Helper()
	for _, name := range names {
		if !slices.Contains(ran, name) {
			t.Errorf("%s did not run", name)
		}
	}
}

func TestWinogradParameters(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	var ran []string
	for i := range 60 {
		l := winogradLayer(convLayouts[r.IntN(2)])
		l.Groups, l.batch, l.size = 1+r.IntN(5)/4, 1+r.IntN(5)/4, ops.HW{1 + r.IntN(10), 1 + r.IntN(10)}
		l.channels, l.filters = 8+r.IntN(20), 13+r.IntN(22)
		l.Dilation, l.Flip = ops.HW{1 + r.IntN(4)/3, 1 + r.IntN(5)/2}, r.IntN(2) == 0
		l.PadMode, l.Activation = ops.PadMode(r.IntN(int(ops.PadWrap)+1)), ops.Activation(r.IntN(3))
		if i%3 == 0 {
			ran = append(ran, checkMaskConv(t, l, ops.Uint8, 0.8)...)
			continue
		}
		op, input := l.build(t)
		ran = append(ran, kerneltest.Check(t, op, input)...)
	}
	small := winogradLayer(ops.NHWC)
	small.batch, small.size = 6, ops.HW{2, 2}
	ran = append(ran, small.check(t)...)
	needKernels(t, ran, "generic/winograd/F2x3-down", "generic/winograd/F4x3-across",
		"generic/winograd/masked", "generic/winograd/planar")
}

func TestWinogradSkipsDeadTilesOfSeveralBlocks(t *testing.T) {
	for _, layout := range convLayouts {
		l := winogradLayer(layout)
		l.batch, l.channels, l.filters, l.size = 2, 16, 16, ops.HW{30, 27}
		op, input, mask := l.masked(t, ops.Uint8, 0.95)
		clear(rawmem.Bytes(mask)[100:400])
		ran := kerneltest.Check(t, op, input, mask)
		needKernels(t, ran, "generic/winograd/masked", "generic/winograd/threads")
		if slices.Contains(ran, repeatedDirectly) {
			t.Error("ordinary data was computed twice")
		}
	}
}

func TestWinogradConfinesExtremeInputs(t *testing.T) {
	for _, layout := range convLayouts {
		for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 3e38, 1e20} {
			l := winogradLayer(layout)
			l.Activation = ops.ActivationReLU
			op, input := l.build(t)
			input.SetFloat(700, x)
			ran := kerneltest.Check(t, op, input)
			if math.IsNaN(x - x) {
				needKernels(t, ran, repeatedDirectly)
			}
			op, input = l.build(t)
			op.Kernel.SetFloat(40, x)
			kerneltest.Check(t, op, input)
		}
	}
}

// A large input that no live window holds must not leak its rounding errors.
func TestWinogradIgnoresLargeInputsUnderDeadCells(t *testing.T) {
	for x := 1.0; x < 1e7; x *= 3 {
		l := winogradLayer(ops.NHWC)
		op, input, mask := l.masked(t, ops.Uint8, 1)
		for cell := range 9 {
			mask.SetInt((1+cell/3)*l.size[1]+1+cell%3, 0)
		}
		input.SetFloat((2*l.size[1]+2)*l.channels, x)
		kerneltest.Check(t, op, input, mask)
	}
}

// Nor must one that the only nonzero tap never reaches.
func TestWinogradIgnoresLargeInputsBeyondTheTaps(t *testing.T) {
	for x := 1.0; x < 1e7; x *= 3 {
		l := winogradLayer(ops.NCHW)
		l.KernelLayout = ops.OIHW
		op, input := l.build(t)
		for i := range op.Kernel.Spec().Shape.Len() {
			if i%9 != 8 {
				op.Kernel.SetFloat(i, 0)
			}
		}
		input.SetFloat(2, x)
		kerneltest.Check(t, op, input)
	}
}

func TestWinogradAllocatesNothing(t *testing.T) {
	for _, isa := range fast.ISAs() {
		for _, x := range []float64{1, math.NaN()} {
			op, input, mask := winogradLayer(ops.NCHW).masked(t, ops.Int32, 0.9)
			input.SetFloat(0, x)
			plan, err := fast.NewPlan(op, fast.Options{ISA: isa, Threads: 2}, input.Spec(), mask.Spec())
			if err != nil {
				t.Fatal(err)
			}
			output, _ := ops.New(plan.Output())
			if n := testing.AllocsPerRun(5, func() { err = plan.Run(output, input, mask) }); n != 0 || err != nil {
				t.Errorf("%s with %v: %v allocations, error %v", isa, x, n, err)
			}
		}
	}
}

func TestMaskConvOfDepthwiseLayer(t *testing.T) {
	for _, layout := range convLayouts {
		l := winogradLayer(layout)
		l.batch, l.Groups, l.channels, l.filters = 2, 9, 1, 1
		needKernels(t, checkMaskConv(t, l, ops.Bool, 0.5), "generic/mask/dense-then-clear")
		needKernels(t, checkMaskConv(t, l, ops.Bool, 0.005), "generic/conv/masked")
	}
}
