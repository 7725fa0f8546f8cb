package layerwise

import (
	"context"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// mostHidden bounds the layers that the dump lacks on the way to one value. Worst cases multiply
// from layer to layer, so that a longer stretch would take long and show nothing.
const mostHidden = 12

// stretch is the nodes between a dumped value and the nearest dumped values before it.
type stretch struct {
	Options
	nodes  []*graph.Node // in the order of computing; the last gives the value
	ranges map[*graph.Value]interval
}

func (c *checker) stretchTo(target *graph.Value) (*stretch, error) {
	if err := target.Node.Layer.Err; err != nil {
		return nil, err
	}
	dumped := func(v *graph.Value) bool { return v != target && v.Name != "" && v.Err == nil && c.dump.Has(v.Name) }
	known := func(v *graph.Value) bool { return v.IsConstant() || dumped(v) }
	s := &stretch{c.Options, graph.Sorted(known, target), map[*graph.Value]interval{}}
	var sources []*graph.Value
	complete := len(s.hiddenLayers()) <= mostHidden
	for _, n := range s.nodes {
		complete = complete && n.Op != nil
		for _, v := range n.Operands() {
			complete = complete && (known(v) || v.Node != nil)
			if !v.IsConstant() && dumped(v) && !slices.Contains(sources, v) {
				sources = append(sources, v)
			}
		}
		s.widenFor(n)
	}
	for _, v := range target.Node.Layer.Inputs {
		if !complete && !known(v) {
			return nil, fmt.Errorf("the dump lacks its input %s", words.Quote(v.Name))
		}
	}
	for _, v := range sources {
		t, err := readInput(c.dump, v)
		if err != nil {
			return nil, err
		}
		s.ranges[v] = interval{t, t}
	}
	return s, nil
}

// widenFor takes on the precision in which the model keeps a node's result, unless one was given.
func (s *stretch) widenFor(n *graph.Node) {
	// A layer's result may be rounded before the moves that end it.
	stored := n.Layer.Outputs[0].Stored
	if stored == "" || model.Moves(n) || s.Tolerance.Narrow != (compare.Narrow{}) {
		return
	}
	narrow, _ := compare.ParseTolerance(stored) // Both names are precisions.
	s.Tolerance.Narrow = narrow.Narrow
}

func (s *stretch) last() *graph.Node { return s.nodes[len(s.nodes)-1] }

// hiddenLayers lists the layers of the stretch, other than the last.
func (s *stretch) hiddenLayers() (layers []*graph.Layer) {
	seen := map[*graph.Layer]bool{s.last().Layer: true}
	for _, n := range s.nodes {
		if !seen[n.Layer] {
			seen[n.Layer], layers = true, append(layers, n.Layer)
		}
	}
	return layers
}

// judge compares got with the stretch's value. Reshapes and transposes at the end are undone on got.
// If nothing rounds before the node that they follow, that node is diagnosed as a case, which
// gives the tightest bounds and the causes. Otherwise the bounds are carried through all nodes.
func (s *stretch) judge(ctx context.Context, got ops.AnyTensor) (diagnose.Result, error) {
	at := len(s.nodes) - 1
	for at > 0 && isReversible(s.nodes[at]) {
		at--
	}
	if err := s.carry(ctx, s.nodes[:at]); err != nil {
		return diagnose.Result{}, err
	}
	want := s.last().Output.Spec
	got, fits := asShape(got, want.Shape)
	exact := !slices.ContainsFunc(s.nodes[at].Operands(), func(v *graph.Value) bool { return !s.ranges[v].isExact() })
	switch {
	case exact && (fits || at == len(s.nodes)-1):
		return s.diagnose(ctx, at, got, fits)
	case !fits:
		return diagnose.Plain(diagnose.Unexplained, compare.Report{Want: want, Got: got.Spec()}.String()), nil
	}
	if err := s.carry(ctx, s.nodes[at:]); err != nil {
		return diagnose.Result{}, err
	}
	return s.ranges[s.last().Output].judge(got)
}

func isReversible(n *graph.Node) bool {
	_, transposes := n.Op.(*ops.Transpose)
	return transposes || n.IsView()
}

// diagnose judges the node at a place, whose operands are exact, by what the later ones have made of its output.
func (s *stretch) diagnose(ctx context.Context, at int, got ops.AnyTensor, fits bool) (diagnose.Result, error) {
	n := s.nodes[at]
	c, err := model.NodeCase(s.lowest(n), n)
	if err != nil {
		return diagnose.Result{}, err
	}
	for _, move := range slices.Backward(s.nodes[at+1:]) {
		if got, err = undo(move, got); err != nil {
			return diagnose.Result{}, err
		}
	}
	if fits {
		got = got.Reshape(catalog.Output(c).Shape, got.Spec().Quantization)
	}
	c.Got = catalog.AsOutput(c, got)
	if s.Before != nil {
		s.Before(c)
	}
	return diagnose.Diagnose(ctx, c, s.Options.Options)
}

// undo returns the input of a reshape or a transpose, given its output.
func undo(n *graph.Node, output ops.AnyTensor) (ops.AnyTensor, error) {
	op, transposes := n.Op.(*ops.Transpose)
	if !transposes {
		return output.Reshape(n.Inputs[0].Shape, ops.Quantization{}), nil
	}
	inverse := dims.Inverse(dims.Order(op.Order, len(n.Output.Shape)))
	return ref.Run(&ops.Transpose{Order: inverse}, output)
}

// lowest gives the operands of a node: its constants, and the low end of the others' ranges.
func (s *stretch) lowest(n *graph.Node) graph.Evaluator {
	e := graph.Evaluator{Given: map[*graph.Value]ops.AnyTensor{}, Limits: s.Limits}
	for _, v := range n.Operands() {
		if r, found := s.ranges[v]; found {
			e.Given[v] = r.low
		}
	}
	return e
}
