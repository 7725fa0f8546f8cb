package fast

import (
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/convert"
	"github.com/opexplorer/opexplorer/internal/kernel/pool"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planAvgPool) }

func planAvgPool(op *ops.AvgPool, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	sizes, _ := spatial.Of(op, inputs[0]) // NewPlan has checked the operator.
	average := func(_ []ops.Spec, output ops.Spec) kernel.Program {
		return pool.NewAverage(sizes, op.Layout, op.CountIncludePad, output.DType, config)
	}
	whole := func(inputs []ops.Spec, output ops.Spec) kernel.Program {
		return activated(average(inputs, output), op.Activation, output, config)
	}
	switch {
	case op.OutputScale == 0:
		return whole(inputs, output)
	case op.Rounding == ops.RoundFloat:
		return convert.ThroughFloats(inputs, output, config, whole)
	case !floatsRoundAlike(op, sizes, inputs[0]):
		return pool.NewMean(op, inputs[0], output, config)
	}
	codes, nudged := inputs[0], output
	codes.Quantization = ops.Quantization{Scale: []float32{1}}
	nudged.Quantization = ops.Quantization{Scale: []float32{1 - nudge}}
	return activated(convert.ThroughFloats([]ops.Spec{codes}, nudged, config, average), op.Activation, output, config)
}

// The float kernels add codes exactly. Their quotient is a tie, or 1/(2·taps) or more from one, and is off by a few
// roundings. So growing it by 16 roundings takes every tie away from zero, and with so few taps moves nothing else.
const (
	nudge         = 0x1p-20
	mostNudgeTaps = 1024
)

// floatsRoundAlike reports whether that gives the average of codes that RoundDouble defines.
func floatsRoundAlike(op *ops.AvgPool, sizes spatial.Sizes, input ops.Spec) bool {
	q := input.Quantization
	return len(sizes.Axes) < 3 && sizes.Terms() <= mostNudgeTaps && !op.CountIncludePad &&
		q.ScaleOf(0) == op.OutputScale && q.ZeroPointOf(0) == op.OutputZeroPoint
}
