package fast

import (
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/pool"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(func(op *ops.AvgPool2D, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
		sizes, _ := spatial.Of(op, inputs[0]) // NewPlan has checked the operator.
		return pool.NewAverage(sizes, op.Layout, op.CountIncludePad, output.DType, config)
	})
}
