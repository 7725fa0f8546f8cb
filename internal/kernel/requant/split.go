package requant

import (
	"math"
	"math/bits"

	"github.com/opexplorer/opexplorer/ops"
)

// The form Split gives the codes of a fixed-point rule in five or six instructions
// rather than nine, where a fused multiply-add can round toward zero:
//
//	y = trunc(sum·High + (sum·Low ± Half))   with the sign of the sum
//
// High has the first 7 bits of the multiplier, and Low the other 24. While y is
// within the range of codes, the inner term is below 8, and so is rounded to a
// grid on which the integers and sum·High lie. That cannot take the total across
// an integer. Beyond that range y only has to grow with the sum.
const (
	lowBits       = 24
	leastExponent = -14 // below it, sum·High is finer than the grid
	mostSteps     = 256 // from the zero point to beyond any code
)

// PreferSplit changes the form to Split, if that gives the same codes. Call it before Offset.
func (p *Params) PreferSplit() {
	if p.Form != Fixed && p.Form != Shifted || p.Rounding == ops.RoundDoubleUp {
		return
	}
	for f := range p.Multipliers {
		if m := &p.Multipliers[f]; m.Fraction != 0 && (m.Exponent < leastExponent || m.hasTies()) {
			return
		}
	}
	p.Form = Split
}

// hasTies reports whether sum·M + Half can be a whole number. The rules round
// that upward, so that they would not be symmetric about zero.
func (m *Multiplier) hasTies() bool {
	odd := int64(m.Fraction >> bits.TrailingZeros32(uint32(m.Fraction)))
	if odd > 2*mostSteps<<m.right {
		return false
	}
	for y := int64(1); y <= mostSteps; y++ {
		if (y<<(1+m.right)-m.addend>>30)%odd == 0 {
			return true
		}
	}
	return false
}

func (m *Multiplier) split() (high, low, half float32) {
	scaled := func(n int64, exponent int) float32 { return float32(math.Ldexp(float64(n), exponent-31)) }
	lower := int64(m.Fraction) % (1 << lowBits)
	return scaled(int64(m.Fraction)-lower, m.Exponent), scaled(lower, m.Exponent), scaled(m.addend, -int(m.right))
}
