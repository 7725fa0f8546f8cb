// Package fixedpoint has the integer arithmetic of TFLite's 8-bit kernels, bit for bit.
//
// A number in Qi has i bits before the point and 31 − i after it.
package fixedpoint

import "math"

// Multiplier is a real number as Fraction · 2^(Left − Right − 31).
type Multiplier struct {
	Fraction    int32 // 0, or at least 2³⁰ in magnitude
	Left, Right uint8 // one of them is 0
	real        float64
}

// saturating is a factor that takes any code but the zero point out of range.
const saturating = 1 << 32

// Split rounds a finite m to q · 2^(exponent − 31), where q is 0 or at least 2³⁰ in magnitude.
func Split(m float64) (q int32, exponent int) {
	fraction, exponent := math.Frexp(m)
	rounded := int64(math.Round(fraction * (1 << 31)))
	if rounded == 1<<31 {
		return 1 << 30, exponent + 1
	}
	return int32(rounded), exponent
}

// NewMultiplier rounds m to 31 bits.
func NewMultiplier(m float64) Multiplier {
	m = min(max(m, -saturating), saturating)
	q, exponent := Split(m)
	if exponent < -31 {
		return Multiplier{real: m}
	}
	return Multiplier{q, uint8(max(exponent, 0)), uint8(max(-exponent, 0)), m}
}

// Times returns v times the multiplier under [ops.RoundDouble]. Where
// TFLite's left shift would overflow, it rounds only once.
func (m *Multiplier) Times(v int64) int64 {
	if limit := int64(1) << 31 >> m.Left; v < -limit || v >= limit {
		return int64(math.Round(min(max(float64(v)*m.real, -2*saturating), 2*saturating)))
	}
	return int64(Divide(Mul(int32(v<<m.Left), m.Fraction), int(m.Right)))
}

// Mul multiplies a number in Qi by one in Qj, which gives one in Q(i+j). Ties go up.
func Mul(a, b int32) int32 { return int32((int64(a)*int64(b) + 1<<30) >> 31) }

// Divide returns v/2ⁿ, with ties away from zero.
func Divide(v int32, n int) int32 {
	// Twice v, less 1 if it is negative, needs no special case for n = 0.
	return int32((2*int64(v) + int64(v>>31) + 1<<(n&63)) >> ((n + 1) & 63))
}

// lift returns v·2ⁿ, saturated.
func lift(v int32, n int) int32 { return int32(min(max(int64(v)<<n, math.MinInt32), math.MaxInt32)) }
