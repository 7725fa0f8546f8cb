package catalog

import (
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "mask_conv", Summary: "Convolve only where a mask over the output is live",
		Traits:  Windowed | Convolution | Expected | Differentiable,
		Tensors: []string{"input", "kernel", "bias", "mask"},
		Causes:  convCauses,
		Usage:   "--input 8x8 --kernel 3x3 --mask 6x6",
		Aims:    convAims,
		Layers:  convLayers,
		recipe:  func() recipe { return &maskConv{newConv(floatTypes), ops.Uint8} },
		example: []Setting{{"size", "7"}, {"padding", "same_upper"}},
	})
}

type maskConv struct {
	*conv
	maskType ops.DType
}

func (r *maskConv) dims() []param.Param {
	return append(r.conv.dims(), typeParam("mask_dtype", &r.maskType, maskTypes, "type of the mask"))
}

func (r *maskConv) forms() ([]Form, error) {
	forms, err := r.conv.forms()
	if err != nil {
		return nil, err
	}
	size, err := r.sliding().outputSize("mask_conv")
	if err != nil {
		return nil, err
	}
	return append(forms, namedForm("mask", Mask, r.maskType, size[:], "hw")), nil
}

func (r *maskConv) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	op, inputs := r.bind(tensors)
	return (*ops.MaskConv)(op), append(inputs, asMatrix(tensors["mask"]))
}

func (r *maskConv) read(c ops.Case) Tensors {
	tensors := r.readConv(c, (*ops.Conv2D)(c.Op.(*ops.MaskConv)))
	tensors["mask"], r.maskType = c.Inputs[1], c.Inputs[1].Spec().DType
	return tensors
}
