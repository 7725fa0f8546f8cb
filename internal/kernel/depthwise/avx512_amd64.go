//go:build !purego

package depthwise

import (
	"fmt"

	"golang.org/x/sys/cpu"

	"github.com/opexplorer/opexplorer/internal/kernel"
)

func init() {
	kernels := map[arithmetic][]patchKernel{}
	patchKernels[kernel.AVX512] = kernels
	add := func(a arithmetic, name string, tall, wide func(*patching)) {
		for _, k := range []patchKernel{{run: tall, rows: 3, columns: 7}, {run: wide, rows: 2, columns: 8}} {
			k.arithmetic = a
			k.name = kernel.Declare(kernel.AVX512, fmt.Sprintf("depthwise/patch-%s-%dx%d", name, k.rows, k.columns))
			kernels[a] = append(kernels[a], k)
		}
	}
	add(floats, "f32", patchFloats3x7AVX512, patchFloats2x8AVX512)
	add(widened, "i8", patchWidened3x7AVX512, patchWidened2x8AVX512)
	if kernel.HasVNNI && cpu.X86.HasAVX512VBMI {
		add(quads, "vnni", patchQuads3x7AVX512, patchQuads2x8AVX512)
	}
}
