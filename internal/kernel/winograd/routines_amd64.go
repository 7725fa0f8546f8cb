//go:build !purego

package winograd

import "github.com/opexplorer/opexplorer/internal/kernel"

func init() {
	routineSets[kernel.AVX2] = &routines{
		schemes: []transforms{
			transformsAVX2(f2, "winograd/f2", input2AVX2, output2AVX2),
			transformsAVX2(f4, "winograd/f4", input4AVX2, output4AVX2),
		},
		multiply: multiplyAVX2, multiplyCycles: 1.1 / 16, transformCycles: 0.45,
	}
}

// transformsAVX2 wraps a scheme's routines in the proof of their bounds. The
// driver answers for the pixels.
func transformsAVX2(s *scheme, name string,
	input func(tile *float32, pitch int, pixels **float32, depth, ahead int, scratch *float32),
	output func(pixels **float32, first, ahead int, keep *uint32, products, bias, limits *float32, peaks *uint32),
) transforms {
	return transforms{
		scheme: s, name: kernel.Declare(kernel.AVX2, name),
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

func multiplyAVX2(products, tiles, weights []float32, points, pitch, count, depth int) {
	const chunkWeightBytes = 4 * lanes * panelWidth
	strips := ceilDiv(count, stripTiles)
	_, _ = products[count*productSize-1], weights[points*depth*panelWidth-1]
	_ = tiles[(points-1)*pitch+strips*ceilDiv(depth, lanes)*chunkSize-1]
	multiplyPanelAVX2(&products[0], &tiles[0], &weights[0], points, pitch, count, depth, ceilDiv(chunkWeightBytes, strips))
}
