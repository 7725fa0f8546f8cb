//go:build !purego

package conv

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	float32Kernels[kernel.NEON] = []microKernel[float32, float32]{
		assembled(kernel.NEON, "f32-16", shape{width: 16, groups: 1, step: 1}, gemm16NEON),
		assembled(kernel.NEON, "f32-8", shape{width: 8, groups: 1, step: 1}, gemm8NEON),
		assembled(kernel.NEON, "f32-4", shape{width: 4, groups: 1, step: 1}, gemm4NEON),
	}
	int16Kernels[kernel.NEON] = []microKernel[int16, int32]{
		assembled(kernel.NEON, "8bit-16", shape{width: 16, groups: 1, step: 1}, gemm16Int16NEON),
		assembled(kernel.NEON, "8bit-8", shape{width: 8, groups: 1, step: 1}, gemm8Int16NEON),
	}
	coders[kernel.NEON] = coder{
		widenName: kernel.Declare(kernel.NEON, "conv/widen"), widen: widenNEON,
		fixed:      scaler{kernel.Declare(kernel.NEON, "conv/requantize-fixed"), requantizeFixedNEON},
		float:      scaler{kernel.Declare(kernel.NEON, "conv/requantize-float"), requantizeFloatNEON},
		transposer: assembledTransposer(kernel.NEON, 8, transposeBytesNEON),
	}
	transposers[kernel.NEON] = assembledTransposer(kernel.NEON, 4, transposeSquaresNEON)
}

//go:noescape
func gemm16NEON(out *float32, targets *int, in *float32, starts *int, count int, runs *int, runCount, depth int, weights *float32, bias, limits *float32)

//go:noescape
func gemm8NEON(out *float32, targets *int, in *float32, starts *int, count int, runs *int, runCount, depth int, weights *float32, bias, limits *float32)

//go:noescape
func gemm4NEON(out *float32, targets *int, in *float32, starts *int, count int, runs *int, runCount, depth int, weights *float32, bias, limits *float32)

//go:noescape
func gemm16Int16NEON(out *int32, targets *int, in *int16, starts *int, count int, runs *int, runCount, depth int, weights *int16, bias, limits *int32)

//go:noescape
func gemm8Int16NEON(out *int32, targets *int, in *int16, starts *int, count int, runs *int, runCount, depth int, weights *int16, bias, limits *int32)

//go:noescape
func transposeSquaresNEON(dst *float32, dstPitch int, src *float32, srcPitch, rows, cols int)

//go:noescape
func transposeBytesNEON(dst *byte, dstPitch int, src *byte, srcPitch, rows, cols int)

//go:noescape
func widenNEON(dst *int16, src *byte, n, flip, zero int)

//go:noescape
func requantizeFixedNEON(dst *byte, pitch int, sums *int32, pixels int, table *uint32)

//go:noescape
func requantizeFloatNEON(dst *byte, pitch int, sums *int32, pixels int, table *uint32)
