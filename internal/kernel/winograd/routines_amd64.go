//go:build !purego

package winograd

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
)

func init() {
	routineSets[kernel.AVX2] = &routines{
		schemes: []transforms{
			assembled(kernel.AVX2, f2, "winograd/f2", input2AVX2, output2AVX2),
			assembled(kernel.AVX2, f4, "winograd/f4", input4AVX2, output4AVX2),
		},
		multiply: multiplyAVX2, multiplyCycles: 1.1 / 16, transformCycles: 0.45,
	}
}

func multiplyAVX2(products, tiles, weights []float32, points, pitch, count, depth int) {
	const chunkWeightBytes = 4 * lanes * panelWidth
	strips := intmath.CeilDiv(count, stripTiles)
	proveMultiply(products, tiles, weights, points, pitch, count, depth)
	multiplyPanelAVX2(&products[0], &tiles[0], &weights[0], points, pitch, count, depth, intmath.CeilDiv(chunkWeightBytes, strips))
}
