//go:build !purego

package conv

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	c := coder{
		widen:      recoder{kernel.Declare(kernel.AVX2, "conv/widen"), 16, widenAVX2},
		transposer: assembledTransposer(kernel.AVX2, 8, transposeBytesAVX2),
	}
	coders[kernel.AVX2] = c
	if kernel.HasVNNI {
		c.flip = recoder{kernel.Declare(kernel.AVX512, "conv/flip"), 1, flipAVX512}
		coders[kernel.AVX512] = c
	}

	t := assembledTransposer(kernel.AVX2, 8, transposeSquaresAVX2)
	t.interleave, t.deinterleave = interleaveAVX2, deinterleaveAVX2
	t.narrowName = kernel.Declare(kernel.AVX2, "conv/transpose-narrow")
	transposers[kernel.AVX2] = t
}
