//go:build !purego

package winograd

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	routineSets[kernel.NEON] = &routines{
		schemes: []transforms{
			assembled(kernel.NEON, f2, "winograd/f2", input2NEON, output2NEON),
			assembled(kernel.NEON, f4, "winograd/f4", input4NEON, output4NEON),
		},
		// These are not measured: they are AVX2's cycles, for vectors half as wide.
		multiply: multiplyNEON, multiplyCycles: 1.1 / 8, transformCycles: 0.9,
	}
}

func multiplyNEON(products, tiles, weights []float32, points, pitch, count, depth int) {
	proveMultiply(products, tiles, weights, points, pitch, count, depth)
	multiplyPanelNEON(&products[0], &tiles[0], &weights[0], points, pitch, count, depth)
}

//go:noescape
func multiplyPanelNEON(products, tiles, weights *float32, points, pitch, count, depth int)

//go:noescape
func input2NEON(tile *float32, pitch int, pixels **float32, depth, ahead int, scratch *float32)

//go:noescape
func output2NEON(pixels **float32, first, ahead int, keep *uint32, products, bias, limits *float32, peaks *uint32)

//go:noescape
func input4NEON(tile *float32, pitch int, pixels **float32, depth, ahead int, scratch *float32)

//go:noescape
func output4NEON(pixels **float32, first, ahead int, keep *uint32, products, bias, limits *float32, peaks *uint32)
