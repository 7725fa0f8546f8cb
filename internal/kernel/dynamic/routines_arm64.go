//go:build !purego

package dynamic

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	table[kernel.NEON] = routines{
		name: kernel.Declare(kernel.NEON, "dynamic/quantize"), least: 8,
		extremes: extremesNEON, floats: floatsNEON, words: wordsNEON, bytes: bytesNEON,
	}
}
