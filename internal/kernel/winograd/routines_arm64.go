//go:build !purego

package winograd

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	// The cycles are not measured: they are AVX2's, for vectors half as wide.
	r := &routines{lanes: 8, width: 16, cycles: 0.9}
	r.assemble(kernel.NEON, f2, input2NEON, output2NEON)
	r.assemble(kernel.NEON, f4, input4NEON, output4NEON)
	table[kernel.NEON] = r
}
