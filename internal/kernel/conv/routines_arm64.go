//go:build !purego

package conv

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	c := coder{transposer: assembledTransposer(kernel.NEON, 8, transposeBytesNEON)}
	if kernel.HasDotProduct {
		c.flip = recoder{kernel.Declare(kernel.NEON, "conv/flip"), 16, flipNEON}
	} else {
		c.widen = recoder{kernel.Declare(kernel.NEON, "conv/widen"), 16, widenNEON}
	}
	coders[kernel.NEON] = c
	transposers[kernel.NEON] = assembledTransposer(kernel.NEON, 4, transposeSquaresNEON)
}
