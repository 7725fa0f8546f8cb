package ref

import "github.com/opexplorer/opexplorer/ops"

func init() { register(depthwiseConv2D) }

// depthwiseConv2D is a convolution with one group per input channel.
func depthwiseConv2D(op *ops.DepthwiseConv2D, inputs []ops.AnyTensor) *Definition {
	channels := imageOf(inputs[0], op.Layout).channels
	k := kernelOf((*ops.Conv2D)(op))
	if op.KernelLayout.Under(op.Layout) == ops.HWIO {
		// The last two axes, [C, M], count the C·M filters together.
		k.filters *= channels
	}
	v := newConv((*ops.Conv2D)(op), inputs[0], channels, k)
	v.name = op.Name()
	return v.definition()
}
