package expseries

import "math"

// gelu_tanh is x/(1 + exp(−x·(GELUSlope + GELUCurve·x²))).
const (
	GELUSlope = 2 * math.Sqrt2 / math.SqrtPi
	GELUCurve = 0.044715 * GELUSlope
)

// Erf returns polynomials for size·erf(x/width) = x·above(x²)/below(x²), from the constant term up, and the limit
// on |x| at which that reaches size. They minimize the greatest relative error, which is 0.4·2⁻²⁴ before rounding.
func Erf(size, width float64) (above, below []float64, limit float64) {
	above = []float64{1.1283791, 0.19354685, 0.05310199, 0.0038834244, 0.00028456835, 1.9867762e-06}
	below = []float64{1, 0.504859, 0.115350746, 0.01520741, 0.0011855919, 3.742024e-05}
	for i := range above {
		above[i] *= size / math.Pow(width, float64(2*i+1))
		below[i] /= math.Pow(width, float64(2*i))
	}
	return above, below, 4 * width
}
