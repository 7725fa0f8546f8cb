// Package dynamic quantizes floats on each run, as an [ops.Dynamic] says.
package dynamic

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

// Steps is how some floats become int8 codes. A level is a code less the zero point:
//
//	level = trunc(t ± ½)   with the sign of t = clamp(x·Inverse, lowest, highest)
type Steps struct {
	Scale, Inverse  float32
	Zero            int32
	lowest, highest float32 // of the levels
}

// stepsFor returns the steps for floats from lo to hi, a range that holds 0.
func stepsFor(rule ops.Dynamic, lo, hi float32) Steps {
	s := scaleFor(rule, lo, hi)
	s.lowest, s.highest = float32(math.MinInt8-s.Zero), float32(math.MaxInt8-s.Zero)
	return s
}

func scaleFor(rule ops.Dynamic, lo, hi float32) Steps {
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

// level gives a NaN the lowest.
func (s *Steps) level(x float32) int32 {
	const signBit = 1 << 31
	t := x * s.Inverse
	if !(t > s.lowest) {
		t = s.lowest
	} else if t > s.highest {
		t = s.highest
	}
	return int32(t + math.Float32frombits(math.Float32bits(t)&signBit|math.Float32bits(0.5)))
}
