package ref

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/opexplorer/opexplorer/ops"
)

// resizedAxis says where the outputs along one axis sample the input, and with what weights.
type resizedAxis struct {
	*ops.Resize
	axis, in, out int
	scale         float64
	unit          float64  // of the arithmetic in which libraries find positions and weights
	samplings     sync.Map // of each output
}

// weightedTap is an input cell on one axis. slack is how far from weight a right implementation's may be.
type weightedTap struct {
	cell          int
	weight, slack float64
}

// newResizedAxis returns the axis of entry i in Size and Scale.
func newResizedAxis(op *ops.Resize, x ops.Spec, i int) *resizedAxis {
	f, rank := formatOf(x.DType), len(x.Shape)
	a := &resizedAxis{Resize: op, axis: rank - max(len(op.Size), len(op.Scale)) + i, unit: f.references * f.unit}
	if op.Interpolation == ops.InterpolationNearest {
		a.unit = formatOf(ops.Float32).unit
	}
	if len(op.Axes) > 0 {
		a.axis = mod(op.Axes[i], rank)
	}
	a.in = x.Shape[a.axis]
	if len(op.Size) > 0 {
		a.out = op.Size[i]
	} else {
		a.out = int(float32(a.in) * op.Scale[i])
	}
	a.scale = float64(a.out) / float64(a.in)
	if len(op.Scale) > 0 {
		a.scale = float64(op.Scale[i])
	}
	return a
}

// position returns where output o samples the input, given a way to divide by the scale.
func position[T float32 | float64](a *resizedAxis, o int, unscale func(T) T) float64 {
	switch {
	case a.out == 1 && (a.Coordinates == ops.CoordinatesAlignCorners || a.Coordinates == ops.CoordinatesPyTorchHalfPixel):
		return 0
	case a.Coordinates == ops.CoordinatesAlignCorners || a.Coordinates == ops.CoordinatesAsymmetric:
		return float64(unscale(T(o)))
	case a.Coordinates == ops.CoordinatesHalfPixelUnshifted:
		return float64(unscale(T(o) + 0.5))
	case a.Coordinates == ops.CoordinatesHalfPixelSymmetric:
		return float64(T((float64(a.in)-float64(a.out)/a.scale)/2) + unscale(T(o)+0.5) - 0.5)
	}
	return float64(unscale(T(o)+0.5) - 0.5)
}

// ratio returns 1/scale as a fraction. Aligned corners count the gaps between cells.
func (a *resizedAxis) ratio() (inputs, outputs float64) {
	switch {
	case a.Coordinates == ops.CoordinatesAlignCorners:
		return float64(a.in - 1), float64(max(a.out-1, 1))
	case len(a.Scale) > 0:
		return 1, a.scale
	}
	return float64(a.in), float64(a.out)
}

func (a *resizedAxis) exactPosition(o int) float64 {
	inputs, outputs := a.ratio()
	return position(a, o, func(v float64) float64 { return v * inputs / outputs })
}

// multipliedPosition is in float32, as TFLite and PyTorch compute it.
func (a *resizedAxis) multipliedPosition(o int) float64 {
	inputs, outputs := a.ratio()
	return position(a, o, func(v float32) float32 { return float32(v * (float32(inputs) / float32(outputs))) })
}

// dividedPosition is in float32, as ONNX Runtime computes it.
func (a *resizedAxis) dividedPosition(o int) float64 {
	inputs, outputs := 1.0, a.scale
	if a.Coordinates == ops.CoordinatesAlignCorners {
		inputs, outputs = a.ratio()
	}
	return position(a, o, func(v float32) float32 { return v * float32(inputs) / float32(outputs) })
}

// nearestPosition is the one that chooses the nearest cell.
func (a *resizedAxis) nearestPosition(o int) float64 {
	if len(a.Scale) > 0 {
		return a.dividedPosition(o)
	}
	return a.multipliedPosition(o)
}

