package field

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// OfGraph returns the field of every input of a graph, and of every output of its layers.
func OfGraph(g *graph.Graph) map[*graph.Value]Field {
	known, fields := reachesOf(g), map[*graph.Value]Field{}
	for _, v := range g.Inputs {
		fields[v] = known.of(v).field(v.Shape, false)
	}
	for _, l := range g.Layers {
		for _, v := range l.Outputs {
			fields[v] = known.of(v).field(v.Shape, slices.ContainsFunc(l.Nodes, pools))
		}
	}
	return fields
}

func pools(n *graph.Node) bool {
	switch n.Op.(type) {
	case *ops.Reduce, *ops.AvgPool, *ops.MaxPool:
		return true
	}
	return false
}

// reaches has those of the values that have been worked out.
type reaches map[*graph.Value]reach

// reachesOf follows a graph's inputs through all its layers.
func reachesOf(g *graph.Graph) reaches {
	known := reaches{}
	for _, v := range g.Inputs {
		known[v] = start(spatialAxes(g, v), v.Shape)
	}
	for _, l := range g.Layers {
		known.follow(l)
	}
	return known
}

func (known reaches) follow(l *graph.Layer) {
	for _, n := range l.Nodes {
		known[n.Output] = known.through(n)
	}
}

func (known reaches) of(v *graph.Value) reach {
	if v.Err != nil {
		return reach{why: v.Err.Error()}
	}
	return known[v]
}

// spatialAxes finds an input's rows and columns: they are the axes that the first window slides
// along, after whatever moves. Without such a window they are where the format usually has them.
func spatialAxes(g *graph.Graph, input *graph.Value) []int {
	rank := len(input.Shape)
	var usual []int
	if rank >= 3 && rank <= 5 {
		usual = dims.Span(2, rank)
		if g.Format == "TFLite" {
			usual = dims.Span(1, rank-1)
		}
	}
	nodes, layout := pathToWindow(g, input)
	if nodes == nil {
		return usual
	}
	var candidates [][]int
	for count := len(nodes[len(nodes)-1].Output.Shape) - 2; count > 0; count-- {
		if count == len(usual) {
			candidates = append(candidates, usual)
		}
		for first := 1; first+count <= rank; first++ {
			candidates = append(candidates, dims.Span(first, first+count))
		}
	}
	for _, axes := range candidates {
		if meetsWindow(reaches{input: start(axes, input.Shape)}, nodes, layout) {
			return axes
		}
	}
	return usual
}

// pathToWindow lists the nodes that depend on an input, up to the first with a window, if there is one.
func pathToWindow(g *graph.Graph, input *graph.Value) (nodes []*graph.Node, layout ops.Layout) {
	depends := map[*graph.Value]bool{input: true}
	for _, l := range g.Layers {
		for _, n := range l.Nodes {
			if !slices.ContainsFunc(n.Inputs, func(v *graph.Value) bool { return depends[v] }) {
				continue
			}
			depends[n.Output], nodes = true, append(nodes, n)
			if layout, windowed := layoutOf(n.Op); windowed {
				return nodes, layout
			}
		}
	}
	return nil, layout
}

// meetsWindow reports whether the lines come to lie along just the spatial axes of the last node.
func meetsWindow(known reaches, nodes []*graph.Node, layout ops.Layout) bool {
	for _, n := range nodes[:len(nodes)-1] {
		known[n.Output] = known.through(n)
	}
	x := nodes[len(nodes)-1].Inputs[0]
	r, first := known.of(x), firstSpatial(layout)
	_, _, size := spatial.Split(x.Shape, layout)
	for i, length := range size {
		if length > 1 && !r.holds(first+i) {
			return false
		}
	}
	return r.isLocal() && !r.has(func(l *line) bool {
		return l.cell.length > 1 && (l.cell.axis < first || l.cell.axis >= first+len(size))
	})
}

// layoutOf returns the layout of an operator that has a window.
func layoutOf(op ops.Operator) (layout ops.Layout, windowed bool) {
	switch op := op.(type) {
	case *ops.Conv:
		return op.Layout, true
	case *ops.ConvTranspose:
		return op.Layout, true
	case *ops.MaxPool:
		return op.Layout, true
	case *ops.AvgPool:
		return op.Layout, true
	}
	return layout, false
}

func firstSpatial(layout ops.Layout) int {
	if layout == ops.NHWC {
		return 1
	}
	return 2
}

func channelAxis(layout ops.Layout, shape ops.Shape) int {
	if layout == ops.NHWC {
		return len(shape) - 1
	}
	return 1
}
