package ref

import (
	"fmt"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(slice) }

func slice(op *ops.Slice, inputs []ops.AnyTensor) *Definition {
	in := inputs[0].Spec().Shape
	start, step, shape := make([]int, len(in)), make([]int, len(in)), make(ops.Shape, len(in))
	copy(start, op.Start)
	copy(step, op.Step)
	copy(shape, op.Size)
	for axis, length := range in {
		if step[axis] == 0 {
			step[axis] = 1
		}
		last := length - 1 // the cell that the steps lead to
		if step[axis] < 0 {
			last = 0
		}
		if shape[axis] == 0 {
			shape[axis] = 1 + (last-start[axis])/step[axis]
		}
	}
	return move{
		shape: shape,
		source: func(at []int) (_, offset int) {
			for axis, i := range at {
				offset = offset*in[axis] + start[axis] + i*step[axis]
			}
			return 0, offset
		},
		reason: func(at, _ []int) string {
			return "start + index·step is " + eachAxis(len(at), func(axis int) string {
				if step[axis] < 0 {
					return fmt.Sprintf("%d − %d·%d", start[axis], at[axis], uint(-step[axis]))
				}
				return fmt.Sprintf("%d + %d·%d", start[axis], at[axis], step[axis])
			})
		},
	}.define(inputs)
}
