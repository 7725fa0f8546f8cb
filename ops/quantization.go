package ops

import (
	"math"
	"slices"
)

// Quantization maps integer codes to real numbers:
//
//	real = Scale · (code − ZeroPoint)
//
// Each slice is empty, has one entry for the whole tensor or, on a kernel,
// has one entry per output channel. [Quantize] and [Dequantize] take one per index of an axis.
type Quantization struct {
	Scale     []float32
	ZeroPoint []int32 // empty means 0
}

// ScaleOf returns the scale of an output channel, or 0 if there is none.
func (q Quantization) ScaleOf(channel int) float32 { return perChannel(q.Scale, channel) }

// ZeroPointOf returns the zero point of an output channel.
func (q Quantization) ZeroPointOf(channel int) int32 { return perChannel(q.ZeroPoint, channel) }

func perChannel[T any](values []T, channel int) (v T) {
	if len(values) > 0 {
		v = values[min(channel, len(values)-1)]
	}
	return v
}

func (q Quantization) clone() Quantization {
	return Quantization{slices.Clone(q.Scale), slices.Clone(q.ZeroPoint)}
}

func (q Quantization) isZero() bool { return len(q.Scale) == 0 && len(q.ZeroPoint) == 0 }

// Rounding is the rule by which an int32 sum times the multiplier
// M = input scale · kernel scale / output scale becomes an integer.
type Rounding uint8

// The rounding rules. All but RoundFloat hold M as a 31-bit fraction and a shift.
const (
	RoundDouble   Rounding = iota // round the product, then the shift with ties away from zero (gemmlowp)
	RoundDoubleUp                 // as RoundDouble, with the shift's ties rounded up
	RoundSingle                   // round once, ties up
	RoundFloat                    // multiply in float32, ties to even
)

var roundingNames = []string{"double", "double_up", "single", "float"}

// String returns the name that case files use.
func (r Rounding) String() string { return enumName(roundingNames, r) }

// MultiplierPrecision is the arithmetic in which the multiplier M is computed.
// RoundFloat always uses PrecisionFloat32.
type MultiplierPrecision uint8

// The multiplier precisions.
const (
	PrecisionFloat64        MultiplierPrecision = iota // all in float64
	PrecisionFloat32Product                            // the product in float32, the division in float64
	PrecisionFloat32                                   // all in float32
)

var precisionNames = []string{"float64", "float32_product", "float32"}

// String returns the name that case files use.
func (p MultiplierPrecision) String() string { return enumName(precisionNames, p) }

// quantization checks the scales and zero points of a tensor that may have
// one of each per channel.
func (c *checker) quantization(field string, spec Spec, channels int, needScale bool) {
	q := spec.Quantization
	if spec.DType.IsFloat() && !q.isZero() {
		c.fail(field, "is %v but has a scale or zero_point; only integer tensors may", spec.DType)
	}
	for _, n := range []int{len(q.Scale), len(q.ZeroPoint)} {
		if n > 1 && channels == 1 {
			c.fail(field, "has %d scales or zero points; it takes one", n)
		} else if n > 1 && n != channels {
			c.fail(field, "has %d scales or zero points; give one, or one for each of the %d output channels", n, channels)
		}
	}
	if needScale && len(q.Scale) == 0 {
		c.fail(field, "has no scale, which output_scale needs")
	}
	for _, scale := range q.Scale {
		if !(scale >= 0) || math.IsInf(float64(scale), 0) {
			c.fail(field, "scale %v must be finite and not negative", scale)
		}
	}
	for _, zero := range q.ZeroPoint {
		c.code(field+" zero_point", zero, spec.DType)
	}
}

func (c *checker) code(field string, code int32, dtype DType) {
	if lo, hi := dtype.Range(); int64(code) < lo || int64(code) > hi {
		c.fail(field, "%d is outside %v's range, %d to %d", code, dtype, lo, hi)
	}
}
