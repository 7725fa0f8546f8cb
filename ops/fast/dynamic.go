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
	floats.Op.Kernel = dynamic.Dequantized(v.Op.Kernel, v.Filters, v.Op.KernelLayout.Under(v.Op.Layout))
	return dynamic.NewRounding(v.Dynamic, v.Input.Shape, config, func(config kernel.Config) kernel.Program {
		return planConv(&floats, config)
	})
}

// planDynamicVolume rounds whole volumes, since their slices share a scale.
func planDynamicVolume(op *ops.Conv, filters int, input, output ops.Spec, config kernel.Config) kernel.Program {
	floats := *op
	floats.Kernel = dynamic.Dequantized(op.Kernel, filters, op.KernelLayout.Under(op.Layout))
	floats.Dynamic = ops.DynamicNone
	return dynamic.NewRounding(op.Dynamic, input.Shape, config, func(config kernel.Config) kernel.Program {
		return planAnyConv(&floats, input, output, config)
	})
}

func planDynamicTranspose(op *ops.ConvTranspose, input, output ops.Spec, config kernel.Config) kernel.Program {
	floats := *op
	floats.Kernel, floats.Dynamic = dynamic.DequantizedStamps(op.Kernel, max(op.Groups, 1)), ops.DynamicNone
	return dynamic.NewRounding(op.Dynamic, input.Shape, config, func(config kernel.Config) kernel.Program {
		return planConvTranspose(&floats, []ops.Spec{input}, output, config)
	})
}
