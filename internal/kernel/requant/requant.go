// Package requant turns the int32 sums of an 8-bit convolution into output
// codes. It prepares the constants that vector kernels load, and is their
// portable twin.
//
// The three fixed-point rules are one formula, and differ only in its constants:
//
//	t = ((sum << left) · Fraction + addend) >> 31
//	y = (t − [t < threshold]) >> right
//
// The code is y plus the zero point, clamped to Lo and Hi.
package requant

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/fixedpoint"
	"github.com/opexplorer/opexplorer/ops"
)

// Multiplier is one filter's M = Fraction · 2^(Exponent−31).
type Multiplier struct {
	Fraction int32 // 0, or in [2³⁰, 2³¹)
	Exponent int
	Float    float32 // M, for ops.RoundFloat

	left, right       uint8
	addend, threshold int64
}

// Params is everything that follows the sum.
type Params struct {
	// Multipliers has one entry per filter. It is nil if the output is the
	// int32 sums, clamped to Lo and Hi.
	Multipliers []Multiplier
	Rounding    ops.Rounding
	ZeroPoint   int32
	Lo, Hi      int32 // the output type's range, narrowed by the activation

	// CanOverflow says that some input could give a sum that Fits refuses. If
	// not, a kernel may sum in int32 and check nothing.
	CanOverflow bool
	Form        Form
}

// New prepares the requantization of an 8-bit convolution.
func New(v *kernel.Conv) Params {
	p := ForAnyWeights(v)
	p.examineSums(v)
	return p
}

// ForAnyWeights reads only the kernel's Spec. It sets no Form, and every sum must be put to Fits.
func ForAnyWeights(v *kernel.Conv) Params {
	op := v.Op
	p := Params{Rounding: op.Rounding, ZeroPoint: op.OutputZeroPoint}
	output := ops.Spec{DType: ops.Int32}
	if op.OutputScale != 0 {
		output.DType = v.Input.DType
		output.Quantization = ops.Quantization{Scale: []float32{op.OutputScale}, ZeroPoint: []int32{p.ZeroPoint}}
		p.Multipliers = make([]Multiplier, v.Filters)
		for f := range p.Multipliers {
			p.Multipliers[f] = multiplier(op, v.Input.Quantization.ScaleOf(0), op.Kernel.Spec().Quantization.ScaleOf(f))
		}
	}
	lo, hi := kernel.CodeLimits(op.Activation, output)
	p.Lo, p.Hi = int32(lo), int32(hi)
	return p
}

func multiplier(op *ops.Conv2D, input, weight float32) Multiplier {
	product := float32(input * weight)
	m := Multiplier{Float: product / op.OutputScale}
	exact := float64(m.Float)
	switch op.MultiplierPrecision {
	case ops.PrecisionFloat64:
		exact = float64(input) * float64(weight) / float64(op.OutputScale)
	case ops.PrecisionFloat32Product:
		exact = float64(product) / float64(op.OutputScale)
	}
	q, exponent := fixedpoint.Split(exact)
	if op.Rounding == ops.RoundSingle && exponent > 30 {
		q, exponent = math.MaxInt32, 30
	}
	if exponent >= -31 {
		m.Fraction, m.Exponent = q, exponent
	}
	m.left, m.right = uint8(min(max(m.Exponent, 0), 32)), uint8(max(-m.Exponent, 0))
	m.addend, m.threshold = 1<<(30+m.right), math.MinInt32
	if m.right > 0 && op.Rounding != ops.RoundSingle {
		m.addend += 1 << 30 // the first of the two roundings
		if op.Rounding == ops.RoundDouble {
			m.threshold = 1 << (m.right - 1) // below it, the rounded product is negative
		}
	}
	return m
}

// leftShift is the shift that the two double rules apply before they multiply.
func (p *Params) leftShift(f int) int {
	if p.Multipliers == nil || p.Rounding > ops.RoundDoubleUp {
		return 0
	}
	return int(p.Multipliers[f].left)
}

// Fits reports whether a sum of filter f stays within int32, also once shifted.
func (p *Params) Fits(f int, sum int64) bool {
	shifted := sum << p.leftShift(f)
	return sum == int64(int32(sum)) && shifted == int64(int32(shifted))
}

// Overflow is the error for a sum that Fits refuses.
func (p *Params) Overflow(op string, f int, sum int64) error {
	return &ops.ParamError{
		Op: op, Field: "accumulator",
		Reason: fmt.Sprintf("%d of filter %d, shifted left by %d, overflows int32", sum, f, p.leftShift(f)),
	}
}

// examineSums sets CanOverflow and Form from the extreme sums of each filter. It reads
// a filter's weights only if the largest that it could have would make a difference.
func (p *Params) examineSums(v *kernel.Conv) {
	lo, hi := v.Input.DType.Range()
	zero := int64(v.Input.Quantization.ZeroPointOf(0))
	largest, weights := max(hi-zero, zero-lo), make([]int16, v.Channels/v.Groups*v.Window[0]*v.Window[1])
	for f := range v.Filters {
		bias := int64(v.Bias(f))
		judge := func(reach int64) (canOverflow bool, form Form) {
			return !p.Fits(f, bias+reach) || !p.Fits(f, bias-reach), p.formOf(f, max(bias, -bias)+reach)
		}
		canOverflow, form := judge(largest * math.MaxUint8 * int64(len(weights)))
		if canOverflow || form == Wide {
			v.Levels(weights, f)
			var total int64
			for _, w := range weights {
				total += int64(max(w, -w))
			}
			canOverflow, form = judge(largest * total)
		}
		p.CanOverflow, p.Form = p.CanOverflow || canOverflow, max(p.Form, form)
	}
}

// Apply returns the output for a sum of filter f that Fits.
func (p *Params) Apply(f int, sum int32) int32 {
	v := int64(sum)
	if p.Multipliers != nil {
		v = p.Multipliers[f].scale(v, p.Rounding) + int64(p.ZeroPoint)
	}
	return int32(min(max(v, int64(p.Lo)), int64(p.Hi)))
}

func (m *Multiplier) scale(sum int64, rounding ops.Rounding) int64 {
	if rounding == ops.RoundFloat {
		product := float64(float32(sum) * m.Float)
		return int64(math.RoundToEven(min(max(product, math.MinInt32), math.MaxInt32)))
	}
	// Only the single rule lets the shifted sum leave int32, and its code then saturates anyway.
	shifted := min(max(sum<<m.left, math.MinInt32), math.MaxInt32)
	t := (shifted*int64(m.Fraction) + m.addend) >> 31
	// The sign bit stands in for a branch, which would be mispredicted.
	return (t + (t-m.threshold)>>63) >> m.right
}
