package alive

import (
	"cmp"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// twins has, for each value that a change of padding reaches, the value that takes its place.
type twins map[*graph.Value]*graph.Value

func (t twins) of(v *graph.Value) *graph.Value { return cmp.Or(t[v], v) }

// sideOf names the side of a padding mode.
func sideOf(mode ops.PadMode) Side { return Side(mode.String()) }

// repad makes the twins of every padding mode that changes something.
func (n *Network) repad() {
	n.twins = map[Side]twins{}
	pads := padsOfConvolutions(n.graph)
	for _, mode := range []ops.PadMode{ops.PadReflect, ops.PadEdge, ops.PadSymmetric, ops.PadWrap, ops.PadConstant} {
		if t := twinsOf(n.graph, pads, mode); len(t) > 0 {
			n.twins[sideOf(mode)], n.Paddings = t, append(n.Paddings, sideOf(mode))
		}
	}
}

func twinsOf(g *graph.Graph, pads map[*graph.Node]bool, mode ops.PadMode) twins {
	t := twins{}
	for _, l := range g.Layers {
		for _, n := range l.Nodes {
			op := withMode(n, pads[n], mode)
			if op == n.Op && !slices.ContainsFunc(n.Operands(), func(v *graph.Value) bool { return t[v] != nil }) {
				continue
			}
			twin := &graph.Node{Op: op, Weights: maps.Clone(n.Weights), Layer: l}
			for _, v := range n.Inputs {
				twin.Inputs = append(twin.Inputs, t.of(v))
			}
			for name, v := range n.Weights {
				twin.Weights[name] = t.of(v)
			}
			twin.Output = &graph.Value{Name: n.Output.Name, Spec: n.Output.Spec, Err: n.Output.Err, Node: twin}
			t[n.Output] = twin.Output
		}
	}
	return t
}

// withMode returns a node's operator, or a copy if the mode changes what it pads a convolution with.
func withMode(n *graph.Node, padsConvolution bool, mode ops.PadMode) ops.Operator {
	switch op := n.Op.(type) {
	case *ops.Conv:
		axes, _ := spatial.Axes(op, n.Inputs[0].Spec)
		if op.PadMode != mode && slices.ContainsFunc(axes, readsPadding) {
			changed := *op
			changed.PadMode = mode
			return &changed
		}
	case *ops.Pad:
		if padsConvolution && op.Mode != mode {
			zero := float64(n.Output.Quantization.ZeroPointOf(0))
			changed := *op
			changed.Mode, changed.Value = mode, 0
			if mode == ops.PadConstant {
				changed.Value = zero
			}
			return &changed
		}
	}
	return n.Op
}

func readsPadding(a window.Axis) bool {
	return a.Position(0, 0) < 0 || a.Position(a.Out-1, a.Taps-1) >= a.In
}

// padsOfConvolutions finds the Pad nodes that give a convolution its border, as Keras's ZeroPadding2D does.
// Conversions and changes of layout may lie between the two.
func padsOfConvolutions(g *graph.Graph) map[*graph.Node]bool {
	pads := map[*graph.Node]bool{}
	for _, n := range graph.Sorted(nil, g.Activations()...) {
		conv, is := n.Op.(*ops.Conv)
		if !is {
			continue
		}
		source := n.Inputs[0].Node
		for source != nil && keepsValues(source) {
			source = source.Inputs[0].Node
		}
		if source == nil {
			continue
		}
		if pad, is := source.Op.(*ops.Pad); is && isBorder(pad, source.Output.Shape, n.Inputs[0].Shape, conv.Layout) {
			pads[source] = true
		}
	}
	return pads
}

func keepsValues(n *graph.Node) bool {
	switch n.Op.(type) {
	case *ops.Reshape, *ops.Transpose, *ops.Quantize, *ops.Dequantize, *ops.Cast:
		return true
	}
	return false
}

// isBorder reports whether a Pad adds cells, and only along axes as long as the spatial ones that a convolution reads.
func isBorder(pad *ops.Pad, padded, read ops.Shape, layout ops.Layout) (adds bool) {
	_, _, size := spatial.Split(read, layout)
	for axis, amounts := range pad.Padding {
		if max(amounts[0], amounts[1]) > 0 {
			if !slices.Contains(size, padded[axis]) {
				return false
			}
			adds = true
		}
	}
	return adds
}

// Label names a side for a reader.
func (s Side) Label() string {
	switch s {
	case Own:
		return "the model"
	case Port:
		return "the port"
	case sideOf(ops.PadConstant):
		return "zero padding"
	}
	return string(s) + " padding"
}

// ownPadding names the model's own padding: by its mode, if that is one throughout.
func (n *Network) ownPadding() string {
	for mode := ops.PadConstant; mode <= ops.PadWrap; mode++ {
		if n.twins[sideOf(mode)] == nil {
			return sideOf(mode).Label()
		}
	}
	return "its own padding"
}
