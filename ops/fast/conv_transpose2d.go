package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/transposed"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planConvTranspose2D) }

func planConvTranspose2D(op *ops.ConvTranspose2D, inputs []ops.Spec, _ ops.Spec, config kernel.Config) kernel.Program {
	geometry, _ := op.Geometry(inputs...) // NewPlan has checked the operator.
	return transposed.New(op, geometry, inputs[0], config)
}
