package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(func(op *ops.ConvTranspose2D, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
		p := op.Padding
		return planConvTranspose(&ops.ConvTranspose{
			Kernel: op.Kernel, Bias: op.Bias, Layout: op.Layout, Groups: op.Groups,
			Stride: op.Stride[:], Dilation: op.Dilation[:], OutputPadding: op.OutputPadding[:],
			Padding: [][2]int{{p.Top, p.Bottom}, {p.Left, p.Right}}, AutoPad: p.Auto,
		}, inputs, output, config)
	})
}
