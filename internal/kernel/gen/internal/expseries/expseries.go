// Package expseries holds the constants from which every instruction set
// computes a float32 exponential, and the error function.
package expseries

import "math"

// A float32 is 2ⁿ if its bits are (n + exponentBias) << FractionBits.
const (
	exponentBias = 127
	FractionBits = 23
)

// Series limits x to [lo, hi], and splits exp(k·x) into 2ⁿ·(1 + Σ cᵢ·rⁱ), with r = x − n·ln(2)/k.
type Series struct{ k, lo, hi, bias float64 }

// The series of the modes.
var (
	Exp      = Series{1, -104, 89, 2 * exponentBias} // for 2ⁿ in two halves, since n runs from −150 to 128
	Sigmoid  = Series{-1, -89, 87, exponentBias}     // at the lower limit 2ⁿ is infinite, which gives 0
	Tanh     = Series{2, -10, 10, exponentBias}
	Negative = Series{1, -88, 0, exponentBias}  // at the lower limit 2ⁿ is 0
	Mish     = Series{1, -88, 20, exponentBias} // whose square stays finite
)

// Constants is the vectors that hold a series.
type Constants[Vector any] struct {
	Lo, Hi       Vector
	Log2E, Shift Vector   // x·Log2E + Shift rounds to a whole number, whose low bits are n + bias
	High, Low    Vector   // ln(2)/k: the part that a float32 holds, and the rest
	C            []Vector // c₁ to c₅
}

// Load puts the constants in vectors. With c₁ = k, the other coefficients
// minimize the greatest relative error for |k·r| ≤ ln(2)/2, which is 1.8·2⁻²⁴.
func Load[Vector any](s Series, splat func(float64) Vector) (v Constants[Vector]) {
	const ln2High = float64(float32(math.Ln2))
	v.Lo, v.Hi = splat(s.lo), splat(s.hi)
	v.Log2E, v.Shift = splat(s.k*math.Log2E), splat(0x1.8p23+s.bias)
	v.High, v.Low = splat(ln2High/s.k), splat((math.Ln2-ln2High)/s.k)
	for i, c := range []float64{1, 0.499992306, 0.166671151, 0.041890287, 0.00831251526} {
		v.C = append(v.C, splat(c*math.Pow(s.k, float64(i+1))))
	}
	return v
}
