package ref

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

// activationLimits has the range that each activation clamps to.
var activationLimits = [...][2]float64{
	ops.ActivationNone:      {math.Inf(-1), math.Inf(1)},
	ops.ActivationReLU:      {0, math.Inf(1)},
	ops.ActivationReLU6:     {0, 6},
	ops.ActivationReLUN1To1: {-1, 1},
}

// activate relies on Go's min and max, which keep a NaN.
func activate(a ops.Activation, y float64, t *Trace) float64 {
	lo, hi := activationLimits[a][0], activationLimits[a][1]
	clamped := min(max(y, lo), hi)
	if finite(hi) {
		t.step(a.String(), clamped, "min(max(%v, %v), %v)", y, lo, hi)
	} else if finite(lo) {
		t.step(a.String(), clamped, "max(%v, %v)", y, lo)
	}
	return clamped
}

// activatedRange is a type's range, narrowed to the codes that stand for an activation's limits.
func activatedRange(a ops.Activation, dtype ops.DType, scale float32, zero int32) (lo, hi int64) {
	code := func(value float64) float64 { return float64(zero) + math.Round(float64(float32(value)/scale)) }
	lo, hi = dtype.Range()
	if least := code(activationLimits[a][0]); least > float64(lo) {
		lo = int64(least)
	}
	if most := code(activationLimits[a][1]); most < float64(hi) {
		hi = int64(most)
	}
	return lo, hi
}

// clampCode records the step that brings a code into a range.
func clampCode(y, lo, hi int64, t *Trace) Cell {
	cell := intCell(min(max(y, lo), hi))
	t.step("clamp", cell.Float, "%d into [%d, %d]", y, lo, hi)
	return cell
}
