// Command conv writes the x86 kernels of package conv.
package main

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

//go:generate go run .

var w *x86.Asm

func main() {
	for w = range x86.Files("conv", x86.AVX2) {
		one, two := fmt.Sprint(w.Lanes), fmt.Sprint(2*w.Lanes)
		for _, g := range []gemm{
			{name: two, doc: two + " filters", vectors: 2},
			{name: one, doc: one + " filters", vectors: 1},
			{name: "8Folded", doc: "8 filters, two lanes to each", vectors: 2, fold: 2},
			{name: "4Folded", doc: "4 filters, four lanes to each", vectors: 2, fold: 4},
			{name: "2Folded", doc: "2 filters, a vector to each", vectors: 2, fold: 8},
			{name: "2x" + one, doc: one + " filters from each of 2 groups", vectors: 2, split: true},
			{name: "2x4", doc: "2 groups of 4 channels and filters", vectors: 2, square: 4},
			{name: "4x2", doc: "4 groups of 2 channels and filters", vectors: 2, square: 2},
			{name: two + "Int16", doc: two + " filters, two products at a time", vectors: 2, integer: true},
			{name: one + "Int16", doc: one + " filters, two products at a time", vectors: 1, integer: true},
		} {
			g.generate()
		}
		transpose("transposeSquares", "float32", 4, transposeFloats)
		transpose("transposeBytes", "byte", 1, transposeBytes)
		narrow("interleave", "turns n elements of four planes into pixels", interleave)
		narrow("deinterleave", "turns n pixels into elements of four planes", deinterleave)
		widen()
		requantize("requantizeFixed", "a fixed-point rule", scaleFixed)
		requantize("requantizeFloat", "the float rule", scaleFloat)
	}
}
