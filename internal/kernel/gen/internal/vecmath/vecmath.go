// Package vecmath emits float32 functions of x86 vectors. Each method loads its
// constants, and returns an emitter that may then be called inside a loop.
package vecmath

import (
	"math"

	"github.com/mmcloughlin/avo/operand"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/expseries"
	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// Math writes into one file.
type Math struct {
	*x86.Asm
	// Spare counts the registers that AVX2 may still fill with constants. AVX-512 has enough for all.
	Spare int
}

// The predicates of VCMPPS.
const (
	Equal      = operand.U8(0)
	Less       = operand.U8(1)
	Unordered  = operand.U8(3)
	NotLess    = operand.U8(5)
	Ordered    = operand.U8(7)
	NotGreater = operand.U8(10)
	Greater    = operand.U8(14)
)

// Held returns a vector in memory as an instruction's first operand, in a register if there is one to spare.
func (w *Math) Held(vector x86.Mem) x86.Op {
	if w.Spare == 0 && !w.HasMasks() {
		return vector
	}
	w.Spare = max(w.Spare-1, 0)
	return w.LoadVec(vector)
}

// Float is Held for a constant.
func (w *Math) Float(value float64) x86.Op {
	return w.Held(w.Constant(math.Float32bits(float32(value))))
}

// Register is Float in a register, for any operand.
func (w *Math) Register(value float64) x86.Vec {
	return w.LoadVec(w.Constant(math.Float32bits(float32(value))))
}

// Replace gives v the lanes of with where a predicate holds of a and b.
func (w *Math) Replace(v x86.Vec, with x86.Op, a x86.Vec, predicate operand.U8, b x86.Op) {
	if w.HasMasks() {
		mask := w.K()
		w.VCMPPS(predicate, b, a, mask)
		w.VBLENDMPS(with, v, mask, v)
		return
	}
	mask := w.Vec()
	w.VCMPPS(predicate, b, a, mask)
	w.VBLENDVPS(mask, with, v, v)
}

// Polynomial takes the coefficients from the constant one up. Its emitter returns a new vector.
func (w *Math) Polynomial(coefficients ...float64) func(x x86.Vec) x86.Vec {
	var c []x86.Op
	for _, value := range coefficients {
		c = append(c, w.Float(value))
	}
	return func(x x86.Vec) x86.Vec { return w.horner(c, x) }
}

func (w *Math) horner(c []x86.Op, x x86.Vec) x86.Vec {
	y := w.LoadVec(c[len(c)-1])
	for i := len(c) - 2; i >= 0; i-- {
		w.VFMADD213PS(c[i], x, y)
	}
	return y
}

// Exponential returns an emitter that splits exp(k·x) into scale·(1 + x·q), overwriting x.
// It keeps a NaN. The low bits of biased are the biased exponent of scale.
func (w *Math) Exponential(series expseries.Series) func(x x86.Vec) (q, biased x86.Vec) {
	v := expseries.Load(series, w.Float)
	lo, hi := w.inRegister(v.Lo), w.inRegister(v.Hi)
	return func(x x86.Vec) (q, biased x86.Vec) {
		w.Clamp(x, lo, hi, x)
		biased, n := w.LoadVec(v.Shift), w.Vec()
		w.VFMADD231PS(v.Log2E, x, biased)
		w.VSUBPS(v.Shift, biased, n)
		w.VFNMADD231PS(v.High, n, x)
		w.VFNMADD231PS(v.Low, n, x)
		return w.horner(v.C, x), biased
	}
}

func (w *Math) inRegister(v x86.Op) x86.Vec {
	if register, ok := v.(x86.Vec); ok {
		return register
	}
	return w.LoadVec(v)
}

// PowerOfTwo turns a biased exponent into the float.
func (w *Math) PowerOfTwo(v x86.Vec) { w.VPSLLD(x86.Imm(expseries.FractionBits), v, v) }

// Exp returns an emitter that replaces x by exp(k·x), for a series whose powers of two are floats.
func (w *Math) Exp(series expseries.Series) func(x x86.Vec) {
	split, one := w.Exponential(series), w.Float(1)
	return func(x x86.Vec) {
		q, scale := split(x)
		w.PowerOfTwo(scale)
		w.VFMADD213PS(one, q, x)
		w.VMULPS(scale, x, x)
	}
}

// LogOfRatio returns an emitter that replaces s by log((1 + s)/(1 − s)) = 2s + 2s³/3 + 2s⁵/5 + …, to so many terms.
func (w *Math) LogOfRatio(terms int) func(s x86.Vec) {
	var coefficients []float64
	for i := 1; i < terms; i++ {
		coefficients = append(coefficients, 2/float64(2*i+1))
	}
	series := w.Polynomial(coefficients...)
	return func(s x86.Vec) {
		power := w.Vec()
		w.VMULPS(s, s, power)
		rest := series(power)
		w.VMULPS(s, power, power)
		w.VADDPS(s, s, s)
		w.VFMADD231PS(rest, power, s)
	}
}

// Logarithm returns an emitter that replaces a positive, normal and finite x by its logarithm.
// It writes x as 2ⁿ·m, with m from √½ to √2, and takes s = (m − 1)/(m + 1).
func (w *Math) Logarithm() func(x x86.Vec) {
	ofRatio, rootHalf, one, ln2 := w.LogOfRatio(5), w.Float(math.Sqrt2/2), w.Float(1), w.Float(math.Ln2)
	return func(x x86.Vec) {
		n, other := w.Vec(), w.Vec()
		w.VPSUBD(rootHalf, x, n)
		w.VPSRAD(x86.Imm(expseries.FractionBits), n, n)
		w.VPSLLD(x86.Imm(expseries.FractionBits), n, other)
		w.VPSUBD(other, x, x)
		w.VADDPS(one, x, other)
		w.VSUBPS(one, x, x)
		w.VDIVPS(other, x, x)
		ofRatio(x)
		w.VCVTDQ2PS(n, n)
		w.VFMADD231PS(ln2, n, x)
	}
}
