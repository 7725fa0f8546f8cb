package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planDepthwiseConv2D) }

func planDepthwiseConv2D(op *ops.DepthwiseConv2D, inputs []ops.Spec, _ ops.Spec, config kernel.Config) kernel.Program {
	geometry, _ := op.Geometry(inputs...) // NewPlan has checked the operator.
	return planConv(&kernel.Conv{Geometry: geometry, Op: (*ops.Conv2D)(op), Input: inputs[0], Name: op.Name()}, config)
}
