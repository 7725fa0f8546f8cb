// Package dynamic quantizes floats on each run, as an [ops.Dynamic] says.
package dynamic

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

// Steps is how some floats become int8 codes:
//
//	code = clamp(Zero + round(x·Inverse))
//
// with ties away from zero.
type Steps struct {
	Scale, Inverse float32
	Zero           int32
}

// StepsFor returns the steps for floats from lo to hi, a range that holds 0.
func StepsFor(rule ops.Dynamic, lo, hi float32) Steps {
	if lo == hi {
		return Steps{Scale: 1, Inverse: 1}
	}
	if rule == ops.DynamicSymmetric {
		largest := max(-lo, hi)
		return Steps{Scale: largest / 127, Inverse: 127 / largest}
	}
	scale := (float64(hi) - float64(lo)) / 255
	below, above := -float64(lo)/scale, float64(hi)/scale
	zero := 127 - above
	if 128+below < 127+above {
		zero = below - 128
	}
	s := Steps{Scale: float32(scale), Inverse: 1 / float32(scale)}
	if !math.IsNaN(zero) {
		s.Zero = int32(min(max(math.Round(zero), math.MinInt8), math.MaxInt8))
	}
	return s
}

// level returns the code of x less the zero point.
func (s *Steps) level(x float32) float32 {
	level := float32(math.Round(float64(x * s.Inverse)))
	return min(max(level, float32(math.MinInt8-s.Zero)), float32(math.MaxInt8-s.Zero))
}

// RoundRow replaces each float by the value of its code.
func RoundRow(rule ops.Dynamic, row []float32) {
	var lo, hi float32
	for _, x := range row {
		lo, hi = min(lo, x), max(hi, x)
	}
	s := StepsFor(rule, lo, hi)
	for i, x := range row {
		row[i] = s.level(x) * s.Scale
	}
}
