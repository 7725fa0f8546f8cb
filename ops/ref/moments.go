package ref

import "math"

// moments are the statistics of some values, with the errors that an implementation may have in them.
type moments struct {
	sum, mean, variance     float64
	squares, rootMeanSquare float64 // Σ x², and the root of its mean

	meanError    float64
	twoPassError float64 // in the variance, as the mean of (x − mean)²
	onePassError float64 // likewise, as the mean of x² less mean²
}

func (f format) moments(values []float64) (m moments) {
	n := float64(len(values))
	sum, sumError := f.total(values, itself)
	m.sum, m.mean = sum, sum/n
	if !finite(sum) {
		m.variance = math.NaN()
		return m
	}
	squares, squaresError := f.total(values, square)
	deviations, deviationsError := f.total(values, func(x float64) float64 { return square(x - m.mean) })
	m.variance, m.squares, m.rootMeanSquare = deviations/n, squares, math.Sqrt(squares/n)
	m.meanError = sumError/n + f.tiny
	m.twoPassError = deviationsError/n + square(m.meanError)
	m.onePassError = squaresError/n + 2*math.Abs(m.mean)*m.meanError
	return m
}

// total returns Σ term(x), and the error that rounding really gives such a sum. The worst
// case, a rounding for each of n terms, would hide a wrong epsilon. Independent roundings
// stay within 2√n. Terms that are alike are rounded alike, and that drift is measured, on a plain loop.
func (f format) total(values []float64, term func(float64) float64) (sum, slack float64) {
	var magnitude, drift float64
	var plain float32
	for _, x := range values {
		x = term(x)
		sum, magnitude, plain = sum+x, magnitude+math.Abs(x), plain+float32(x)
		drift = max(drift, math.Abs(float64(plain)-sum))
	}
	n, unit := float64(len(values)), f.references*f.unit*magnitude
	worst := (n + 3) * unit
	if f.references > 1 || !finite(drift) {
		return sum, worst
	}
	return sum, min(worst, (2*math.Sqrt(n)+3)*unit+2*drift)
}

// stretch returns the relative error of 1/√spread, where spread is the variance plus epsilon.
// One pass is an ordinary way to the variance, but not once it loses more than half of the spread.
func (m moments) stretch(spread float64) float64 {
	lost := min(max(m.onePassError, m.twoPassError)/spread, 0.5)
	return max(1/math.Sqrt(1-lost)-1, 1-1/math.Sqrt(1+m.twoPassError/spread))
}
