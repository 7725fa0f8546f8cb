//go:build !purego

package dynamic

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	table[kernel.AVX2] = routines{
		name: kernel.Declare(kernel.AVX2, "dynamic/quantize"), least: 8,
		extremes: extremesAVX2, floats: floatsAVX2, words: wordsAVX2,
	}
	table[kernel.AVX512] = routines{
		name: kernel.Declare(kernel.AVX512, "dynamic/quantize"), least: 16,
		extremes: extremesAVX512, floats: floatsAVX512, words: wordsAVX512, bytes: bytesAVX512,
	}
}
