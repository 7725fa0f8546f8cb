// Command conv writes the AVX2 kernels of package conv.
package main

import "github.com/mmcloughlin/avo/build"

//go:generate go run . -out ../../conv/kernels_amd64.s -stubs ../../conv/kernels_amd64.go -pkg conv

const (
	lanes       = 8 // of 32 bits in a vector
	vectorBytes = 32
)

func main() {
	build.ConstraintExpr("amd64,!purego")
	masks := tailMasks()
	for _, g := range []gemm{
		{name: "gemm16AVX2", doc: "16 filters", vectors: 2},
		{name: "gemm8AVX2", doc: "8 filters", vectors: 1},
		{name: "gemm8FoldedAVX2", doc: "8 filters, two lanes to each", vectors: 2, fold: 2, masks: masks},
		{name: "gemm4FoldedAVX2", doc: "4 filters, four lanes to each", vectors: 2, fold: 4, masks: masks},
		{name: "gemm2FoldedAVX2", doc: "2 filters, a vector to each", vectors: 2, fold: 8, masks: masks},
		{name: "gemm2x8AVX2", doc: "8 filters from each of 2 groups", vectors: 2, split: true},
		{name: "gemm2x4AVX2", doc: "2 groups of 4 channels and filters", vectors: 2, square: 4},
		{name: "gemm4x2AVX2", doc: "4 groups of 2 channels and filters", vectors: 2, square: 2},
		{name: "gemm16Int16AVX2", doc: "16 filters, two products at a time", vectors: 2, integer: true},
		{name: "gemm8Int16AVX2", doc: "8 filters, two products at a time", vectors: 1, integer: true},
	} {
		g.generate()
	}
	transpose("transposeSquaresAVX2", "float32", 4, transposeFloats)
	transpose("transposeBytesAVX2", "byte", 1, transposeBytes)
	narrow("interleaveAVX2", "turns n elements of four planes into pixels", interleave)
	narrow("deinterleaveAVX2", "turns n pixels into elements of four planes", deinterleave)
	widen()
	requantize("requantizeFixedAVX2", "a fixed-point rule", scaleFixed)
	requantize("requantizeFloatAVX2", "the float rule", scaleFloat)
	build.Generate()
}
