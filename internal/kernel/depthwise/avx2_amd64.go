//go:build !purego

package depthwise

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	table[kernel.AVX2] = declare(kernel.AVX2, routines{
		gather:   func(g *gathering) bool { return gatherWith(gatherAVX2, g) },
		convolve: convolveAVX2,
		stencil:  stencilAVX2,
		sweep:    sweepAVX2,
		scatter:  func(s *scattering) bool { return scatterWith(scatterAVX2, s) },
		strip:    8, pairedStrip: 5, tallStrip: 7, shortStrip: 4,
	})
}
