package fast_test

import (
	"bytes"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/kerneltest"
	"github.com/opexplorer/opexplorer/ops"
)

var codeTypes = []ops.DType{ops.Int8, ops.Uint8}

// codeForms has an output scale and a rule for each way in which a kernel finishes its sums.
var codeForms = map[string]ops.Conv2D{
	"sums":    {},
	"split":   {OutputScale: 0.07, Rounding: ops.RoundDouble},
	"fixed":   {OutputScale: 0.07, Rounding: ops.RoundDoubleUp},
	"shifted": {OutputScale: 1e-4, Rounding: ops.RoundDoubleUp},
	"float":   {OutputScale: 0.07, Rounding: ops.RoundFloat},
	"wide":    {OutputScale: 1e-9, Rounding: ops.RoundSingle},
}

// symmetric gives the weights the zero point with which a product of bytes needs no totals of its rows.
func symmetric(op *ops.Conv2D) {
	spec := op.Kernel.Spec()
	lo, _ := spec.DType.Range()
	spec.Quantization.ZeroPoint = []int32{int32(lo) + 128}
	op.Kernel = op.Kernel.Reshape(spec.Shape, spec.Quantization)
}

// Every form meets every width of panel, whole and partial, and both heights of tile.
func TestConv2DCodesOnEveryKernel(t *testing.T) {
	ran := slices.Concat(checkSignedPointwise(t), checkZeroPointsOfWeights(t), checkPairs(t))
	for name, form := range codeForms {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, uint64(len(name))))
			for _, filters := range []int{3, 16, 24, 32, 41, 48, 55, 64, 100} {
				for _, positions := range []int{1 + r.IntN(3), 9 + r.IntN(12)} {
					l := convLayer{
						Conv2D: form, dtype: codeTypes[r.IntN(2)], weights: codeTypes[r.IntN(2)],
						channels: 1 + r.IntN(20), filters: filters, size: ops.HW{1, positions},
					}
					l.Layout, l.Activation = convLayouts[r.IntN(4)/3], ops.Activation(r.IntN(2))
					if l.OutputScale != 0 {
						l.OutputZeroPoint = int32(r.IntN(128))
					}
					op, input := l.build(t)
					if r.IntN(2) == 0 {
						symmetric(op)
					}
					ran = append(ran, kerneltest.Check(t, op, input)...)
				}
			}
		})
	}
	for _, family := range []string{"gemm/bytes", "gemm/words", "gemm/pairs", "conv/flip", "conv/widen"} {
		kerneltest.RequireReached(t, family, ran)
	}
	t.Log(slices.Compact(slices.Sorted(slices.Values(ran))))
}

// The kernels are declared when the program starts, so only another process can do without VNNI.
func TestConv2DCodesOnEveryKernelWithoutVNNI(t *testing.T) {
	if !kernel.HasVNNI || !slices.Contains(kernel.Available(), kernel.AVX512) {
		t.Skip("no kernel uses VNNI")
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-emulated", "-test.v", "-test.run=CodesOnEveryKernel$")
	child.Env = append(os.Environ(), "GODEBUG=cpu.avx512vnni=off")
	output, err := child.CombinedOutput()
	if err != nil || !bytes.Contains(output, []byte("avx512/gemm/words-64")) {
		t.Errorf("error %v, output:\n%s", err, output)
	}
}

// checkSignedPointwise checks the layers whose kernel may make their input unsigned, staged or not.
func checkSignedPointwise(t *testing.T) (ran []string) {
	for i, filters := range []int{5, 16, 24, 48, 50, 64} {
		op, input := convLayer{
			Conv2D: ops.Conv2D{Layout: ops.NHWC, OutputScale: float32(i%3) / 8, Stride: ops.HW{1, 1 + i%2}},
			dtype:  ops.Int8, weights: codeTypes[i%2], channels: 12 + i/4*i, filters: filters, size: ops.HW{1, 25 + 24*(i%2)},
		}.build(t)
		symmetric(op)
		ran = append(ran, kerneltest.Check(t, op, input)...)
	}
	return ran
}

// The totals of the rows change with the block and with the group, count the padding, and end within a vector.
func checkZeroPointsOfWeights(t *testing.T) (ran []string) {
	for i, l := range []convLayer{
		{channels: 3, filters: 5, size: ops.HW{7, 9}, window: ops.HW{3, 3}, Conv2D: ops.Conv2D{Stride: ops.HW{2, 2}}},
		{channels: 22, filters: 112, size: ops.HW{2, 5}, window: ops.HW{2, 3}},
		{channels: 6, filters: 3, size: ops.HW{3, 4}, window: ops.HW{2, 2}, Conv2D: ops.Conv2D{Groups: 3}},
		{channels: 64, filters: 2, size: ops.HW{1, 7}, Conv2D: ops.Conv2D{Groups: 2}},
		{channels: 331, filters: 2, size: ops.HW{1, 5}},
		{channels: 512, filters: 2, size: ops.HW{1, 5}, window: ops.HW{1, 2}},
		{channels: 4, filters: 1, size: ops.HW{40, 45}},
	} {
		for j, dtype := range codeTypes {
			l.dtype, l.weights, l.Padding = dtype, codeTypes[(i+j)%2], convSame
			l.OutputScale = float32(j) / 4
			ran = append(ran, l.check(t)...)
		}
	}
	return ran
}

// checkPairs checks layers deep and wide enough for a paired kernel, whose runs end anywhere in a vector.
func checkPairs(t *testing.T) (ran []string) {
	for i, name := range slices.Sorted(maps.Keys(codeForms)) {
		l := convLayer{
			Conv2D: codeForms[name], dtype: codeTypes[i%2], weights: codeTypes[i/2%2],
			channels: 32 + 4*i, filters: 48 + 5*i, size: ops.HW{1, 1 + 2*i}, window: ops.HW{1 + i%2, 1},
		}
		l.Layout, l.Padding = convLayouts[i/4], convSame
		op, input := l.build(t)
		ran = append(ran, kerneltest.Check(t, op, input)...)
	}
	return ran
}

// Two products of extreme codes add up to more than an int16 holds.
func TestConv2DCodesNeverSaturate(t *testing.T) {
	for _, dtype := range codeTypes {
		op, input := convLayer{dtype: dtype, weights: ops.Int8, channels: 8, filters: 2, size: ops.HW{1, 2}}.build(t)
		symmetric(op)
		lo, hi := dtype.Range()
		for i := range 16 {
			op.Kernel.SetInt(i, []int64{math.MinInt8, math.MaxInt8}[i/8])
			input.SetInt(i, []int64{lo, hi}[i%2])
		}
		kerneltest.Check(t, op, input)
	}
}