// positions returns the exact position, and after it the others that runtimes use.
func (a *resizedAxis) positions(o int) []float64 {
	all, length := []float64{a.exactPosition(o)}, a.scale*float64(a.in)
	nearest, whole := a.Interpolation == ops.InterpolationNearest, math.Abs(length-float64(a.out)) < 0x1p-22*length
	bySize := &resizedAxis{Resize: &ops.Resize{Coordinates: a.Coordinates}, in: a.in, out: a.out}
	bySize.scale = float64(a.out) / float64(a.in)
	if nearest {
		all = append(all, a.multipliedPosition(o), a.dividedPosition(o))
	}
	if nearest && a.Coordinates != ops.CoordinatesAlignCorners { // ONNX's reference divides in float64.
		all = append(all, position(a, o, func(v float64) float64 { return v / a.scale }))
	}
	// A scale may stand for the ratio of the lengths. PyTorch ignores it if the nearest cells double.
	doubles := a.out == 2*a.in && a.Coordinates == ops.CoordinatesAsymmetric && a.Nearest == ops.NearestFloor
	if nearest && (whole || doubles) {
		all = append(all, bySize.exactPosition(o), bySize.multipliedPosition(o))
	}
	if a.Coordinates == ops.CoordinatesPyTorchHalfPixel && a.out == 1 { // ONNX's reference departs from its text.
		all = append(all, -0.5)
	}
	if a.Interpolation == ops.InterpolationLinear && a.squeeze() == 1 && all[0] < 0 {
		all = append(all, 0) // PyTorch moves it inside, and then also reads the second cell.
	}
	if whole {
		return all
	}
	// The scale gives no whole length. ONNX's reference does not round it, and
	// ONNX Runtime and PyTorch copy an input whose length stays as it is.
	if a.Coordinates == ops.CoordinatesAlignCorners && length > 1 {
		all = append(all, float64(o)*float64(a.in-1)/(length-1))
	}
	if a.Coordinates == ops.CoordinatesPyTorchHalfPixel {
		all = append(all, (float64(o)+0.5)/a.scale-0.5)
	}
	if a.out == a.in {
		all = append(all, float64(o))
	}
	return all
}

func (a *resizedAxis) clamp(cell float64) int { return int(min(max(cell, 0), float64(a.in-1))) }

func (a *resizedAxis) nearest(p float64) int {
	return a.clamp([...]float64{
		ops.NearestHalfDown: math.Ceil(p - 0.5), ops.NearestHalfUp: math.Floor(p + 0.5),
		ops.NearestFloor: math.Floor(p), ops.NearestCeil: math.Ceil(p),
	}[a.Nearest])
}

// squeeze is what a distance is multiplied by before the filter sees it.
func (a *resizedAxis) squeeze() float64 {
	if a.Antialias {
		return min(a.scale, 1)
	}
	return 1
}

// reach is the distance at which the filter ends.
func (a *resizedAxis) reach() float64 {
	return [...]float64{0.5, 1 / a.squeeze(), 2 / a.squeeze()}[a.Interpolation]
}

// filter returns the weight at a distance: a tent, or Keys's cubic.
func (a *resizedAxis) filter(distance float64) float64 {
	d, slope := math.Abs(distance)*a.squeeze(), float64(cmp.Or(a.CubicA, -0.75))
	switch {
	case a.Interpolation == ops.InterpolationLinear:
		return max(1-d, 0)
	case d <= 1:
		return (d - 1) * ((slope+2)*d*d - d - 1)
	case d < 2:
		return slope * (d - 1) * (d - 2) * (d - 2)
	}
	return 0
}

// weights returns that of each cell for a position, and the total by which they were divided to add up to 1.
func (a *resizedAxis) weights(p float64) (weights map[int]float64, total float64) {
	if a.Interpolation == ops.InterpolationNearest {
		return map[int]float64{a.nearest(p): 1}, 1
	}
	weights = map[int]float64{}
	for i := math.Ceil(p - a.reach()); i <= p+a.reach(); i++ {
		if cell := a.clamp(i); !a.ExcludeOutside || float64(cell) == i {
			weights[cell] += a.filter(i - p)
			total += a.filter(i - p)
		}
	}
	if total == 0 { // The position is out of the input's reach.
		return map[int]float64{a.clamp(p): 1}, 1
	}
	for cell := range weights {
		weights[cell] /= total
	}
	return weights, total
}

// sampling is how one output reads an axis.
type sampling struct {
	taps  []weightedTap // the cells that it may read, in order
	noise float64       // what rounding may add to the weights, all together
}

