// Command gemm writes the x86 kernels of package gemm.
package main

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

//go:generate go run .

var w *x86.Asm

func main() {
	for w = range x86.Files("gemm", x86.AVX2) {
		one, two := fmt.Sprint(w.Lanes), fmt.Sprint(2*w.Lanes)
		for _, g := range []gemm{
			{name: two, doc: two + " columns", vectors: 2, prefetch: true},
			{name: one, doc: one + " columns", vectors: 1},
			{name: "8Folded", doc: "8 columns, two lanes to each", vectors: 2, fold: 2},
			{name: "4Folded", doc: "4 columns, four lanes to each", vectors: 2, fold: 4},
			{name: "2Folded", doc: "2 columns, a vector to each", vectors: 2, fold: 8},
			{name: "2x" + one, doc: one + " columns from each of 2 groups", vectors: 2, split: true},
			{name: "2x4", doc: "2 groups of 4 by 4", vectors: 2, square: 4},
			{name: "4x2", doc: "4 groups of 2 by 2", vectors: 2, square: 2},
			{name: two + "Int16", doc: two + " columns, two products at a time", vectors: 2, integer: true},
			{name: one + "Int16", doc: one + " columns, two products at a time", vectors: 1, integer: true},
		} {
			g.generate()
		}
	}
}
