package conv

import "github.com/opexplorer/opexplorer/internal/kernel"

// Transposer returns an instruction set's function that sets
// dst[j·dstPitch+i] = src[i·srcPitch+j] for i < rows and j < cols.
func Transposer(config kernel.Config) func(dst []float32, dstPitch int, src []float32, srcPitch, rows, cols int) {
	t := transposers[config.ISA]
	t.log = config.Log
	return t.transpose
}
