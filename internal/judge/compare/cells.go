package compare

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

// IsFinite reports whether a number is neither NaN nor an infinity.
func IsFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Largest returns the largest finite magnitude in a tensor, which may be nil.
func Largest(t ops.AnyTensor) (largest float64) {
	if t == nil {
		return 0
	}
	for offset := range t.Spec().Shape.Len() {
		if x := math.Abs(t.Float(offset)); x > largest && IsFinite(x) {
			largest = x
		}
	}
	return largest
}

// Map returns a copy of a tensor, with f applied to each element.
func Map(t ops.AnyTensor, f func(offset int, x float64) float64) ops.AnyTensor {
	result := t.Clone()
	if floats, is := result.(*ops.Tensor[float32]); is {
		for offset, x := range floats.Data {
			floats.Data[offset] = float32(f(offset, float64(x)))
		}
		return result
	}
	for offset := range t.Spec().Shape.Len() {
		result.SetFloat(offset, f(offset, t.Float(offset)))
	}
	return result
}
