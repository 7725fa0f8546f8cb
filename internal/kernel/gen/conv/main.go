// Command conv writes the x86 kernels of package conv.
package main

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

//go:generate go run .

var w *x86.Asm

func main() {
	for w = range x86.Files("conv", x86.AVX2) {
		transpose("transposeSquares", "float32", 4, transposeFloats)
		transpose("transposeBytes", "byte", 1, transposeBytes)
		narrow("interleave", "turns n elements of four planes into pixels", interleave)
		narrow("deinterleave", "turns n pixels into elements of four planes", deinterleave)
		widen()
	}
	for w = range x86.Files("conv", x86.AVX512) {
		flip()
	}
}
