// Package field computes receptive fields: which input cells an output of a
// deep layer depends on, by closed formulas and by tracing.
package field

import "github.com/opexplorer/opexplorer/ops"

// Step is the resolved window of a stack's layer.
type Step struct {
	ops.Geometry
	// Transposed says that input i adds to outputs i·Stride − Before + t·Dilation.
	Transposed bool
}

// MultiplyAdds counts the products of a convolution, taps on padding included.
// Every filter is applied once at each output or, if transposed, at each input.
func (s Step) MultiplyAdds() float64 {
	places, work := s.Out, 1.0
	if s.Transposed {
		places = s.In
	}
	for _, n := range []int{s.Batch, places[0], places[1], s.Filters, s.Channels / s.Groups, s.Window[0], s.Window[1]} {
		work *= float64(n)
	}
	return work
}
