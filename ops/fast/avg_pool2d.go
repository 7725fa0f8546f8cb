package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/pool"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planAvgPool2D) }

func planAvgPool2D(op *ops.AvgPool2D, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	geometry, _ := op.Geometry(inputs...) // NewPlan has checked the operator.
	return pool.NewAverage(geometry, op.Layout, op.CountIncludePad, output.DType, config)
}
