package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/depthwise"
	"github.com/opexplorer/opexplorer/internal/kernel/winograd"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planConv2D) }

func planConv2D(op *ops.Conv2D, inputs []ops.Spec, _ ops.Spec, config kernel.Config) kernel.Program {
	geometry, _ := op.Geometry(inputs...) // NewPlan has checked the operator.
	v := &kernel.Conv{Geometry: geometry, Op: op, Input: inputs[0]}
	return planConv(v, config)
}

// planConv gives a convolution to the depthwise kernels if they take it, and
// otherwise to the general ones, by way of Winograd's.
func planConv(v *kernel.Conv, config kernel.Config) kernel.Program {
	if v.Dynamic != ops.DynamicNone {
		return planDynamic(v, config)
	}
	if depthwise.Supports(v) {
		return depthwise.New(v, config)
	}
	return winograd.New(v, config)
}
