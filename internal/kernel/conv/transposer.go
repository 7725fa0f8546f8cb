package conv

import "github.com/opexplorer/opexplorer/internal/kernel"

// Transposer returns an instruction set's function that sets
// dst[j·dstPitch+i] = src[i·srcPitch+j] for i < rows and j < cols.
func Transposer(isa kernel.ISA) func(dst []float32, dstPitch int, src []float32, srcPitch, rows, cols int) {
	return transposers[isa].transpose
}
