// Package field computes receptive fields: which input cells an output of a
// deep layer depends on, by closed formulas and by tracing.
package field

import "github.com/opexplorer/opexplorer/ops"

// Kind says how a layer's rows and columns depend on those of its inputs.
type Kind uint8

// The kinds of step.
const (
	Unknown    Kind = iota
	Pointwise       // output (i, j) reads (i, j) of each input, or an input's only cell
	Window          // tap t of output o reads o·Stride − Before + t·Dilation; an explicit pad is a 1×1 window
	Transposed      // input i adds to outputs i·Stride − Before + t·Dilation
	Resize          // output o reads Window cells, 1 or 2, around o·In/Out
	Flat            // the output has no rows and columns, as after a dense layer
)

// Step is all that a receptive field needs to know of a layer.
type Step struct {
	Kind Kind
	// Geometry is resolved. Of a Resize it has In, Out and Window.
	ops.Geometry
	// AlignCorners and HalfPixel say where a Resize samples: at
	// o·(In−1)/(Out−1), or at (o+½)·In/Out − ½.
	AlignCorners, HalfPixel bool
	// Why says what makes the step Unknown or Flat.
	Why string
}

// MultiplyAdds counts the products of a convolution, taps on padding included.
// Every filter is applied once at each output or, if transposed, at each input.
func (s Step) MultiplyAdds() float64 {
	places, work := s.Out, 1.0
	if s.Kind == Transposed {
		places = s.In
	}
	for _, n := range []int{s.Batch, places[0], places[1], s.Filters, s.Channels / s.Groups, s.Window[0], s.Window[1]} {
		work *= float64(n)
	}
	return work
}
