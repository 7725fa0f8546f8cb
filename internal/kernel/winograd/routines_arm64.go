//go:build !purego

package winograd

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	// The cycles are not measured: they are AVX2's, for vectors half as wide.
	assemble(kernel.NEON, routines{lanes: 4, least: 4, band: 32, cycles: 0.9}, assembly{
		{spreadF4x1NEON, collectF4x1NEON, finishF4x1NEON},
		{spreadF2x2NEON, collectF2x2NEON, finishF2x2NEON},
		{spreadF4x2NEON, collectF4x2NEON, finishF4x2NEON},
		{spreadF2x3NEON, collectF2x3NEON, finishF2x3NEON},
		{spreadF4x3NEON, collectF4x3NEON, finishF4x3NEON},
		{spreadF4x4NEON, collectF4x4NEON, finishF4x4NEON},
		{spreadF2x5NEON, collectF2x5NEON, finishF2x5NEON},
		{spreadF4x5NEON, collectF4x5NEON, finishF4x5NEON},
		{spreadF2x7NEON, collectF2x7NEON, finishF2x7NEON},
		{spreadF4x3Stride2NEON, collectF4x3Stride2NEON, finishF4x3Stride2NEON},
		{spreadF4x4Stride2NEON, collectF4x4Stride2NEON, finishF4x4Stride2NEON},
		{spreadF4x5Stride2NEON, collectF4x5Stride2NEON, finishF4x5Stride2NEON},
	})
}
