package optimize

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// sliceForGather makes a Slice of a Gather whose indices are constant and evenly spaced, as one index always is.
func sliceForGather(_ *pass, n *graph.Node) *graph.Value {
	op, ok := n.Op.(*ops.Gather)
	if !ok {
		return nil
	}
	indices, err := n.Inputs[1].Settings()
	if err != nil {
		return nil
	}
	x, count := n.Inputs[0], n.Inputs[1].Shape.Len()
	axis := dims.Resolve(op.Axis, len(x.Shape))
	position := func(i int) int {
		if index := int(indices.Int(i)); index >= 0 {
			return index
		}
		return int(indices.Int(i)) + x.Shape[axis]
	}
	step := 1
	for i := 1; i < count; i++ {
		step = position(1) - position(0)
		if step == 0 || position(i)-position(i-1) != step {
			return nil
		}
	}
	// Slice refuses a position outside the axis, which the Gather then reports.
	slice := &ops.Slice{Start: make([]int, len(x.Shape)), Size: slices.Clone(x.Shape), Step: make([]int, len(x.Shape))}
	slice.Start[axis], slice.Size[axis], slice.Step[axis] = position(0), count, step
	return viewOf(graph.Apply(slice, nil, x), n.Output.Shape, n.Output.Quantization)
}
