package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/conv"
	"github.com/opexplorer/opexplorer/internal/kernel/depthwise"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planDepthwiseConv2D) }

func planDepthwiseConv2D(op *ops.DepthwiseConv2D, inputs []ops.Spec, _ ops.Spec, config kernel.Config) kernel.Program {
	geometry, _ := op.Geometry(inputs...) // NewPlan has checked the operator.
	return planConv(&kernel.Conv{Geometry: geometry, Op: (*ops.Conv2D)(op), Input: inputs[0]}, config)
}

// planConv gives a convolution to the depthwise kernels if they take it, and
// otherwise to the general ones.
func planConv(v *kernel.Conv, config kernel.Config) kernel.Program {
	if depthwise.Supports(v) {
		return depthwise.New(v, config)
	}
	return conv.New(v, config)
}
