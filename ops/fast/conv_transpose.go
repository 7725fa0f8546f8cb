package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/transposed"
	"github.com/opexplorer/opexplorer/internal/kernel/volume"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planConvTranspose) }

func planConvTranspose(op *ops.ConvTranspose, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	if op.Dynamic != ops.DynamicNone {
		return planDynamicTranspose(op, inputs[0], output, config)
	}
	if len(output.Shape) == 5 {
		return volume.NewTransposed(op, inputs[0], output, config)
	}
	return transposed.New(op, inputs[0], output, config)
}
