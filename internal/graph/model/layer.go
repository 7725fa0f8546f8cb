package model

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/fill"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// ShapeOf returns a value's shape, which is nil only if it is unknown.
func ShapeOf(v *graph.Value) ops.Shape {
	if v.Err != nil {
		return nil
	}
	return append(ops.Shape{}, v.Shape...)
}

// Work counts the multiply-adds of a layer's convolutions and matrix products, taps on padding included.
func Work(l *graph.Layer) (work float64) {
	for _, n := range l.Nodes {
		work += multiplyAdds(n)
	}
	return work
}

func multiplyAdds(n *graph.Node) float64 {
	cells := func(v *graph.Value) float64 { return float64(v.Shape.Len()) }
	switch op := n.Op.(type) {
	case *ops.Conv: // Each output has a filter's weights.
		sizes, _ := spatial.Of(op, n.Inputs[0].Spec)
		return cells(n.Output) * (cells(n.Weights["Kernel"]) / float64(sizes.Filters))
	case *ops.ConvTranspose: // Each input has a channel's weights.
		kernel := n.Weights["Kernel"]
		return cells(n.Inputs[0]) * float64(kernel.Shape[1:].Len())
	case *ops.MatMul:
		a := n.Inputs[0].Shape
		if op.TransposeA && len(a) > 1 {
			a = a[:len(a)-1]
		}
		return cells(n.Output) * float64(a[len(a)-1])
	}
	return 0
}

// Moves reports whether a node only copies elements.
func Moves(n *graph.Node) bool {
	switch n.Op.(type) {
	case *ops.Reshape, *ops.Transpose, *ops.Concat, *ops.Slice, *ops.Gather, *ops.Tile, *ops.Pad:
		return true
	}
	return false
}

// Principal returns the node that says most about a layer: of the highest rank, the one with the largest output.
func Principal(l *graph.Layer) *graph.Node {
	rank := func(n *graph.Node) int {
		switch n.Op.(type) {
		case *ops.Reshape:
			return 0
		case *ops.Cast, *ops.Quantize, *ops.Dequantize:
			return 2
		case *ops.Elemwise:
			return 3
		case *ops.Conv, *ops.ConvTranspose, *ops.MatMul:
			return 5
		}
		if Moves(n) {
			return 1
		}
		return 4
	}
	best := l.Nodes[0]
	for _, n := range l.Nodes {
		if rank(n) > rank(best) || rank(n) == rank(best) && n.Output.Shape.Len() > best.Output.Shape.Len() {
			best = n
		}
	}
	return best
}

// Case returns a layer's principal node with its real weights, on made-up inputs to the layer.
// Whole says that the layer has no other nodes, views aside.
func Case(l *graph.Layer, limits limit.Limits) (c ops.Case, whole bool, err error) {
	if l.Err != nil {
		return c, false, l.Err
	}
	e := graph.Evaluator{Given: map[*graph.Value]ops.AnyTensor{}, Limits: limits}
	for _, v := range l.Inputs {
		if e.Given[v], err = madeUp(l, v, limits); err != nil {
			return c, false, err
		}
	}
	n := Principal(l)
	whole = !slices.ContainsFunc(l.Nodes, func(other *graph.Node) bool { return other != n && !other.IsView() })
	c, err = NodeCase(e, n)
	return c, whole, err
}

// NodeCase returns a node with its tensors. A window over one or two axes becomes
// the two-dimensional operator, if there is one, and a signal its one row.
func NodeCase(e graph.Evaluator, n *graph.Node) (ops.Case, error) {
	c, err := e.Case(n)
	if err != nil {
		return c, err
	}
	input := c.Inputs[0].Spec()
	if _, windowed := spatial.Axes(c.Op, input); !windowed {
		return c, nil
	}
	if planar, shape, ok := spatial.Planar(c.Op, input); ok {
		c.Op, c.Inputs[0] = planar, c.Inputs[0].Reshape(shape, input.Quantization)
	}
	return c, nil
}

// madeUp fills an input of a layer with small whole numbers, or with any 8-bit codes. Indices are 0.
func madeUp(l *graph.Layer, v *graph.Value, limits limit.Limits) (ops.AnyTensor, error) {
	if err := limits.CheckShape(v.Shape); err != nil {
		return nil, err
	}
	gathers := slices.ContainsFunc(l.Nodes, func(n *graph.Node) bool {
		_, is := n.Op.(*ops.Gather)
		return is
	})
	switch {
	case gathers && (v.DType == ops.Int32 || v.DType == ops.Int64):
		return ops.New(v.Spec)
	case rawmem.Is8Bit(v.DType):
		return fill.New(v.Spec, fill.NewNoise(0, "input").Random)
	case v.Shape.Len() == 1: // It may be a scale or a divisor.
		return fill.New(v.Spec, fill.Ones)
	}
	name := "input"
	if v != l.Inputs[0] {
		name = v.Name
	}
	return fill.New(v.Spec, catalog.Readable(catalog.Form{Name: name, Spec: v.Spec}))
}
