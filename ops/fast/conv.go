package fast

import (
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/volume"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(func(op *ops.Conv, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
		return planAnyConv(op, inputs[0], output, config)
	})
}

// planAnyConv plans one axis as a row, and three as batches of two.
func planAnyConv(op *ops.Conv, input, output ops.Spec, config kernel.Config) kernel.Program {
	sizes, _ := spatial.Of(op, input) // NewPlan has checked the operator.
	if len(sizes.Axes) == 3 && op.Dynamic != ops.DynamicNone {
		return planDynamicVolume(op, sizes.Filters, input, output, config)
	}
	if len(sizes.Axes) == 3 {
		return volume.NewConv(op, input, output, config, planAnyConv)
	}
	planar, g := spatial.PlanarConv(op, sizes), sizes.Geometry()
	input.Shape = spatial.Join(op.Layout, g.Batch, g.Channels, g.In[:]...)
	v := &kernel.Conv{Geometry: g, Input: input, Name: op.Name(), Dynamic: op.Dynamic}
	if depthwise, ok := planar.(*ops.DepthwiseConv2D); ok {
		v.Op = (*ops.Conv2D)(depthwise)
	} else {
		v.Op = planar.(*ops.Conv2D)
	}
	return planConv(v, config)
}
