package ref

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(tile) }

func tile(op *ops.Tile, inputs []ops.AnyTensor) *Definition {
	in := inputs[0].Spec().Shape
	shape := slices.Clone(in)
	for axis, repeats := range op.Repeats {
		shape[axis] *= repeats
	}
	return move{
		shape: shape,
		source: func(at []int) (_, offset int) {
			for axis, i := range at {
				offset = offset*in[axis] + i%in[axis]
			}
			return 0, offset
		},
		reason: func(at, _ []int) string {
			return "index mod length is " +
				eachAxis(len(at), func(axis int) string { return fmt.Sprintf("%d mod %d", at[axis], in[axis]) })
		},
	}.define(inputs)
}
