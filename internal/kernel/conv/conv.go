// Package conv computes dense, grouped and masked convolutions directly.
//
// The output is cut into blocks of positions. A block's input is staged once,
// padded and with channels last, unless it can be read where it lies. The
// filters are packed into panels, and package gemm multiplies one panel with
// a list of positions; a mask only shortens that list. The order in which an
// output's products are added depends on its panel alone, never on the blocks
// or threads.
package conv

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/gemm"
	"github.com/opexplorer/opexplorer/ops"
)

// New prepares a convolution of any type and grouping. If every Run is given a
// second input, that is the mask of an [ops.MaskConv].
func New(v *kernel.Conv, config kernel.Config) kernel.Program {
	switch v.Input.DType {
	case ops.Float32:
		return newFloat(v, config, gemm.Float32, transposers.For(config.ISA))
	case ops.Float64:
		return newFloat(v, config, gemm.Float64, transposer[float64]{run: transposeGo[float64]})
	}
	return newQuantized(v, config)
}
