//go:build !purego

package winograd

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	assemble(kernel.AVX2, routines{lanes: 8, least: 8, band: 32, cycles: 0.45}, assembly{
		{spreadF4x1AVX2, collectF4x1AVX2, finishF4x1AVX2},
		{spreadF2x2AVX2, collectF2x2AVX2, finishF2x2AVX2},
		{spreadF4x2AVX2, collectF4x2AVX2, finishF4x2AVX2},
		{spreadF2x3AVX2, collectF2x3AVX2, finishF2x3AVX2},
		{spreadF4x3AVX2, collectF4x3AVX2, finishF4x3AVX2},
		{spreadF4x4AVX2, collectF4x4AVX2, finishF4x4AVX2},
		{spreadF2x5AVX2, collectF2x5AVX2, finishF2x5AVX2},
		{spreadF4x5AVX2, collectF4x5AVX2, finishF4x5AVX2},
		{spreadF2x7AVX2, collectF2x7AVX2, finishF2x7AVX2},
		{spreadF4x3Stride2AVX2, collectF4x3Stride2AVX2, finishF4x3Stride2AVX2},
		{spreadF4x4Stride2AVX2, collectF4x4Stride2AVX2, finishF4x4Stride2AVX2},
		{spreadF4x5Stride2AVX2, collectF4x5Stride2AVX2, finishF4x5Stride2AVX2},
	})
	// The cycles are not measured: the arithmetic takes half of AVX2's, and the memory as long.
	assemble(kernel.AVX512, routines{lanes: 16, least: 1, band: 64, cycles: 0.3}, assembly{
		{spreadF4x1AVX512, collectF4x1AVX512, finishF4x1AVX512},
		{spreadF2x2AVX512, collectF2x2AVX512, finishF2x2AVX512},
		{spreadF4x2AVX512, collectF4x2AVX512, finishF4x2AVX512},
		{spreadF2x3AVX512, collectF2x3AVX512, finishF2x3AVX512},
		{spreadF4x3AVX512, collectF4x3AVX512, finishF4x3AVX512},
		{spreadF4x4AVX512, collectF4x4AVX512, finishF4x4AVX512},
		{spreadF2x5AVX512, collectF2x5AVX512, finishF2x5AVX512},
		{spreadF4x5AVX512, collectF4x5AVX512, finishF4x5AVX512},
		{spreadF2x7AVX512, collectF2x7AVX512, finishF2x7AVX512},
		{spreadF4x3Stride2AVX512, collectF4x3Stride2AVX512, finishF4x3Stride2AVX512},
		{spreadF4x4Stride2AVX512, collectF4x4Stride2AVX512, finishF4x4Stride2AVX512},
		{spreadF4x5Stride2AVX512, collectF4x5Stride2AVX512, finishF4x5Stride2AVX512},
	})
}
