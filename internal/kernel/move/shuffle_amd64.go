//go:build !purego

package move

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() { declareShuffler(kernel.AVX2, shuffle1AVX2, shuffle2AVX2, shuffle3AVX2, shuffle4AVX2) }
