package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/pool"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planMaxPool2D) }

func planMaxPool2D(op *ops.MaxPool2D, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	geometry, _ := op.Geometry(inputs...) // NewPlan has checked the operator.
	return pool.NewMax(geometry, op.Layout, output.DType, config)
}
