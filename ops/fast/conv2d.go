package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planConv2D) }

func planConv2D(op *ops.Conv2D, inputs []ops.Spec, _ ops.Spec, config kernel.Config) kernel.Program {
	geometry, _ := op.Geometry(inputs...) // NewPlan has checked the operator.
	v := &kernel.Conv{Geometry: geometry, Op: op, Input: inputs[0]}
	return planConv(v, config)
}
