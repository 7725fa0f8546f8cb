//go:build !purego

package depthwise

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	table[kernel.NEON] = declare(kernel.NEON, routines{
		gather:   func(g *gathering) bool { return gatherWith(gatherNEON, g) },
		convolve: convolveNEON,
		sweep:    sweepNEON,
		scatter:  func(s *scattering) bool { return scatterWith(scatterNEON, s) },
		strip:    8,
	})
}
