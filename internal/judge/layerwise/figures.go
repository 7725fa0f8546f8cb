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
