package ref

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

func init() { register(reshape) }

func reshape(op *ops.Reshape, inputs []ops.AnyTensor) *Definition {
	shape := append(ops.Shape{}, op.Shape...)
	if open := slices.Index(shape, -1); open >= 0 {
		others := shape[:open].Len() * shape[open+1:].Len()
		shape[open] = inputs[0].Spec().Shape.Len() / others
	}
	return move{
		shape:  shape,
		source: func(at []int) (int, int) { return 0, shape.Offset(at...) },
		reason: func(at, _ []int) string {
			return fmt.Sprintf("element %d of both, counted row by row from 0", shape.Offset(at...))
		},
	}.define(inputs)
}
