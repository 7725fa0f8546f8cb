//go:build !purego

package gemm

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	floats := assembler[float32, float32]{isa: kernel.AVX2, rows: 6, cycles: 1.1 / 16}
	Float32[kernel.AVX2] = []Kernel[float32, float32]{
		floats.wrap("f32-2x4", Tile{Width: 8, Groups: 2, Square: true}, gemm2x4AVX2),
		floats.wrap("f32-4x2", Tile{Width: 8, Groups: 4, Square: true}, gemm4x2AVX2),
		floats.wrap("f32-16", Tile{Width: 16}, gemm16AVX2),
		floats.wrap("f32-8-folded", Tile{Width: 8, Step: 2, Folded: true}, gemm8FoldedAVX2),
		floats.wrap("f32-2x8", Tile{Width: 16, Groups: 2}, gemm2x8AVX2),
		floats.wrap("f32-8", Tile{Width: 8}, gemm8AVX2),
		floats.wrap("f32-4-folded", Tile{Width: 4, Step: 4, Folded: true}, gemm4FoldedAVX2),
		floats.wrap("f32-2-folded", Tile{Width: 2, Step: 8, Folded: true}, gemm2FoldedAVX2),
	}
	codes := assembler[int16, int32]{isa: kernel.AVX2, rows: 6}
	Int16[kernel.AVX2] = []Kernel[int16, int32]{
		codes.wrap("8bit-16", Tile{Width: 16, Step: 2}, gemm16Int16AVX2),
		codes.wrap("8bit-8", Tile{Width: 8, Step: 2}, gemm8Int16AVX2),
	}
}
