package fast

import (
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/internal/kernel/conv"
	"github.com/opexplorer/opexplorer/internal/kernel/dynamic"
	"github.com/opexplorer/opexplorer/ops"
)

// planDynamic multiplies codes if the 8-bit kernels take the convolution, and otherwise the floats that they stand for.
func planDynamic(v *kernel.Conv, config kernel.Config) kernel.Program {
	if program := conv.NewDynamic(v, config); program != nil {
		return program
	}
	floats := *v
	floats.Op, floats.Dynamic = new(*v.Op), ops.DynamicNone
	floats.Op.Kernel = dequantized(v.Op.Kernel, v.Op.KernelLayout.Under(v.Op.Layout))
	return dynamic.NewRounding(v.Dynamic, v.Input.Shape, config, func(config kernel.Config) kernel.Program {
		return planConv(&floats, config)
	})
}

// dequantized returns the values that a kernel's codes stand for.
func dequantized(codes ops.AnyTensor, layout ops.KernelLayout) ops.AnyTensor {
	shape := codes.Spec().Shape
	if layout == ops.HWIO || layout == ops.IHWO {
		return dynamic.Dequantized(codes, shape[len(shape)-1], true)
	}
	return dynamic.Dequantized(codes, shape[0], false)
}
