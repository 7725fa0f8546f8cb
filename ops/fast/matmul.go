package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/matmul"
	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(planMatMul) }

// planMatMul runs a dense layer as the 1×1 convolution that it is, which packs its weights once.
func planMatMul(op *ops.MatMul, inputs []ops.Spec, output ops.Spec, config kernel.Config) kernel.Program {
	a := inputs[0]
	transposed := op.TransposeA && len(a.Shape) > 1
	if op.Kernel == nil || transposed || a.DType == ops.Int32 || a.DType == ops.Int64 {
		return matmul.New(op, inputs, config)
	}
	v := matmul.AsConv(op, a, op.Kernel, output.Shape[len(output.Shape)-1])
	if row := matmul.NewRow(v, config); row != nil {
		return row
	}
	return planConv(v, config)
}
