// Package expseries holds the constants from which every instruction set
// computes a float32 exponential.
package expseries

import "math"

const (
	// Integers rounds a float32 to a whole number when added to it.
	Integers = 0x1.8p23
	// Ln2High is the part of ln(2) that a float32 holds.
	Ln2High = float64(float32(math.Ln2))
)

// Coefficients returns c₁ to c₅ of exp(k·r) ≈ 1 + Σ cᵢ·rⁱ. With c₁ = k, the others
// minimize the greatest relative error for |k·r| ≤ ln(2)/2, which is 1.8·2⁻²⁴.
func Coefficients(k float64) []float64 {
	c := []float64{1, 0.499992306, 0.166671151, 0.041890287, 0.00831251526}
	for i := range c {
		c[i] *= math.Pow(k, float64(i+1))
	}
	return c
}
