package fast

import (
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/pool"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planMaxPool) }

func planMaxPool(op *ops.MaxPool, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	sizes, _ := spatial.Of(op, inputs[0]) // NewPlan has checked the operator.
	return activated(pool.NewMax(sizes, op.Layout, output.DType, config), op.Activation, output, config)
}
