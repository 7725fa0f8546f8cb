package ref

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

func (v *weighted) quantizedOutput() ops.Spec {
	if v.OutputScale == 0 {
		return ops.Spec{DType: ops.Int32}
	}
	return ops.Spec{
		DType:        v.x.Spec().DType,
		Quantization: ops.Quantization{Scale: []float32{v.OutputScale}, ZeroPoint: []int32{v.OutputZeroPoint}},
	}
}

// quantizedCell computes, with zero points Z and the multiplier M,
//
//	acc = bias + Σ (x−Zx)(w−Zw)
//	y   = clamp(Zy + round(acc·M))
func (v *weighted) quantizedCell(at []int, t *Trace) (Cell, error) {
	f := v.filter(at)
	input, weights := v.x.Spec().Quantization, v.Kernel.Spec().Quantization
	zx, zw := int64(input.ZeroPointOf(0)), int64(weights.ZeroPointOf(f))
	var acc int64
	cell := Cell{Channel: f}
	v.products(at, float64(zx), t, func(x, w float64, _ bool) float64 {
		cell.Products++
		product := (int64(x) - zx) * (int64(w) - zw)
		acc += product
		return float64(product)
	})
	if t != nil {
		t.XFormula, t.WFormula = minus(zx).formula(), minus(zw).formula()
	}
	t.gather(CombineSum, "sum", float64(acc), "Σ (x %s)·(w %s)", minus(zx), minus(zw))
	if v.Bias != nil {
		t.step("bias", float64(acc+v.Bias.Int(f)), "%d %s", acc, signed(int(v.Bias.Int(f))))
		acc += v.Bias.Int(f)
	}
	if !fitsInt32(acc) {
		return Cell{}, v.overflow(at, "%d", acc)
	}
	if v.OutputScale == 0 {
		if v.Activation == ops.ActivationReLU {
			t.step("relu", float64(max(acc, 0)), "max(%d, 0)", acc)
			acc = max(acc, 0)
		}
		cell.Int, cell.Float = acc, float64(acc)
		return cell, nil
	}
	m := v.multiplier(input.ScaleOf(0), weights.ScaleOf(f), t)
	scaled, ok := requantize(acc, m, v.Rounding, t)
	if !ok {
		return Cell{}, v.overflow(at, "%d, shifted left for the multiplier %g,", acc, m)
	}
	y := scaled + int64(v.OutputZeroPoint)
	t.step("zero point", float64(y), "%d %s", scaled, signed(int(v.OutputZeroPoint)))
	lo, hi := activatedRange(v.Activation, v.x.Spec().DType, v.OutputScale, v.OutputZeroPoint)
	code := clampCode(y, lo, hi, t)
	cell.Int, cell.Float = code.Int, code.Float
	return cell, nil
}

func fitsInt32(v int64) bool { return math.MinInt32 <= v && v <= math.MaxInt32 }

func (v *weighted) overflow(at []int, format string, args ...any) error {
	reason := fmt.Sprintf(format, args...) + fmt.Sprintf(" overflows int32 at output %v", at)
	return &ops.ParamError{Op: v.name, Field: "accumulator", Reason: reason}
}

// multiplier returns M = Sx·Sw/Sy in the chosen precision.
func (v *weighted) multiplier(sx, sw float32, t *Trace) float64 {
	precision, sy := v.MultiplierPrecision, v.OutputScale
	if v.Rounding == ops.RoundFloat {
		precision = ops.PrecisionFloat32
	}
	var m float64
	switch precision {
	case ops.PrecisionFloat64:
		m = float64(sx) * float64(sw) / float64(sy)
	case ops.PrecisionFloat32Product:
		m = float64(float32(sx*sw)) / float64(sy)
	case ops.PrecisionFloat32:
		m = float64(float32(float32(sx*sw) / sy))
	}
	t.step("multiplier", m, "%v · %v / %v in %v", sx, sw, sy, precision)
	return m
}

// split writes m as q·2^(e−31), with q a 31-bit fraction in [½, 1).
func split(m float64) (q int64, e int) {
	fraction, e := math.Frexp(m)
	q = int64(math.Floor(fraction*(1<<31) + 0.5))
	if q == 1<<31 {
		q, e = q/2, e+1
	}
	if m == 0 || e < -31 {
		return 0, 0
	}
	return q, e
}

// requantize rounds acc·m by a rule. It fails if the rule's left shift
// overflows int32.
func requantize(acc int64, m float64, rule ops.Rounding, t *Trace) (y int64, ok bool) {
	if rule == ops.RoundFloat {
		product := float64(float32(float32(acc) * float32(m)))
		t.step("multiply", product, "%d · %v in float32", acc, m)
		y = int64(math.RoundToEven(min(max(product, -1<<53), 1<<53)))
		t.step("round", float64(y), "%.9g, ties to even", float32(product))
		return y, true
	}
	q, e := split(m)
	return requantizeBy(acc, q, e, rule, t)
}

// requantizeBy is requantize for a fixed-point rule and the multiplier q·2^(e−31).
func requantizeBy(acc, q int64, e int, rule ops.Rounding, t *Trace) (y int64, ok bool) {
	if rule == ops.RoundSingle && e > 30 {
		q, e = math.MaxInt32, 30
	}
	t.step("fixed point", math.Ldexp(float64(q), e-31), "%d / 2^31 · 2^%d", q, e)
	if rule == ops.RoundSingle {
		y = (acc*q + 1<<(30-e)) >> (31 - e)
		t.step("round", float64(y), "%d · M = %v, ties up", acc, precise(acc*q, e-31))
		return y, true
	}
	left, right := max(e, 0), max(-e, 0)
	if acc != 0 && (left > 31 || !fitsInt32(acc<<left)) {
		return 0, false
	}
	high := (acc<<left*q + 1<<30) >> 31
	t.step("multiply", float64(high), "%d · %d / 2^31 = %v, ties up", acc<<left, q, precise(acc<<left*q, -31))
	if right == 0 {
		return high, true
	}
	nudge, ties := int64(1)<<(right-1), "up"
	if rule == ops.RoundDouble {
		ties = "away from zero"
		if high < 0 {
			nudge--
		}
	}
	y = (high + nudge) >> right
	t.step("shift", float64(y), "%d / 2^%d = %v, ties %s", high, right, precise(high, -right), ties)
	return y, true
}
