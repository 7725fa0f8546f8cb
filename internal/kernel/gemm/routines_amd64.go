//go:build !purego

package gemm

import "github.com/opexplorer/opexplorer/internal/kernel"

// The six sums of a tile that is one vector wide wait for each other.
const oneVector = 1.35

func init() {
	floats := assembler[float32, float32]{isa: kernel.AVX512, rows: 6, cycles: 1.1 / 32, lanes: 16}
	narrow := floats.slower(1.06) // Two vectors load more for each multiply-add.
	Float32[kernel.AVX512] = []Kernel[float32, float32]{
		floats.wrap("f32-64", Tile{Width: 64}, gemm64AVX512),
		floats.wrap("f32-48", Tile{Width: 48}, gemm48AVX512),
		narrow.wrap("f32-32", Tile{Width: 32}, gemm32AVX512),
		floats.slower(oneVector).wrap("f32-16", Tile{Width: 16}, gemm16AVX512),
		narrow.wrap("f32-16-folded", Tile{Width: 16, Step: 2, Folded: true}, gemm16FoldedAVX512),
		narrow.wrap("f32-8-folded", Tile{Width: 8, Step: 4, Folded: true}, gemm8FoldedAVX512),
		narrow.wrap("f32-4-folded", Tile{Width: 4, Step: 8, Folded: true}, gemm4FoldedAVX512),
		narrow.wrap("f32-2-folded", Tile{Width: 2, Step: 16, Folded: true}, gemm2FoldedAVX512),
		floats.wrap("f32-2x8", Tile{Width: 16, Groups: 2, Crossed: 4}, gemm2x8AVX512),
		floats.wrap("f32-4x4", Tile{Width: 16, Groups: 4, Crossed: 4}, gemm4x4AVX512),
		floats.wrap("f32-8x2", Tile{Width: 16, Groups: 8, Crossed: 2}, gemm8x2AVX512),
	}
	floats = assembler[float32, float32]{isa: kernel.AVX2, rows: 6, cycles: 1.1 / 16}
	Float32[kernel.AVX2] = []Kernel[float32, float32]{
		floats.wrap("f32-16", Tile{Width: 16}, gemm16AVX2),
		floats.slower(oneVector).wrap("f32-8", Tile{Width: 8}, gemm8AVX2),
		floats.wrap("f32-8-folded", Tile{Width: 8, Step: 2, Folded: true}, gemm8FoldedAVX2),
		floats.wrap("f32-4-folded", Tile{Width: 4, Step: 4, Folded: true}, gemm4FoldedAVX2),
		floats.wrap("f32-2-folded", Tile{Width: 2, Step: 8, Folded: true}, gemm2FoldedAVX2),
		floats.slower(1.15).wrap("f32-2x8", Tile{Width: 16, Groups: 2}, gemm2x8AVX2),
		floats.wrap("f32-2x4", Tile{Width: 8, Groups: 2, Crossed: 2}, gemm2x4AVX2),
		floats.wrap("f32-4x2", Tile{Width: 8, Groups: 4, Crossed: 2}, gemm4x2AVX2),
	}
}
