package kernel

import (
	"math"

	"github.com/opexplorer/opexplorer/ops"
)

// Limits returns the range that an activation clamps to.
func Limits(a ops.Activation) (lo, hi float32) {
	inf := float32(math.Inf(1))
	limits := [...][2]float32{
		ops.ActivationNone: {-inf, inf}, ops.ActivationReLU: {0, inf},
		ops.ActivationReLU6: {0, 6}, ops.ActivationReLUN1To1: {-1, 1},
	}[a]
	return limits[0], limits[1]
}

// CodeLimits is Limits for an integer output, within its type's range. Without a scale, a step is 1.
func CodeLimits(a ops.Activation, output ops.Spec) (lo, hi int64) {
	scale, zero := output.Quantization.ScaleOf(0), float64(output.Quantization.ZeroPointOf(0))
	if scale == 0 {
		scale = 1
	}
	least, most := Limits(a)
	lo, hi = output.DType.Range()
	if code := zero + math.Round(float64(least/scale)); code > float64(lo) {
		lo = int64(code)
	}
	if code := zero + math.Round(float64(most/scale)); code < float64(hi) {
		hi = int64(code)
	}
	return lo, hi
}
