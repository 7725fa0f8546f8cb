//go:build !purego

package conv

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	coders[kernel.AVX2] = coder{
		widenName: kernel.Declare(kernel.AVX2, "conv/widen"), widen: widenAVX2, widenLeast: 16,
		fixed:      scaler{kernel.Declare(kernel.AVX2, "conv/requantize-fixed"), requantizeFixedAVX2},
		float:      scaler{kernel.Declare(kernel.AVX2, "conv/requantize-float"), requantizeFloatAVX2},
		transposer: assembledTransposer(kernel.AVX2, 8, transposeBytesAVX2),
	}
	t := assembledTransposer(kernel.AVX2, 8, transposeSquaresAVX2)
	t.interleave, t.deinterleave = interleaveAVX2, deinterleaveAVX2
	t.narrowName = kernel.Declare(kernel.AVX2, "conv/transpose-narrow")
	transposers[kernel.AVX2] = t
}
