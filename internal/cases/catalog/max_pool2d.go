package catalog

import (
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

func init() {
	register(&Operator{
		Name: "max_pool2d", Summary: "Take the largest value of each window",
		Traits:  Windowed | Pooling | Expected,
		Tensors: []string{"input"},
		Causes:  poolCauses + " pad_value",
		Usage:   "--input 8x8 --window 2 --stride 2",
		Aims:    poolAims,
		Layers:  poolLayers,
		recipe:  func() recipe { return &maxPool{newPool(param.Through(ops.Int64))} },
		example: poolExample, values: poolValues,
	})
}

type maxPool struct{ pool }

func (r *maxPool) forms() ([]Form, error) { return []Form{r.form()}, nil }

func (r *maxPool) assemble(tensors Tensors) (ops.Operator, []ops.AnyTensor) {
	op := r.op
	return &op, r.inputs(tensors)
}

func (r *maxPool) read(c ops.Case) Tensors { return r.readPool(c, *c.Op.(*ops.MaxPool2D)) }
