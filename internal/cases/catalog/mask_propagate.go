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
		recipe:  func() recipe { return &maskPropagate{pool{images: newImages(nil)}, ops.Uint8} },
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

// maskPropagate has the window of a pooling, over one plane.
type maskPropagate struct {
	pool
	dtype ops.DType
}

func (*maskPropagate) role(string) Role { return Mask }

func (r *maskPropagate) params() []param.Param { return r.windowParams() }

func (r *maskPropagate) dims() []param.Param {
	return []param.Param{sizeParam(&r.size), typeParam("dtype", &r.dtype, maskTypes, "type of the mask")}
}

func (r *maskPropagate) forms() ([]Form, error) {
	return []Form{namedForm("mask", Mask, r.dtype, r.size[:], "hw")}, nil
}

func (r *maskPropagate) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	op := &ops.MaskPropagate{Window: r.op.Window, Stride: r.op.Stride, Dilation: r.op.Dilation, Padding: r.op.Padding}
	return op, []ops.AnyTensor{asMatrix(tensors["mask"])}
}

func (r *maskPropagate) read(c ops.Case) Tensors {
	op, spec := c.Op.(*ops.MaskPropagate), c.Inputs[0].Spec()
	r.op = ops.MaxPool2D{Window: op.Window, Stride: op.Stride, Dilation: op.Dilation, Padding: op.Padding}
	r.dtype, r.size = spec.DType, ops.HW(spec.Shape)
	return Tensors{"mask": c.Inputs[0]}
}
