package ref

import (
	"strconv"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(transpose) }

func transpose(op *ops.Transpose, inputs []ops.AnyTensor) *Definition {
	in := inputs[0].Spec().Shape
	rank, strides := len(in), in.Strides()
	order, shape := make([]int, rank), make(ops.Shape, rank)
	for axis := range order {
		order[axis] = rank - 1 - axis
		if len(op.Order) > 0 {
			order[axis] = mod(op.Order[axis], rank)
		}
		shape[axis] = in[order[axis]]
	}
	return move{
		shape: shape,
		source: func(at []int) (_, offset int) {
			for axis, i := range at {
				offset += i * strides[order[axis]]
			}
			return 0, offset
		},
		reason: func(_, _ []int) string {
			return "the input's index, with its axes in the order " +
				eachAxis(rank, func(axis int) string { return strconv.Itoa(order[axis]) })
		},
	}.define(inputs)
}
