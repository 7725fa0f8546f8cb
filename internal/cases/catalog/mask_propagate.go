package catalog

import (
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "mask_propagate", Summary: "Find the outputs whose window holds a live cell",
		Traits:  Windowed | Expected,
		Tensors: []string{"mask"},
		Causes:  windowCauses,
		Usage:   "--mask 8x8 --window 3",
		Aims:    []string{"size=20..90 window=1..5"},
		Layers:  maskLayers,
		recipe:  func() recipe { return &maskPropagate{dtype: ops.Uint8, size: ops.HW{5, 5}} },
		example: []Setting{{"size", "7"}, {"window", "3"}, {"padding", "same_upper"}},
		values: map[string][]float64{"mask": {
			0, 0, 0, 0, 0, 0, 0,
			0, 1, 1, 0, 0, 0, 0,
			0, 0, 0, 0, 0, 0, 0,
			0, 0, 0, 0, 0, 0, 0,
			0, 0, 0, 0, 0, 0, 0,
			0, 0, 0, 0, 0, 1, 0,
			0, 0, 0, 0, 0, 0, 0,
		}},
	})
}

type maskPropagate struct {
	op    ops.MaskPropagate
	dtype ops.DType
	size  ops.HW
}

func (*maskPropagate) role(string) Role { return Mask }

func (r *maskPropagate) sliding() sliding {
	return sliding{&r.size, &r.op.Window, &r.op.Stride, &r.op.Dilation, &r.op.Padding}
}

func (r *maskPropagate) params() []param.Param {
	return append([]param.Param{windowParam("window", &r.op.Window)}, r.sliding().params()...)
}

func (r *maskPropagate) dims() []param.Param {
	return []param.Param{sizeParam(&r.size), typeParam("dtype", &r.dtype, maskTypes, "type of the mask")}
}

func (r *maskPropagate) forms() ([]Form, error) {
	return []Form{namedForm("mask", Mask, r.dtype, r.size[:], "hw")}, nil
}

func (r *maskPropagate) repair() { r.sliding().repair() }

func (r *maskPropagate) shortcuts() []func() { return r.sliding().shortcuts() }

func (r *maskPropagate) adopt(Tensors) {}

func (r *maskPropagate) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	op := r.op
	return &op, []ops.AnyTensor{asMatrix(tensors["mask"])}
}

func (r *maskPropagate) read(c ops.Case) Tensors {
	spec := c.Inputs[0].Spec()
	r.op, r.dtype, r.size = *c.Op.(*ops.MaskPropagate), spec.DType, ops.HW(spec.Shape)
	return Tensors{"mask": c.Inputs[0]}
}
