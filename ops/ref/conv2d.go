package ref

import "github.com/opexplorer/opexplorer/ops"

func init() {
	register(func(op *ops.Conv2D, inputs []ops.AnyTensor) *Definition { return newConv2D(op, inputs[0]).definition() })
}

func newConv2D(op *ops.Conv2D, x ops.AnyTensor) *conv {
	return newConv(op.Name(), op, x).slide(op.Stride[:], op.Dilation[:], sidesOf(op.Padding), op.Padding.Auto)
}
