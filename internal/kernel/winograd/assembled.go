//go:build (amd64 || arm64) && !purego

package winograd

import "github.com/opexplorer/opexplorer/internal/kernel"

// assemble adds a scheme, whose routines it wraps in the proof of their bounds.
// The driver answers for the pixels.
func (r *routines) assemble(isa *kernel.ISA, s *scheme,
	input func(tile *float32, pitch int, pixels **float32, depth, ahead int, scratch *float32),
	output func(pixels **float32, first, ahead int, keep *uint32, products, bias, limits *float32, peaks *uint32),
) {
	r.schemes = append(r.schemes, transforms{
		scheme: s, name: s.declare(isa),
		input: func(tile []float32, pitch int, pixels *[maxPoints]*float32, depth, ahead int, scratch []float32) {
			_, _ = tile[(s.points()-1)*pitch+depth-1], scratch[maxPoints*r.lanes-1]
			input(&tile[0], pitch, &pixels[0], depth, ahead, &scratch[0])
		},
		output: func(to *target, first, ahead int, products []float32, f *finish) {
			_, _, _ = products[maxPoints*r.width-1], f.bias[r.width-1], f.peaks[2*r.width-1]
			output(&to.pixels[0], first, ahead, &to.keep[0], &products[0], &f.bias[0], &f.limits[0], &f.peaks[0])
		},
	})
}
