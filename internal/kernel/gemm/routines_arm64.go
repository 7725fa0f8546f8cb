//go:build !purego

package gemm

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	// The cycles are not measured: they are AVX2's, for vectors half as wide.
	floats := assembler[float32, float32]{isa: kernel.NEON, rows: 6, cycles: 1.1 / 8}
	Float32[kernel.NEON] = []Kernel[float32, float32]{
		floats.wrap("f32-16", Tile{Width: 16}, gemm16NEON),
		floats.wrap("f32-8", Tile{Width: 8}, gemm8NEON),
		floats.slower(1.35).wrap("f32-4", Tile{Width: 4}, gemm4NEON),
	}
}
