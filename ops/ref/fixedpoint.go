package ref

import (
	"math"
	"math/bits"

	"github.com/opexplorer/opexplorer/ops"
)

// TFLite's 8-bit kernels compute in fixed point. A number in Qi has i bits before the
// point and 31 − i after it, so the product of one in Qi and one in Qj is in Q(i+j).

// rescale returns v·m under RoundDouble. Where TFLite's left shift would overflow, it rounds only once.
func rescale(v int64, m float64, t *Trace) int64 {
	const most = 1 << 32 // Any code but the zero point is then out of range.
	m = min(max(m, -most), most)
	if fitsInt32(v) {
		if y, ok := requantize(v, m, ops.RoundDouble, t); ok {
			return y
		}
	}
	y := math.Round(min(max(float64(v)*m, -2*most), 2*most))
	t.step("multiply", y, "%d · %v", v, m)
	return int64(y)
}

// inQ returns x in Qi.
func inQ(i int, x float64) int64 { return int64(math.Round(math.Ldexp(x, 31-i))) }

// qTimes multiplies two fixed-point numbers, with ties up.
func qTimes(a, b int64) int64 { return (a*b + 1<<30) >> 31 }

// qShift returns v·2^n: saturated to int32, or rounded with ties away from zero.
func qShift(v int64, n int) int64 {
	return int64(min(max(math.Round(math.Ldexp(float64(v), n)), math.MinInt32), math.MaxInt32))
}

// spareBits returns how far a positive int32 can be shifted left.
func spareBits(v int64) int { return bits.LeadingZeros32(uint32(v)) - 1 }

// qExp returns exp(x) in Q0, for an x ≤ 0 in Q5. It writes x as r − k/4 with r in [−¼, 0), takes
// the Taylor series of degree 4 around −⅛ at r, and multiplies by a constant for each bit of k.
func qExp(x int64) int64 {
	if x == 0 {
		return math.MaxInt32
	}
	quarter := inQ(5, 0.25)
	r := x&(quarter-1) - quarter
	d := r<<5 + inQ(0, 0.125)
	d2 := qTimes(d, d)
	higher := qShift(qTimes(qShift(qTimes(d2, d2), -2)+qTimes(d2, d), inQ(0, 1.0/3))+d2, -1)
	center := inQ(0, math.Exp(-0.125))
	y := center + qTimes(center, d+higher)
	for k, weight := (r-x)/quarter, 0.25; k > 0; k, weight = k/2, 2*weight {
		if k%2 == 1 {
			y = qTimes(y, inQ(0, math.Exp(-weight)))
		}
	}
	return y
}

// qReciprocal returns 1/(1 + x) in Q0, for an x from 0 to 1 in Q0, by three of Newton's steps in Q2.
func qReciprocal(x int64) int64 {
	half := (x + 1<<31) / 2
	y := inQ(2, 48.0/17) + qTimes(half, inQ(2, -32.0/17))
	for range 3 {
		y += qShift(qTimes(y, inQ(2, 1)-qTimes(half, y)), 2)
	}
	return qShift(y, 1)
}

// qLog returns log(x) in Q5, for an x ≥ 1 in Q12. It divides x by a power of √2, which leaves
// r from √½ to 1, and takes a rational function around the middle of that range.
func qLog(x int64) int64 {
	rootHalf, middle, root4 := inQ(0, math.Sqrt(0.5)), inQ(0, math.Pow(2, -0.25)), math.Pow(2, 0.25)
	spare, spareBelow := spareBits(x), spareBits(qTimes(x, rootHalf))
	r := min(qShift(qTimes(x<<spare, rootHalf), 1), qShift(x, spareBelow))
	exponent := inQ(6, max(11.25-float64(spare), 11.75-float64(spareBelow)))

	mean, d := (r+middle+1)/2, 2*(r-middle)
	d2 := qTimes(d, d)
	numerator := qTimes(d, r) + qTimes(qTimes(d, d2), inQ(0, 11.0/240*root4))
	denominator := qTimes(mean, inQ(0, 2/root4-root4)+d+qTimes(inQ(0, root4/20), d2)) + qTimes(inQ(0, root4/4), d)
	return qShift(qTimes(exponent, inQ(0, math.Ln2))+qTimes(qShift(numerator, -6), qReciprocal(denominator)), 1)
}

// qInverseRoot returns 2²⁰/√n, for a whole n from 1 to 255, by five of Newton's steps in Q3.
func qInverseRoot(n int64) int64 {
	if n == 1 {
		return 1 << 20
	}
	pairs := spareBits(n)/2 - 1
	half := qShift(n<<(2*pairs)>>1, -1)
	y := inQ(3, 1)
	for range 5 {
		cube := qShift(qTimes(qTimes(y, y), y), 6)
		y = qShift(qTimes(inQ(3, 1.5), y)-qTimes(half, cube), 3)
	}
	return qTimes(1<<(9+pairs), qTimes(y, inQ(0, math.Sqrt(0.5))))
}
