package diagram

import "math"

// Range bounds some finite values, and zero. A negative Low gives a scale that diverges from zero.
type Range struct{ Low, High float64 }

// Include widens the range to a value, if that is finite.
func (r *Range) Include(v float64) {
	if v < r.Low && !math.IsInf(v, 0) {
		r.Low = v
	} else if v > r.High && !math.IsInf(v, 0) {
		r.High = v
	}
}

// Union returns the range that holds both.
func (r Range) Union(other Range) Range { return Range{min(r.Low, other.Low), max(r.High, other.High)} }

// Magnitude returns how far the range reaches from zero.
func (r Range) Magnitude() float64 { return max(-r.Low, r.High) }

// Symmetric returns the range that reaches as far to both sides of zero.
func (r Range) Symmetric() Range { return Range{-r.Magnitude(), r.Magnitude()} }
