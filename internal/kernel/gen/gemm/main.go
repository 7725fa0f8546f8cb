// Command gemm writes the x86 kernels of package gemm.
package main

import "github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"

//go:generate go run .

var w *x86.Asm

// kernels has those of each width. Two vectors to a row fill 16 registers, and four fill 32.
var kernels = map[string][]gemm{
	x86.AVX2.Name: {
		{vectors: 2, prefetch: true}, {vectors: 1},
		{vectors: 2, fold: 2}, {vectors: 2, fold: 4}, {vectors: 2, fold: 8},
		{vectors: 2, split: true}, {vectors: 2, square: 4}, {vectors: 2, square: 2},
	},
	x86.AVX512.Name: {
		{vectors: 4, prefetch: true}, {vectors: 3, prefetch: true}, {vectors: 2, prefetch: true}, {vectors: 1},
		{vectors: 2, fold: 2}, {vectors: 2, fold: 4}, {vectors: 2, fold: 8}, {vectors: 2, fold: 16},
		{vectors: 4, square: 8}, {vectors: 4, square: 4}, {vectors: 2, square: 2},
	},
}

func main() {
	for w = range x86.Files("gemm", x86.AVX2, x86.AVX512) {
		for _, g := range kernels[w.Name] {
			g.generate()
		}
	}
}
