//go:build !purego

package depthwise

import (
	"golang.org/x/sys/cpu"

	"github.com/opexplorer/opexplorer/internal/kernel"
)

// init follows that of AVX2, whose routines serve for the rest.
func init() {
	r := *table[kernel.AVX2]
	r.stencils = append([]stencilKernel{declareStencil(kernel.AVX512, stencilAVX512)}, r.stencils...)
	table[kernel.AVX512] = &r

	sizes := func(usual, other func(*patching)) []patchKernel {
		return []patchKernel{{run: usual, rows: 3, columns: 7}, {run: other, rows: 2, columns: 8}}
	}
	kernels := map[arithmetic][]patchKernel{
		floats:  sizes(patchFloats3x7AVX512, patchFloats2x8AVX512),
		widened: sizes(patchWidened3x7AVX512, patchWidened2x8AVX512),
	}
	if kernel.HasVNNI && cpu.X86.HasAVX512VBMI {
		kernels[quads] = sizes(patchQuads3x7AVX512, patchQuads2x8AVX512)
	}
	declarePatches(kernel.AVX512, 16, patchSet{kernels: kernels})
}
