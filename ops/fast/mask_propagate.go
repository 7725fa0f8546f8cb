package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/mask"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planMaskPropagate) }

func planMaskPropagate(op *ops.MaskPropagate, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	geometry, _ := op.Geometry(inputs...) // NewPlan has checked the operator.
	return mask.NewPropagation(geometry, output.DType, config)
}
