package fast

import (
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/pool"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planAvgPool) }

func planAvgPool(op *ops.AvgPool, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	if op.OutputScale != 0 {
		return pool.NewMean(op, inputs[0], output, config)
	}
	sizes, _ := spatial.Of(op, inputs[0]) // NewPlan has checked the operator.
	average := pool.NewAverage(sizes, op.Layout, op.CountIncludePad, output.DType, config)
	return activated(average, op.Activation, output, config)
}
