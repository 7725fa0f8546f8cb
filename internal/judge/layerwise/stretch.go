package layerwise

import (
	"context"
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// stretch is the nodes between a dumped value and the nearest known values before it.
type stretch struct {
	Options
	target  *graph.Value
	steps   []*step // in the order of computing; the last gives the target
	sources []*graph.Value
	// assumed has the sources that are the original's inputs, since the dump lacks them.
	assumed []*graph.Value

	own       state // the run from the port's sources, as the model has it
	kept      edits // those that own already has, in the search for a second change
	roundings map[*step]*rounding
	spent     float64 // the work of all runs so far
}

// stretchTo finds the nodes that lead to a value. It reads no tensor.
func (c *checker) stretchTo(target *graph.Value) (*stretch, error) {
	if err := target.Node.Layer.Err; err != nil {
		return nil, err
	}
	known := func(v *graph.Value) bool {
		return v != target && (v.IsConstant() || c.isDumped(v) || c.original(v) != nil)
	}
	s := &stretch{Options: c.Options, target: target, roundings: map[*step]*rounding{}}
	s.Fast.Algorithm = fast.Direct
	complete := true
	for _, n := range graph.Sorted(known, target) {
		s.steps = append(s.steps, &step{Node: n, fast: s.Fast})
		complete = complete && n.Op != nil
		for _, v := range n.Operands() {
			complete = complete && (known(v) || v.Node != nil)
			if !v.IsConstant() && known(v) && !slices.Contains(s.sources, v) {
				s.sources = append(s.sources, v)
			}
		}
		s.widenFor(n)
	}
	for _, v := range target.Node.Layer.Inputs {
		if !complete && !known(v) {
			return nil, fmt.Errorf("the dump lacks its input %s", words.Quote(v.Name))
		}
	}
	s.assumed = slices.DeleteFunc(slices.Clone(s.sources), c.isDumped)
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

// start decodes the constants, and runs the stretch from the port's tensors.
func (s *stretch) start(ctx context.Context, sources state) (err error) {
	constants := state{}
	for _, st := range s.steps {
		for _, v := range st.Operands() {
			if !v.IsConstant() || constants[v] != nil {
				continue
			}
			if constants[v], err = s.constant(v); err != nil {
				return err
			}
		}
	}
	if s.own, err = s.runFrom(ctx, constants, sources, nil); err != nil {
		return err
	}
	for _, st := range s.steps {
		st.work = stepWork
		if !st.IsView() {
			st.work += catalog.Work(st.bound(s.own)) + cellWork*float64(st.Output.Shape.Len())
		}
	}
	return nil
}

func (s *stretch) want() ops.AnyTensor { return s.own[s.target] }

// hiddenLayers lists the layers of the stretch, other than the last.
func (s *stretch) hiddenLayers() (layers []*graph.Layer) {
	seen := map[*graph.Layer]bool{s.target.Node.Layer: true}
	for _, st := range s.steps {
		if !seen[st.Layer] {
			seen[st.Layer], layers = true, append(layers, st.Layer)
		}
	}
	return layers
}

// stepOf returns the step that computes a value, or nil for a source or a constant.
func (s *stretch) stepOf(v *graph.Value) *step {
	if i := slices.IndexFunc(s.steps, func(st *step) bool { return st.Output == v }); i >= 0 {
		return s.steps[i]
	}
	return nil
}

// inherits reports whether a source holds NaN, which ports pass on in many ways.
func (s *stretch) inherits() bool {
	return slices.ContainsFunc(s.sources, func(v *graph.Value) bool {
		count, _ := countNaN(s.own[v])
		return count > 0
	})
}
