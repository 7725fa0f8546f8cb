package field

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/base/window"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops"
)

// edge leads from an operand of a node to its output.
type edge struct {
	from, to *graph.Value
	links    [2]links // along the rows and along the columns
}

// links says which inputs each output reads along one axis.
type links struct {
	inputs, outputs int
	// A window gives them, holes included. Without one, output o reads all of spans.at(o).
	window     *window.Axis
	transposed bool
	spans      axis
	// border says what is read beyond an end. The spans of a resize stop there instead.
	border  ops.PadMode
	resizes bool
}

// edgesTo follows one node. Its operands' reaches start anew, so that the spans are those of this node alone,
// and so does the reach that it returns.
func (anew reaches) edgesTo(n *graph.Node) (reach, []edge) {
	out := anew.through(n)
	out.settle(n.Output.Shape)
	if out.has(func(l *line) bool { return len(l.lanes) > 1 }) {
		out.refuse("deals rows or columns out to channels or images")
	}
	if out.has(func(l *line) bool { return l.cell.length > MostCells }) {
		out.fail(errors.New("the planes are too large"))
	}
	var edges []edge
	for i, v := range n.Inputs {
		in := anew[v]
		if !out.isLocal() || !in.isLocal() || slices.Index(n.Inputs, v) < i {
			continue
		}
		alone := out
		if len(n.Inputs) > 1 {
			alone = reaches{v: in}.through(n)
			alone.settle(n.Output.Shape)
		}
		if !alone.isLocal() || alone.size() != out.size() {
			continue // The path is global.
		}
		e := edge{from: v, to: n.Output}
		for k := range e.links {
			e.links[k] = linksOf(n, in.lines[1+k], alone.lines[1+k])
		}
		edges = append(edges, e)
	}
	for _, l := range out.tracked() {
		l.lanes = []axis{inputAxis}
	}
	return out, edges
}

// size returns the cells along the input's rows and columns.
func (r *reach) size() ops.HW {
	return ops.HW{cmp.Or(r.lines[1].cell.length, 1), cmp.Or(r.lines[2].cell.length, 1)}
}

func linksOf(n *graph.Node, in, out line) links {
	if in.lanes == nil { // It is the one row of a signal.
		return links{inputs: 1, outputs: 1, spans: inputAxis}
	}
	l := links{inputs: in.cell.length, outputs: out.cell.length, spans: out.lanes[0]}
	switch op := n.Op.(type) {
	case *ops.Conv:
		l.border = op.PadMode
	case *ops.ConvTranspose:
		l.transposed = true
	case *ops.Pad:
		l.border = op.Mode
	case *ops.Resize:
		l.resizes = true
	}
	if layout, windowed := layoutOf(n.Op); windowed {
		axes, _ := spatial.Axes(n.Op, n.Inputs[0].Spec)
		if i := out.cell.axis - firstSpatial(layout); i >= 0 && i < len(axes) {
			l.window = &axes[i]
		}
	}
	return l
}

// isIdentity reports whether each output reads just the input in its own place.
func (l links) isIdentity() bool {
	return l.inputs == l.outputs && l.spans.advance == 1 && slices.Equal(l.spans.spans, inputAxis.spans)
}

// bound is no less than the taps, the inputs and the outputs.
func (l links) bound() float64 {
	switch {
	case l.isIdentity():
		return 0
	case l.window != nil:
		return float64(max(l.inputs, l.outputs)) * float64(l.window.Taps)
	}
	widest, _, _ := l.spans.widest()
	return max(float64(l.inputs), float64(l.outputs)*widest)
}

// taps yields the input and the output of every tap. The input may lie beyond an end.
func (l links) taps(yield func(in, out int) bool) {
	switch w := l.window; {
	case w == nil:
		for out := range l.outputs {
			s, end := l.spans.at(out), float64(l.inputs-1)
			if l.resizes {
				s = span{min(max(s.first, 0), end), min(max(s.last, 0), end)}
			}
			for ; s.first <= s.last; s.first++ {
				if !yield(int(s.first), out) {
					return
				}
			}
		}
	case l.transposed:
		for in := range l.inputs {
			for tap := range w.Taps {
				if out := w.Position(in, tap); out >= 0 && out < l.outputs && !yield(in, out) {
					return
				}
			}
		}
	default:
		for out := range l.outputs {
			for tap := range w.Taps {
				if !yield(w.Position(out, tap), out) {
					return
				}
			}
		}
	}
}

// pairs yields each input with an output that reads it, or else the other way round.
func (l links) pairs(backward bool) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for in, out := range l.taps {
			from, to := kernel.Source(l.border, in, l.inputs), out
			if from < 0 {
				continue
			}
			if backward {
				from, to = to, from
			}
			if !yield(from, to) {
				return
			}
		}
	}
}

// carry takes paths along the edge, or against it.
func (e edge) carry(p Paths, backward bool, b *budget) Paths {
	for axis, l := range e.links {
		length := l.outputs
		if backward {
			length = l.inputs
		}
		if !l.isIdentity() {
			p = p.carry(axis, length, b, l.pairs(backward))
		}
	}
	return p
}

// padded has a path through each output that has a tap on padding.
func (e edge) padded() Paths {
	const inside, outside = 1, 2
	var kinds [2][]int32
	found := false
	for axis, l := range e.links {
		kinds[axis] = slices.Repeat([]int32{inside}, l.outputs)
		for in, out := range l.taps {
			if in < 0 || in >= l.inputs {
				kinds[axis][out], found = outside, true
			}
		}
	}
	if !found {
		return Paths{}
	}
	return tabulate(kinds, func(row, column int) float64 { return float64(max(row, column) - inside) })
}
