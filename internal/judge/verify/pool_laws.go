package verify

import (
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/ops"
)

// averageIsConvolution counts the taps inside the input by convolving an image of ones.
func averageIsConvolution(e *experiment, c ops.Case) (left, right ops.AnyTensor) {
	op, x := c.Op.(*ops.AvgPool2D), c.Inputs[0]
	g, _ := catalog.Geometry(c)
	dtype := x.Spec().DType
	sum := &ops.DepthwiseConv2D{
		Kernel:       like(ops.Spec{DType: dtype, Shape: ops.Shape{g.Channels, 1, g.Window[0], g.Window[1]}}, fill.Ones),
		KernelLayout: ops.OIHW, Layout: op.Layout, Stride: op.Stride, Dilation: op.Dilation, Padding: op.Padding,
	}
	divisor := e.run(sum, like(x.Spec(), fill.Ones))
	if op.CountIncludePad {
		divisor = like(ops.Spec{DType: dtype}, func(t ops.AnyTensor, _ int, _ []int) {
			t.SetInt(0, int64(g.Window[0]*g.Window[1]))
		})
	}
	return e.run(op, x), e.run(&ops.Elemwise{Mode: ops.Div}, e.run(sum, x), divisor)
}

func maxCommutesWithReLU(e *experiment, c ops.Case) (left, right ops.AnyTensor) {
	relu := &ops.Elemwise{Mode: ops.ReLU}
	return e.run(c.Op, e.run(relu, c.Inputs[0])), e.run(relu, e.run(c.Op, c.Inputs[0]))
}
