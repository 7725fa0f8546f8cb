package layerwise

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

// Figures say how far a dumped tensor is from the model's. Codes count as the real values that they stand for.
type Figures struct {
	// MaxError is the largest |got − want|. It is +Inf, and the others are NaN, if only one side of a cell is finite.
	MaxError float64
	// SNR is 10·log₁₀(Σ want² / Σ (got − want)²), in decibels: +Inf for equal tensors.
	SNR float64
	// Cosine is that of the angle between the tensors: 1 if both are zero, and 0 if one is.
	Cosine float64
}

// figuresOf returns nil unless both tensors are there, with one shape.
func figuresOf(want, got ops.AnyTensor) *Figures {
	if want == nil || !slices.Equal(want.Spec().Shape, got.Spec().Shape) {
		return nil
	}
	if got.Spec().DType.IsFloat() != want.Spec().DType.IsFloat() && len(want.Spec().Quantization.Scale) > 0 {
		return nil // One has codes, and the other may not.
	}
	d := measure(want, got)
	if math.IsInf(d.largest, 1) {
		return &Figures{d.largest, math.NaN(), math.NaN()}
	}
	f := &Figures{MaxError: d.largest, SNR: math.Inf(1), Cosine: 1}
	if scales := want.Spec().Quantization.Scale; len(scales) > 0 {
		f.MaxError *= float64(slices.Max(scales))
	}
	if d.typical > 0 {
		f.SNR, f.Cosine = 20*math.Log10(d.want/d.typical), 0
	}
	if d.typical > 0 && d.want*d.got > 0 {
		f.Cosine = cosine(d.want, d.got, d.typical)
	}
	return f
}

// cosine is that of the angle between a triangle's sides a and b.
func cosine(a, b, c float64) float64 { return min(max((a*a+b*b-c*c)/(2*a*b), -1), 1) }

// distance is the largest error in a tensor, and the root mean square of its errors.
type distance struct{ largest, typical float64 }

func (d distance) within(limit distance) bool {
	return d.largest <= limit.largest && d.typical <= limit.typical
}

func (d distance) times(factor float64) distance {
	return distance{factor * d.largest, factor * d.typical}
}

// difference compares two tensors in their own units: codes count from want's zero point.
type difference struct {
	distance
	want, got float64 // root mean squares, of the finite cells
}

// measure takes tensors of one length. NaN equals NaN, and is infinitely far from all else.
func measure(want, got ops.AnyTensor) (d difference) {
	spec := want.Spec()
	count, zero := spec.Shape.Len(), float64(spec.Quantization.ZeroPointOf(0))
	for offset := range count {
		w, g := want.Float(offset)-zero, got.Float(offset)-zero
		miss := math.Abs(g - w)
		if finite(miss) {
			d.want += w * w
			d.got += g * g
		} else {
			miss = gap(w, g)
		}
		d.typical += miss * miss
		if miss > d.largest {
			d.largest = miss
		}
	}
	root := func(sum float64) float64 { return math.Sqrt(sum / float64(max(count, 1))) }
	d.typical, d.want, d.got = root(d.typical), root(d.want), root(d.got)
	return d
}

func gap(want, got float64) float64 {
	if want == got || math.IsNaN(want) && math.IsNaN(got) {
		return 0
	}
	if miss := math.Abs(got - want); finite(miss) {
		return miss
	}
	return math.Inf(1)
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// mapped returns a copy of a tensor, with f applied to each element.
func mapped(t ops.AnyTensor, f func(offset int, v float64) float64) ops.AnyTensor {
	result := t.Clone()
	if floats, is := result.(*ops.Tensor[float32]); is {
		for offset, v := range floats.Data {
			floats.Data[offset] = float32(f(offset, float64(v)))
		}
		return result
	}
	for offset := range t.Spec().Shape.Len() {
		result.SetFloat(offset, f(offset, t.Float(offset)))
	}
	return result
}
