//go:build !purego

package depthwise

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	table[kernel.AVX2] = declare(kernel.AVX2, routines{
		gather:   func(g *gathering) bool { return gatherWith(gatherAVX2, g) },
		convolve: convolveAVX2,
		stencils: []stencilKernel{declareStencil(kernel.AVX2, stencilAVX2)},
		sweep:    sweepAVX2,
		scatter:  func(s *scattering) bool { return scatterWith(scatterAVX2, s) },
		strip:    8, pairedStrip: 5, tallStrip: 7, shortStrip: 4,
	})
	sizes := func(usual, other func(*patching)) []patchKernel {
		return []patchKernel{{run: usual, rows: 1, columns: 7}, {run: other, rows: 2, columns: 4}}
	}
	declarePatches(kernel.AVX2, lanes, patchSet{pays: paysAVX2, kernels: map[arithmetic][]patchKernel{
		floats:  sizes(patchFloats1x7AVX2, patchFloats2x4AVX2),
		widened: sizes(patchWidened1x7AVX2, patchWidened2x4AVX2),
	}})
}

// paysAVX2 chooses the layers for which patches as small as 16 registers allow are the fastest way.
func paysAVX2(v *kernel.Conv) bool {
	run, dilated := v.Window[1], v.Dilation != ops.HW{1, 1}
	switch {
	case run > 5: // The routines are not unrolled for it.
		return false
	case intmath.CeilDiv(v.Out[1], v.Dilation[1]) < 7: // too narrow for the other routines' strips
		return true
	case v.Input.DType == ops.Float32:
		// Only sweep is faster. But if a patch's columns all fall in one cache set, so is the ring.
		return dilated && 4*v.Channels*v.Dilation[1]%(2*aliasingStep) != 0
	}
	// The ring multiplies two taps at once, which repays its copying when each input meets many.
	return dilated || run == 3 || v.Stride[1] == 2
}
