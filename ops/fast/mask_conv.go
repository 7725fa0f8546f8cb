package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/conv"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planMaskConv) }

// planMaskConv needs no path of its own: the convolution's kernels take a list
// of positions, from which the mask removes the dead ones.
func planMaskConv(op *ops.MaskConv, inputs []ops.Spec, _ ops.Spec, config kernel.Config) kernel.Program {
	geometry, _ := op.Geometry(inputs...) // NewPlan has checked the operator.
	return conv.New(&kernel.Conv{Geometry: geometry, Op: (*ops.Conv2D)(op), Input: inputs[0]}, config)
}
