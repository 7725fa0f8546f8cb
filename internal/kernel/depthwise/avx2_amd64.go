//go:build !purego

package depthwise

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	vectorized[kernel.AVX2] = declare(kernel.AVX2, routines{
		gather:    func(g *gathering) bool { return gatherWith(gatherAVX2, g) },
		convolve:  convolveAVX2,
		stencil:   stencilAVX2,
		fullSweep: true,
		sweep:     sweepAVX2,
		scatter:   func(s *scattering) bool { return scatterWith(scatterAVX2, s) },
	}, slides[:])
}
