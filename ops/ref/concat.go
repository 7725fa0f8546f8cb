package ref

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(concat) }

func concat(op *ops.Concat, inputs []ops.AnyTensor) *Definition {
	shape := slices.Clone(inputs[0].Spec().Shape)
	joined := mod(op.Axis, len(shape))
	shape[joined] = 0
	for _, x := range inputs {
		shape[joined] += x.Spec().Shape[joined]
	}
	return move{
		shape: shape,
		source: func(at []int) (input, offset int) {
			position := at[joined]
			for position >= inputs[input].Spec().Shape[joined] {
				position -= inputs[input].Spec().Shape[joined]
				input++
			}
			for axis, length := range inputs[input].Spec().Shape {
				i := at[axis]
				if axis == joined {
					i = position
				}
				offset = offset*length + i
			}
			return input, offset
		},
		reason: func(at, from []int) string {
			if at[joined] == from[joined] {
				return "the first input keeps its indices"
			}
			return fmt.Sprintf("position %d on axis %d, less the %d cells of earlier inputs, is %d",
				at[joined], joined, at[joined]-from[joined], from[joined])
		},
	}.define(inputs)
}