func (a *resizedAxis) sample(o int) *sampling {
	if s, known := a.samplings.Load(o); known {
		return s.(*sampling)
	}
	positions, slacks := a.positions(o), map[int]float64{}
	own, total := a.weights(positions[0])
	// A position takes four roundings. For the nearest cell, the usual ways to round are among the positions.
	shift := 4 * a.unit * (math.Abs(positions[0]) + 1)
	switch {
	case a.Coordinates == ops.CoordinatesHalfPixelSymmetric:
		shift += 2 * a.unit * float64(a.in)
	case a.Interpolation == ops.InterpolationNearest:
		shift = 0
	}
	for _, p := range positions {
		for _, sign := range []float64{-1, 1} {
			other, _ := a.weights(p + sign*shift)
			for _, cells := range []map[int]float64{own, other} {
				for cell := range cells {
					slacks[cell] = max(slacks[cell], math.Abs(other[cell]-own[cell]))
				}
			}
		}
	}
	// A weight takes one rounding or, since the terms of a cubic cancel, many.
	s := &sampling{noise: [...]float64{0, 1, 12}[a.Interpolation] * a.unit * 2 * a.reach() / math.Abs(total)}
	for cell, slack := range slacks {
		s.taps = append(s.taps, weightedTap{cell, own[cell], slack})
	}
	slices.SortFunc(s.taps, func(s, t weightedTap) int { return s.cell - t.cell })
	a.samplings.Store(o, s)
	return s
}

// fixedPosition counts in 1024ths of a cell, as TFLite's bilinear kernel for int8 does.
func (a *resizedAxis) fixedPosition(o int) float64 {
	inputs, outputs := a.ratio()
	step := (1024*int(inputs) + int(outputs)/2) / int(outputs)
	if a.Coordinates == ops.CoordinatesHalfPixel {
		return float64(o*step+step/2-512) / 1024
	}
	return float64(o*step) / 1024
}

// fusedPosition is multipliedPosition with a fused multiply-add.
func (a *resizedAxis) fusedPosition(o int) float64 {
	inputs, outputs := a.ratio()
	step := float64(float32(inputs) / float32(outputs))
	return float64(float32(position(a, o, func(v float64) float64 { return v * step })))
}

// twoTaps returns the cells around a position, with weights in float32. Beyond an end, both are the cell there.
func (a *resizedAxis) twoTaps(p float64) [2]weightedTap {
	lower, upper := a.clamp(math.Floor(p)), a.clamp(math.Ceil(p))
	beyond := float32(p - float64(lower))
	return [2]weightedTap{{cell: lower, weight: float64(1 - beyond)}, {cell: upper, weight: float64(beyond)}}
}

// formula writes the position of output o with its numbers.
func (a *resizedAxis) formula(o int) string {
	inputs, outputs := a.ratio()
	unscale := fmt.Sprintf("· %v/%v", inputs, outputs)
	if len(a.Scale) > 0 && a.Coordinates != ops.CoordinatesAlignCorners {
		unscale = fmt.Sprintf("/ %.7g", a.scale)
	}
	switch {
	case a.out == 1 && (a.Coordinates == ops.CoordinatesAlignCorners || a.Coordinates == ops.CoordinatesPyTorchHalfPixel):
		return "0 for a single output"
	case a.Coordinates == ops.CoordinatesAlignCorners || a.Coordinates == ops.CoordinatesAsymmetric:
		return fmt.Sprintf("%d %s", o, unscale)
	case a.Coordinates == ops.CoordinatesHalfPixelUnshifted:
		return fmt.Sprintf("(%d + 0.5) %s", o, unscale)
	case a.Coordinates == ops.CoordinatesHalfPixelSymmetric:
		return fmt.Sprintf("(%d + 0.5) %s − 0.5 + (%d − %d %[2]s)/2", o, unscale, a.in, a.out)
	}
	return fmt.Sprintf("(%d + 0.5) %s − 0.5", o, unscale)
}

// mostShares is how many weights a step spells out.
const mostShares = 4

// explain records the position of output o, and the weights around it or the cell that is nearest.
func (a *resizedAxis) explain(o int, t *Trace) {
	name := fmt.Sprint("axis ", a.axis)
	if a.Interpolation != ops.InterpolationNearest {
		t.step(name, a.exactPosition(o), "samples at %s", a.formula(o))
		var shares []string
		for _, tap := range a.sample(o).taps {
			if tap.weight != 0 {
				shares = append(shares, fmt.Sprintf("%.4g on cell %d", tap.weight, tap.cell))
			}
		}
		if len(shares) > mostShares {
			shares = slices.Replace(shares, mostShares-2, len(shares)-1, "…")
		}
		t.step("weights", 1, "%s", strings.Join(shares, " + "))
		return
	}
	p := a.nearestPosition(o)
	t.step(name, p, "samples at %s", a.formula(o))
	rule := [...]string{"rounded with ties down", "rounded with ties up", "rounded down", "rounded up"}[a.Nearest]
	t.step("cell", float64(a.nearest(p)), "%v, %s, within 0 to %d", p, rule, a.in-1)
}
