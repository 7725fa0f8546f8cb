package field

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// history is what ref's terms say of one cell.
type history struct {
	paths  []float64 // from each input
	padded bool
}

// define returns a node's definition on zeros, as it is or with constant padding.
func define(t *testing.T, n *graph.Node, constant bool) *ref.Definition {
	t.Helper()
	e := graph.Evaluator{Given: map[*graph.Value]ops.AnyTensor{}}
	for _, v := range n.Operands() {
		e.Given[v], _ = ops.New(v.Spec)
	}
	c, err := e.Case(n)
	if err != nil {
		t.Fatal(err)
	}
	if conv, is := c.Op.(*ops.Conv); is && constant {
		conv.PadMode = ops.PadConstant
	} else if pad, is := c.Op.(*ops.Pad); is && constant {
		pad.Mode = ops.PadConstant
	}
	d, err := ref.Define(c.Op, c.Inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// histories pushes every input through ref's terms, cell by cell.
func histories(t *testing.T, g *graph.Graph) map[*graph.Value][]history {
	t.Helper()
	inputs := g.Inputs[0].Shape.Len()
	all := map[*graph.Value][]history{}
	for i := range inputs {
		all[g.Inputs[0]] = append(all[g.Inputs[0]], history{paths: make([]float64, inputs)})
		all[g.Inputs[0]][i].paths[i] = 1
	}
	for _, n := range graph.Sorted(nil, g.Activations()...) {
		own, constant, taps := define(t, n, false), define(t, n, true), 1
		if sizes, windowed := spatial.Of(n.Op, n.Inputs[0].Spec); windowed {
			taps = sizes.Taps().Len()
		}
		op, resizes := n.Op.(*ops.Resize)
		_, transposed := n.Op.(*ops.ConvTranspose)
		terms := func(d *ref.Definition, o int) []ref.Term {
			trace, err := d.Explain(n.Output.Shape.Index(o)...)
			if err != nil {
				t.Fatal(err)
			}
			return slices.DeleteFunc(trace.Terms, func(term ref.Term) bool {
				unweighted := resizes && op.Interpolation != ops.InterpolationNearest && math.Abs(term.W) < 1e-12
				return term.Source == nil || unweighted || slices.Index(n.Inputs, n.Inputs[term.Input]) < term.Input
			})
		}
		for o := range n.Output.Shape.Len() {
			h := history{make([]float64, inputs), !transposed && len(terms(constant, o)) < taps}
			for _, term := range terms(own, o) {
				v := n.Inputs[term.Input]
				source := all[v][v.Shape.Offset(term.Source...)]
				h.padded = h.padded || source.padded
				for i, count := range source.paths {
					h.paths[i] += count
				}
			}
			all[n.Output] = append(all[n.Output], h)
		}
	}
	return all
}

func TestTracesEqualRef(t *testing.T) {
	forStacks(t, 200, 1, 5, branchingLayer, func(n *Network) string {
		cell := func(level, offset int) ops.HW {
			return ops.HW{offset / n.Levels[level].Size[1], offset % n.Levels[level].Size[1]}
		}
		want, painted := histories(t, n.Graph), map[ops.HW]bool{}
		var forward [][]Paths
		for i := range want[n.Levels[0].value] {
			painted[cell(0, i)], forward = i%7 == 0, append(forward, planes(t, n, Trace, 0, cell(0, i), nil))
		}
		overlap, padded := planes(t, n, Overlap, 0, ops.HW{}, nil), planes(t, n, Padding, 0, ops.HW{}, nil)
		masks := planes(t, n, Mask, 0, ops.HW{}, painted)
		for level, l := range n.Levels {
			uses, touched := make([]float64, len(forward)), 0
			for o, h := range want[l.value] {
				at, masked, sum := cell(level, o), false, 0.0
				back := planes(t, n, Trace, level, at, nil)[0]
				for i, paths := range h.paths {
					from := cell(0, i)
					if b, f := back.At(from[0], from[1]), forward[i][level].At(at[0], at[1]); b != paths || f != paths {
						return fmt.Sprintf("%v to %v of level %d: %v paths back, %v forward, %v in ref", from, at, level, b, f, paths)
					}
					uses[i], sum, masked = uses[i]+paths, sum+paths, masked || paths > 0 && painted[from]
				}
				if h.padded {
					touched++
				}
				if (padded[level].At(at[0], at[1]) == 1) != h.padded || (masks[level].At(at[0], at[1]) == 1) != masked ||
					overlap[level].At(at[0], at[1]) != sum {
					return fmt.Sprintf("%v of level %d: ref has padded %v, masked %v, %v paths", at, level, h.padded, masked, sum)
				}
			}
			if padded[level].Cells() != touched || padded[level].Blocks(MostCells).Max() != float64(touched) {
				return fmt.Sprintf("level %d has %d padded cells in ref", level, touched)
			}
			got := planes(t, n, Uses, level, ops.HW{}, nil)[0]
			for i, paths := range uses {
				if at := cell(0, i); got.At(at[0], at[1]) != paths {
					return fmt.Sprintf("level %d uses %v %v times in ref", level, at, paths)
				}
			}
		}
		return ""
	})
}
