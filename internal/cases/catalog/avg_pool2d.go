package catalog

import (
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "avg_pool2d", Summary: "Average each window",
		Traits:  Windowed | Pooling | Expected | Differentiable,
		Tensors: []string{"input"},
		Causes:  poolCauses + " divisor",
		Usage:   "--input 8x8 --window 3 --stride 2 --padding 1 --count-include-pad",
		Aims:    poolAims,
		Layers:  poolLayers,
		recipe:  func() recipe { return &avgPool{pool: pool{images: newImages(floatTypes)}} },
		example: poolExample, values: poolValues,
	})
}

type avgPool struct {
	pool
	includePad bool
}

func (r *avgPool) params() []param.Param {
	return append(r.pool.params(), includePadParam(&r.includePad))
}

func includePadParam(v *bool) param.Param {
	return param.Bool("count_include_pad", v, 2, "count the taps on padding in the divisor")
}

func (r *avgPool) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	op := r.op
	return &ops.AvgPool2D{
		Window: op.Window, Stride: op.Stride, Dilation: op.Dilation, Padding: op.Padding, Layout: op.Layout,
		CeilMode: op.CeilMode, CountIncludePad: r.includePad,
	}, []ops.AnyTensor{asImage(tensors["input"], op.Layout)}
}

func (r *avgPool) read(c ops.Case) Tensors {
	op := c.Op.(*ops.AvgPool2D)
	r.includePad = op.CountIncludePad
	c.Op = &ops.MaxPool2D{
		Window: op.Window, Stride: op.Stride, Dilation: op.Dilation, Padding: op.Padding, Layout: op.Layout,
		CeilMode: op.CeilMode,
	}
	return r.pool.read(c)
}
