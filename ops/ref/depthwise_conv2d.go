package ref

import "github.com/opexplorer/opexplorer/ops"

func init() { register(depthwiseConv2D) }

// depthwiseConv2D is a convolution with one group per input channel.
func depthwiseConv2D(op *ops.DepthwiseConv2D, inputs []ops.AnyTensor) *Definition {
	v := newConv2D((*ops.Conv2D)(op), inputs[0])
	v.name, v.groups = op.Name(), v.image.channels
	if op.KernelLayout.Under(op.Layout) == ops.HWIO {
		// The last two axes, [C, M], count the C·M filters together.
		v.kernel.filters *= v.image.channels
	}
	return v.definition()
}
