//go:build amd64 && !purego

package conv

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	float32Kernels[kernel.AVX2] = []microKernel[float32, float32]{
		assembled(kernel.AVX2, "f32-2x4", shape{width: 8, groups: 2, step: 1, square: true, crossed: true}, gemm2x4AVX2),
		assembled(kernel.AVX2, "f32-4x2", shape{width: 8, groups: 4, step: 1, square: true, crossed: true}, gemm4x2AVX2),
		assembled(kernel.AVX2, "f32-16", shape{width: 16, groups: 1, step: 1}, gemm16AVX2),
		assembled(kernel.AVX2, "f32-8-folded", shape{width: 8, groups: 1, step: 2, folded: true}, gemm8FoldedAVX2),
		assembled(kernel.AVX2, "f32-2x8", shape{width: 16, groups: 2, step: 1}, gemm2x8AVX2),
		assembled(kernel.AVX2, "f32-8", shape{width: 8, groups: 1, step: 1}, gemm8AVX2),
		assembled(kernel.AVX2, "f32-4-folded", shape{width: 4, groups: 1, step: 4, folded: true}, gemm4FoldedAVX2),
		assembled(kernel.AVX2, "f32-2-folded", shape{width: 2, groups: 1, step: 8, folded: true}, gemm2FoldedAVX2),
	}
	int16Kernels[kernel.AVX2] = []microKernel[int16, int32]{
		assembled(kernel.AVX2, "8bit-16", shape{width: 16, groups: 1, step: 2}, gemm16Int16AVX2),
		assembled(kernel.AVX2, "8bit-8", shape{width: 8, groups: 1, step: 2}, gemm8Int16AVX2),
	}
	coders[kernel.AVX2] = coder{
		widenName: kernel.Declare(kernel.AVX2, "conv/widen"), widen: widenAVX2,
		fixed:      scaler{kernel.Declare(kernel.AVX2, "conv/requantize-fixed"), requantizeFixedAVX2},
		float:      scaler{kernel.Declare(kernel.AVX2, "conv/requantize-float"), requantizeFloatAVX2},
		transposer: assembledTransposer(kernel.AVX2, 8, transposeBytesAVX2),
	}
	t := assembledTransposer(kernel.AVX2, 8, transposeSquaresAVX2)
	t.interleave, t.deinterleave, t.narrowName = interleaveAVX2, deinterleaveAVX2, kernel.Declare(kernel.AVX2, "conv/transpose-narrow")
	transposers[kernel.AVX2] = t
}
