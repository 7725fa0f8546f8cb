//go:build !purego

package conv

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	coders[kernel.NEON] = coder{
		widenName: kernel.Declare(kernel.NEON, "conv/widen"), widen: widenNEON, widenLeast: 16,
		fixed:      scaler{kernel.Declare(kernel.NEON, "conv/requantize-fixed"), requantizeFixedNEON},
		float:      scaler{kernel.Declare(kernel.NEON, "conv/requantize-float"), requantizeFloatNEON},
		transposer: assembledTransposer(kernel.NEON, 8, transposeBytesNEON),
	}
	transposers[kernel.NEON] = assembledTransposer(kernel.NEON, 4, transposeSquaresNEON)
}
