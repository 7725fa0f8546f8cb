package resize

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

// axis is one that is resized.
type axis struct {
	op             *ops.Resize
	index, in, out int
	scale          float64
}

func (a axis) isIdentity() bool {
	return a.in == a.out && a.scale == 1 && a.op.Coordinates != ops.CoordinatesHalfPixelUnshifted
}

// rule gives the position of output o as (o + before)·inputs/outputs + shift − after.
type rule struct{ before, inputs, outputs, shift, after float64 }

func (a axis) rule() rule {
	r := rule{before: 0.5, inputs: float64(a.in), outputs: float64(a.out), after: 0.5}
	if len(a.op.Scale) > 0 {
		r.inputs, r.outputs = 1, a.scale
	}
	switch coordinates := a.op.Coordinates; {
	case a.out == 1 && (coordinates == ops.CoordinatesAlignCorners || coordinates == ops.CoordinatesPyTorchHalfPixel):
		return rule{outputs: 1}
	case coordinates == ops.CoordinatesAlignCorners:
		return rule{inputs: float64(a.in - 1), outputs: float64(a.out - 1)}
	case coordinates == ops.CoordinatesAsymmetric:
		r.before, r.after = 0, 0
	case coordinates == ops.CoordinatesHalfPixelUnshifted:
		r.after = 0
	case coordinates == ops.CoordinatesHalfPixelSymmetric:
		r.shift = (float64(a.in) - float64(a.out)/a.scale) / 2
	}
	return r
}

func (a axis) position(o int) float64 {
	r := a.rule()
	return (float64(o)+r.before)*r.inputs/r.outputs + r.shift - r.after
}

// position32 is in the arithmetic that [ops.Resize] gives for the nearest cell.
func (a axis) position32(o int) float32 {
	r := a.rule()
	from, inputs, outputs := float32(o)+float32(r.before), float32(r.inputs), float32(r.outputs)
	scaled := float32(from * (inputs / outputs))
	if len(a.op.Scale) > 0 {
		scaled = from * inputs / outputs
	}
	return float32(r.shift) + scaled - float32(r.after)
}

func (a axis) inside(cell int) int { return min(max(cell, 0), a.in-1) }

func (a axis) nearest(o int) int {
	whole := math.Floor(float64(a.position32(o)))
	beyond := float64(a.position32(o)) - whole
	up := [...]bool{
		ops.NearestHalfDown: beyond > 0.5, ops.NearestHalfUp: beyond >= 0.5, ops.NearestCeil: beyond > 0,
	}[a.op.Nearest]
	if up {
		whole++
	}
	return a.inside(int(whole))
}

// widening is how much wider than usual the filter is.
func (a axis) widening() float64 {
	if a.op.Antialias && a.scale < 1 {
		return 1 / a.scale
	}
	return 1
}

// radius is the distance from which cells have no weight.
func (a axis) radius() float64 {
	if a.op.Interpolation == ops.InterpolationCubic {
		return 2 * a.widening()
	}
	return a.widening()
}

// taps is the most cells that an output reads.
func (a axis) taps() int { return min(int(math.Ceil(2*a.radius())), max(a.in, 2)) }

func (a axis) filter(distance float64) float64 {
	d, slope := math.Abs(distance)/a.widening(), float64(a.op.CubicA)
	if slope == 0 {
		slope = -0.75
	}
	switch {
	case a.op.Interpolation == ops.InterpolationLinear:
		return max(1-d, 0)
	case d < 1:
		return ((slope+2)*d-(slope+3))*d*d + 1
	case d < 2:
		return (((d-5)*d+8)*d - 4) * slope
	}
	return 0
}

// weigh sets the taps of output o. Those that it does not need repeat a cell, with no weight.
func (a axis) weigh(o int, cells []int, weights []float64) {
	p, total := a.position(o), 0.0
	from, to := int(math.Floor(p-a.radius()))+1, int(math.Ceil(p+a.radius()))-1
	first := a.inside(from)
	last := min(a.inside(to), first+len(cells)-1)
	clear(weights)
	for i := from; i <= to; i++ {
		if cell := a.inside(i); cell <= last && (cell == i || !a.op.ExcludeOutside) {
			weight := a.filter(float64(i) - p)
			weights[cell-first] += weight
			total += weight
		}
	}
	if total == 0 { // Only the end is near.
		weights[min(a.inside(int(p)), last)-first], total = 1, 1
	}
	for tap := range cells {
		cells[tap], weights[tap] = min(first+tap, last), weights[tap]/total
	}
}
