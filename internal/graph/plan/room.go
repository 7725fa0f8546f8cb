package plan

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// winogradCopies is how many more times than the direct kernels Winograd's may hold a layer's weights.
const winogradCopies = 8

// room is the memory that a plan has used, and what the limit leaves.
type room struct {
	limits limit.Limits
	used   float64
	left   float64
}

// check refuses a node that needs some more bytes than there is room for.
func (r room) check(n *graph.Node, bytes float64) error {
	if err := r.limits.CheckNetwork(r.used + bytes); err != nil {
		return n.Named(err)
	}
	return nil
}

// roomAfter counts a plan's weights, outputs and tensors between steps, before any of them is made.
func roomAfter(chains []chain, outputs []*graph.Value, limits limit.Limits) (room, error) {
	r := room{limits: limits}
	var steps []*Step
	for _, n := range slices.Concat(chains...) {
		steps = append(steps, &Step{Nodes: chain{n}, Reads: n.Operands()})
		r.used += constantBytes(n.Operands()) + tableBytes(n)
		// A constant is made from others, which may be larger.
		passing := n.Output.Bytes()
		for _, maker := range graph.Sorted(isVarying, n.Operands()...) {
			passing = max(passing, maker.Output.Bytes()+constantBytes(maker.Operands()))
		}
		if err := r.check(n, passing); err != nil {
			return r, err
		}
	}
	for _, v := range outputs {
		r.used += v.Bytes()
		if v.Node == nil {
			continue
		}
		if err := r.check(v.Node, 0); err != nil {
			return r, err
		}
	}
	if _, size, fullest := place(steps, outputs); fullest != nil {
		r.used += float64(size)
		if err := r.check(fullest.Nodes[0], 0); err != nil {
			return r, err
		}
	}
	r.left = float64(limits.MaxMemory()) - r.used
	return r, nil
}

func constantBytes(values []*graph.Value) (bytes float64) {
	for _, v := range values {
		if v.IsConstant() {
			bytes += v.Bytes()
		}
	}
	return bytes
}

// tableBytes estimates the cells and weights that a resizing lists for each step along an axis.
// Along one long axis they outweigh the tensors.
func tableBytes(n *graph.Node) (bytes float64) {
	op, ok := n.Op.(*ops.Resize)
	if !ok {
		return 0
	}
	const perTap = 24
	perStep := [...]float64{
		ops.InterpolationNearest: 8, ops.InterpolationLinear: 2 * perTap, ops.InterpolationCubic: 4 * perTap,
	}[op.Interpolation]
	for axis, out := range n.Output.Shape {
		switch in := n.Inputs[0].Shape[axis]; {
		case in > out && op.Antialias:
			bytes += perStep * float64(in)
		case in != out:
			bytes += perStep * float64(out)
		}
	}
	return bytes
}

// weightBytes returns the memory of the weights that every run reads.
func weightBytes(chains []chain) (bytes float64) {
	for _, c := range chains {
		bytes += constantBytes(c[0].Operands())
	}
	return bytes
}

// winogradBytes returns the most that Winograd's algorithm adds to a plan.
func winogradBytes(chains []chain) (bytes float64) {
	for _, c := range chains {
		_, dense := c[0].Op.(*ops.MatMul)
		if kernel := c[0].Weights["Kernel"]; kernel != nil && !dense && kernel.DType == ops.Float32 {
			bytes += winogradCopies * kernel.Bytes()
		}
	}
	return bytes
}
