//go:build (amd64 || arm64) && !purego

package winograd

import (
	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/kernel"
)

// assembled wraps a scheme's routines in the proof of their bounds. The
// driver answers for the pixels.
func assembled(isa kernel.ISA, s *scheme, name string,
	input func(tile *float32, pitch int, pixels **float32, depth, ahead int, scratch *float32),
	output func(pixels **float32, first, ahead int, keep *uint32, products, bias, limits *float32, peaks *uint32),
) transforms {
	return transforms{
		scheme: s, name: kernel.Declare(isa, name),
		input: func(tile []float32, pitch int, pixels *[maxPoints]*float32, depth, ahead int, scratch []float32) {
			_, _ = tile[(s.points()-1)*pitch+channelOffset(depth-1, depth)], scratch[maxPoints*lanes-1]
			input(&tile[0], pitch, &pixels[0], depth, ahead, &scratch[0])
		},
		output: func(to *target, first, ahead int, products []float32, f *finish) {
			_ = products[productSize-1]
			output(&to.pixels[0], first, ahead, &to.keep[0], &products[0], &f.bias[0], &f.limits[0], &f.peaks[0][0])
		},
	}
}

// proveMultiply panics unless a multiplication of whole strips stays within its slices.
func proveMultiply(products, tiles, weights []float32, points, pitch, count, depth int) {
	_, _ = products[count*productSize-1], weights[points*depth*panelWidth-1]
	_ = tiles[(points-1)*pitch+intmath.CeilDiv(count, stripTiles)*intmath.CeilDiv(depth, lanes)*chunkSize-1]
}
