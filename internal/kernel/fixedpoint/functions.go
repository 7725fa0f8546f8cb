package fixedpoint

import (
	"math"
	"math/bits"
)

// Constants in Q0.
const (
	eighth         = 1 << 28
	third          = 715827883
	expMinusEighth = 1895147668
	ln2            = 1488522236
	rootHalf       = 1518500250
	fourthRootHalf = 1805811301
)

// decays are exp(−¼), exp(−½) and so on to exp(−16), in Q0.
var decays = [...]int32{1672461947, 1302514674, 790015084, 290630308, 39332535, 720401, 242}

// Headroom returns how many bits a positive number can be shifted left.
func Headroom(v int32) int { return 31 - bits.Len32(uint32(v)) }

// Exp takes a number up to 0 in Q5, and returns its exponential in Q0.
func Exp(x int32) int32 {
	const quarterBits = 24
	if x == 0 {
		return math.MaxInt32
	}
	rest := x | -1<<quarterBits
	d := rest<<5 + eighth
	square := Mul(d, d)
	series := d + Divide(square+Mul(third, Mul(square, d)+Divide(Mul(square, square), 2)), 1)
	y := expMinusEighth + Mul(expMinusEighth, series)
	for bit, decay := range decays {
		if (rest-x)>>(quarterBits+bit)&1 == 1 {
			y = Mul(y, decay)
		}
	}
	return y
}

// Reciprocal returns 1/(1 + x), for an x that is not negative. Both are in Q0.
func Reciprocal(x int32) int32 {
	const one, intercept, slope = 1 << 29, 1515870810, -1010580540 // 1, 48/17 and −32/17, in Q2
	divisor := x>>1 + 1<<30
	y := intercept + Mul(slope, divisor)
	for range 3 {
		y += lift(Mul(y, one-Mul(divisor, y)), 2)
	}
	return lift(y, 1)
}

// Log takes a number from 1 up in Q12, and returns its logarithm in Q5.
func Log(x int32) int32 {
	const a, b, c, d = 117049297, 1057819769, 127690142, 638450708 // of the rational function, in Q0
	high, low := Headroom(x), Headroom(Mul(x, rootHalf))
	mantissa := min(lift(Mul(lift(x, high), rootHalf), 1), lift(x, low))
	quarters := int32(max(45-4*high, 47-4*low)) // of the exponent

	offset := (mantissa - fourthRootHalf) << 1
	mean, square := int32((int64(mantissa)+fourthRootHalf+1)>>1), Mul(offset, offset)
	above := Mul(offset, mantissa) + Mul(a, Mul(offset, square))
	below := Mul(mean, b+offset+Mul(c, square)) + Mul(d, offset)
	return lift(Mul(quarters<<23, ln2)+Mul(Divide(above, 6), Reciprocal(below)), 1)
}

// InverseRoot returns 2²⁰/√n, for a whole number from 1 to 255.
func InverseRoot(n int32) int32 {
	const one, threeHalves = 1 << 28, 3 << 27 // in Q3
	if n == 1 {
		return 1 << 20
	}
	shift := Headroom(n)&^1 - 2
	halved, root := n<<(shift-2), int32(one)
	for range 5 {
		root = lift(Mul(threeHalves, root)-Mul(halved, lift(Mul(Mul(root, root), root), 6)), 3)
	}
	return Divide(Mul(root, rootHalf), 22-shift/2)
}
