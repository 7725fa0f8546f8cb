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

// view places an image's elements in memory:
//
//	offset(n,i,j,c) = n·image + i·row + j·pixel + c·channel
type view struct{ image, row, pixel, channel int }

func viewOf(layout ops.Layout, size ops.HW, channels int) view {
	area := size[0] * size[1]
	if layout == ops.NHWC || area == 1 {
		return view{image: area * channels, row: size[1] * channels, pixel: channels, channel: 1}
	}
	return view{image: area * channels, row: size[1], pixel: 1, channel: area}
}

func (v view) offset(n, i, j int) int { return n*v.image + i*v.row + j*v.pixel }
