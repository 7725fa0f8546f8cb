//go:build amd64 && !purego

package conv

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	float32Kernels[kernel.AVX2] = []microKernel[float32, float32]{
		assembled(kernel.AVX2, "f32-2x8", shape{width: 16, groups: 2, step: 1}, gemm2x8AVX2),
		assembled(kernel.AVX2, "f32-4x4", shape{width: 16, groups: 4, step: 1, square: true}, gemm4x4AVX2),
		assembled(kernel.AVX2, "f32-8x2", shape{width: 16, groups: 8, step: 1, square: true}, gemm8x2AVX2),
		assembled(kernel.AVX2, "f32-16", shape{width: 16, groups: 1, step: 1}, gemm16AVX2),
		assembled(kernel.AVX2, "f32-8", shape{width: 8, groups: 1, step: 1}, gemm8AVX2),
	}
	int16Kernels[kernel.AVX2] = []microKernel[int16, int32]{
		assembled(kernel.AVX2, "8bit-16", shape{width: 16, groups: 1, step: 2}, gemm16Int16AVX2),
		assembled(kernel.AVX2, "8bit-8", shape{width: 8, groups: 1, step: 2}, gemm8Int16AVX2),
	}
	transposers[kernel.AVX2] = assembledTransposer(kernel.AVX2, 8, transposeSquaresAVX2)
}
