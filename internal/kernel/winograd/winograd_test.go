package winograd_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/internal/kernel/winograd"
	"github.com/opexplorer/opexplorer/internal/kernel/winograd/scheme"
	"github.com/opexplorer/opexplorer/ops"
)

const repeated = "generic/winograd/repeated-directly"

// layer returns a convolution that two schemes fit, with so many outputs.
func layer(t *testing.T, rows, cols *scheme.Scheme, out ops.HW, channels, filters int) (*ops.Conv2D, ops.AnyTensor) {
	op := &ops.Conv2D{
		Kernel: kerneltest.Random(t, "w", ops.Float32, filters, rows.Taps, cols.Taps, channels), KernelLayout: ops.OHWI,
		Bias: kerneltest.Random(t, "b", ops.Float32, filters), Layout: ops.NHWC,
		Stride: ops.HW{rows.Stride, cols.Stride}, Padding: ops.Padding{Auto: ops.SameUpper},
	}
	return op, kerneltest.Random(t, "x", ops.Float32, 1, out[0]*rows.Stride, out[1]*cols.Stride, channels)
}

// Each scheme runs down the columns and along the rows, with a tail of channels and of filters.
func TestEveryKernel(t *testing.T) {
	var ran []string
	for i, s := range scheme.All {
		t.Run(s.String(), func(t *testing.T) {
			partner := scheme.All[2]
			if s.Taps == partner.Taps {
				partner = scheme.All[0]
			}
			winograd.Force(t, s, partner)
			op, x := layer(t, s, partner, ops.HW{s.Outputs + 1, 2}, 17+i%3, 17)
			ran = append(ran, kerneltest.Check(t, op, x)...)
			op, x = layer(t, partner, s, ops.HW{2, s.Outputs + 1}, 17, 17+i%3)
			op.Activation = ops.ActivationReLU6
			ran = append(ran, kerneltest.Check(t, op, x)...)
		})
	}
	kerneltest.RequireReached(t, "winograd/F", ran)
	if slices.Contains(ran, repeated) {
		t.Error("ordinary data was computed twice")
	}
}

func TestChunksAndBandsOfEveryLength(t *testing.T) {
	s := scheme.All[1]
	winograd.Force(t, s)
	for n := 8; n < 150; n++ {
		if testing.Short() && n%28 != 9 {
			continue
		}
		op, x := layer(t, s, s, ops.HW{3, 2}, n, 157-n)
		kerneltest.Check(t, op, x)
	}
}

func TestPairsOfSchemesUnderEveryParameter(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for _, rows := range scheme.All {
		for _, cols := range scheme.All {
			t.Run("", func(t *testing.T) {
				winograd.Force(t, rows, cols)
				groups := 1 + r.IntN(4)/3
				op, x := layer(t, rows, cols, ops.HW{1 + r.IntN(9), 1 + r.IntN(9)}, 8+r.IntN(3), 8*groups)
				size := x.Spec().Shape
				shape := ops.Shape{1 + r.IntN(4)/3, size[1], size[2], size[3] * groups}
				if r.IntN(2) == 0 {
					op.Layout, shape = ops.NCHW, ops.Shape{shape[0], shape[3], shape[1], shape[2]}
				}
				op.Groups, op.Flip, op.Dilation = groups, r.IntN(2) == 0, ops.HW{1 + r.IntN(4)/3, 1 + r.IntN(5)/2}
				op.PadMode = ops.PadMode(r.IntN(int(ops.PadWrap) + 1))
				kerneltest.Check(t, op, kerneltest.Random(t, "x", ops.Float32, shape...))
			})
		}
	}
}

func TestFewChannelsAtStrideTwoAreTakenInSquares(t *testing.T) {
	winograd.Force(t, scheme.All...)
	r := rand.New(rand.NewPCG(11, 12))
	for i := range 40 {
		channels, size := 2+r.IntN(6), ops.HW{8 + r.IntN(9), 8 + r.IntN(9)}
		op := &ops.Conv2D{
			Kernel: kerneltest.Random(t, "w", ops.Float32, 8+r.IntN(9), channels, 3+r.IntN(6), 1+r.IntN(8)),
			Stride: ops.HW{2, 2}, Padding: ops.Padding{Top: r.IntN(4), Left: r.IntN(4), Right: r.IntN(4)},
			KernelLayout: ops.OIHW, Flip: r.IntN(2) == 0, PadMode: ops.PadMode(r.IntN(int(ops.PadWrap) + 1)),
		}
		shape := ops.Shape{1 + i%2, channels, size[0], size[1]}
		if r.IntN(2) == 0 {
			op.Layout, shape = ops.NHWC, ops.Shape{shape[0], size[0], size[1], channels}
		}
		x := kerneltest.Random(t, "x", ops.Float32, shape...)
		ran := kerneltest.Check(t, op, x)
		if !slices.Contains(ran, "generic/winograd/squares") {
			t.Errorf("%+v ran %v", op, ran)
		}
		x.SetFloat(shape.Len()-1, math.NaN()) // It may lie under a zero that completes the window.
		kerneltest.Check(t, op, x)
	}
}

// Where one term outweighs all others, the errors of the transforms come closest to the bound.
func TestSchemesKeepTheBoundOnUnevenData(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	kinds := []func() float64{
		func() float64 { return 0.7 },
		r.NormFloat64,
		func() float64 { return r.NormFloat64() * float64(r.IntN(100)/99) },
		func() float64 { return r.NormFloat64() * math.Exp(4*r.NormFloat64()-12) },
	}
	for _, s := range scheme.All[1:] {
		t.Run(s.String(), func(t *testing.T) {
			winograd.Force(t, s)
			for i := range len(kinds) * len(kinds) {
				op, x := layer(t, s, s, ops.HW{5, 6}, 8, 8)
				op.Bias = nil
				fill(x, kinds[i/len(kinds)])
				fill(op.Kernel, kinds[i%len(kinds)])
				kerneltest.Check(t, op, x)
			}
		})
	}
}

func fill(tensor ops.AnyTensor, draw func() float64) {
	for cell := range tensor.Spec().Shape.Len() {
		tensor.SetFloat(cell, draw())
	}
}
