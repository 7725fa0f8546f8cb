//go:build !purego

package winograd

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	r := &routines{lanes: 8, width: 16, cycles: 0.45}
	r.assemble(kernel.AVX2, f2, input2AVX2, output2AVX2)
	r.assemble(kernel.AVX2, f4, input4AVX2, output4AVX2)
	table[kernel.AVX2] = r
}
