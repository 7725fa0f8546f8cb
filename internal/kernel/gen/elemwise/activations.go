package main

import (
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/expseries"
	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/vecmath"
	"github.com/opexplorer/opexplorer/internal/kernel/gen/internal/x86"
)

// exp applies 2ⁿ in two halves.
func exp() formula {
	split, one := w.Exponential(expseries.Exp), w.Float(1)
	return func(x []vec) {
		q, biased := split(x[0])
		w.VFMADD213PS(one, q, x[0])
		half := q
		w.VPSRLD(x86.Imm(1), biased, half)
		w.VPSUBD(half, biased, biased)
		for _, scale := range []vec{half, biased} {
			w.PowerOfTwo(scale)
			w.VMULPS(scale, x[0], x[0])
		}
	}
}

// logistic returns an emitter that sets y to above/(1 + exp(−x)), overwriting x.
func logistic() func(x, above, y vec) {
	split, one := w.Exponential(expseries.Sigmoid), w.Float(1)
	return func(x, above, y vec) {
		q, scale := split(x)
		w.PowerOfTwo(scale)
		w.VFMADD213PS(one, q, x)
		w.VFMADD213PS(one, scale, x)
		w.VDIVPS(x, above, y)
	}
}

func sigmoid() formula {
	divide, one := logistic(), w.Register(1)
	return func(x []vec) { divide(x[0], one, x[0]) }
}

func silu() formula {
	divide := logistic()
	return func(x []vec) { divide(w.LoadVec(x[0]), x[0], x[0]) }
}

// geluTanh uses (1 + tanh(z))/2 = 1/(1 + exp(−2z)).
func geluTanh() formula {
	divide, slope := logistic(), w.Polynomial(expseries.GELUSlope, expseries.GELUCurve)
	return func(x []vec) {
		z := w.Vec()
		w.VMULPS(x[0], x[0], z)
		w.VMULPS(slope(z), x[0], z)
		divide(z, x[0], x[0])
	}
}

// expMinusOne returns an emitter of exp(k·x) − 1 = 2ⁿ·x·q + (2ⁿ − 1), which loses no digits near 0. It overwrites x.
func expMinusOne(series expseries.Series) func(x vec) vec {
	split, one := w.Exponential(series), w.Float(1)
	return func(x vec) vec {
		q, scale := split(x)
		w.PowerOfTwo(scale)
		w.VMULPS(q, x, x)
		w.VSUBPS(one, scale, q)
		w.VFMADD231PS(scale, x, q)
		return q
	}
}

// tanh is m/(m + 2) with m = exp(2x) − 1.
func tanh() formula {
	minusOne, two := expMinusOne(expseries.Tanh), w.Float(2)
	return func(x []vec) {
		m := minusOne(x[0])
		w.VADDPS(two, m, x[0])
		w.VDIVPS(x[0], m, x[0])
	}
}

func elu() formula {
	minusOne, zero, alpha, beta := expMinusOne(expseries.Negative), w.Float(0), setting("alpha"), setting("beta")
	return func(x []vec) {
		below := minusOne(w.LoadVec(x[0]))
		w.VMULPS(alpha, below, below)
		w.Replace(x[0], below, x[0], vecmath.NotGreater, zero)
		w.VMULPS(beta, x[0], x[0])
	}
}

// mish is x·n/(n + 2), with n = e·(e + 2) and e = exp(x).
func mish() formula {
	exponential, two := w.Exp(expseries.Mish), w.Float(2)
	return func(x []vec) {
		n, sum := w.LoadVec(x[0]), w.Vec()
		exponential(n)
		w.VADDPS(two, n, sum)
		w.VMULPS(sum, n, n)
		w.VADDPS(two, n, sum)
		w.VDIVPS(sum, n, n)
		w.VMULPS(n, x[0], x[0])
	}
}

// softplus is max(x, 0) + log(1 + e), with e = exp(−|x|). The ratio (1 + s)/(1 − s) is 1 + e for s = e/(e + 2).
func softplus() formula {
	exponential, ofRatio := w.Exp(expseries.Negative), w.LogOfRatio(8)
	signBit, zero, two := w.Held(w.Constant(1<<31)), w.Float(0), w.Float(2)
	return func(x []vec) {
		s, sum := w.Vec(), w.Vec()
		w.VORPS(signBit, x[0], s)
		exponential(s)
		w.VADDPS(two, s, sum)
		w.VDIVPS(sum, s, s)
		ofRatio(s)
		w.VMAXPS(zero, x[0], x[0])
		w.VADDPS(s, x[0], x[0])
	}
}

// log first scales a subnormal number, and at last puts in the results of what is not positive and finite.
func log() formula {
	const lift = 24
	ofNormal, least, scale, shift := w.Logarithm(), w.Float(0x1p-126), w.Float(1<<lift), w.Float(lift*math.Ln2)
	zero, inf, minusInf, nan := w.Float(0), w.Float(math.Inf(1)), w.Float(math.Inf(-1)), w.Float(math.NaN())
	return func(x []vec) {
		y, other := w.LoadVec(x[0]), w.Vec()
		w.VMULPS(scale, y, other)
		w.Replace(y, other, x[0], vecmath.Less, least)
		ofNormal(y)
		w.VSUBPS(shift, y, other)
		w.Replace(y, other, x[0], vecmath.Less, least)
		w.Replace(y, minusInf, x[0], vecmath.Equal, zero)
		w.Replace(y, nan, x[0], vecmath.Less, zero)
		w.Replace(y, x[0], x[0], vecmath.NotLess, inf)
		w.VMOVAPS(y, x[0])
	}
}

// errorFunction returns an emitter that replaces x by size·erf(x/width), and keeps a NaN.
func errorFunction(size, width float64) func(x vec) {
	numerator, denominator, limit := expseries.Erf(size, width)
	above, below := w.Polynomial(numerator...), w.Polynomial(denominator...)
	lo, hi, least, most := w.Register(-limit), w.Register(limit), w.Register(-size), w.Register(size)
	return func(x vec) {
		square := w.Vec()
		w.Clamp(x, lo, hi, x)
		w.VMULPS(x, x, square)
		w.VMULPS(above(square), x, x)
		w.VDIVPS(below(square), x, x)
		w.Clamp(x, least, most, x)
	}
}

func erf() formula {
	replace := errorFunction(1, 1)
	return func(x []vec) { replace(x[0]) }
}

func gelu() formula {
	halfErf, half := errorFunction(0.5, math.Sqrt2), w.Float(0.5)
	return func(x []vec) {
		gate := w.LoadVec(x[0])
		halfErf(gate)
		w.VADDPS(half, gate, gate)
		w.VMULPS(gate, x[0], x[0])
	}
}

func leakyReLU() formula {
	leak, alpha := prelu(), setting("alpha")
	return func(x []vec) { leak([]vec{x[0], alpha}) }
}

func hardSigmoid() formula {
	limit, alpha, beta := clamp(0, 1), setting("alpha"), setting("beta")
	return func(x []vec) {
		w.VFMADD213PS(beta, alpha, x[0])
		limit(x[0], x[0])
	}
}

func rsqrt() formula {
	one := w.Register(1)
	return func(x []vec) {
		w.VSQRTPS(x[0], x[0])
		w.VDIVPS(x[0], one, x[0])
	}
}
