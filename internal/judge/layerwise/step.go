package layerwise

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/spatial"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Work is counted in a fast kernel's multiply-adds. These are the work of writing a
// cell, of starting a step, of listing a change, and of one multiply-add by the reference.
const cellWork, stepWork, listingWork, referenceWork = 100, 1e6, 5e6, 100

// state has the tensors of one run. Nobody changes them.
type state map[*graph.Value]ops.AnyTensor

// step is a node that is ready to run many times. Its inputs may have other shapes than the model's.
type step struct {
	*graph.Node
	fast fast.Options
	plan *fast.Plan // for the model's shapes and weights
	work float64    // of one run
}

// edit computes a step's output in its own way.
type edit func(st *step, at state) (ops.AnyTensor, error)

type edits map[*step]edit

// bound returns the step as a case, which shares its tensors.
func (st *step) bound(at state) ops.Case {
	var c ops.Case
	c.Op, _ = st.Bind(func(v *graph.Value) (ops.AnyTensor, error) { return at[v], nil })
	for _, v := range st.Inputs {
		c.Inputs = append(c.Inputs, at[v])
	}
	return c
}

// asCase is bound, with the two-dimensional operator for a window that has one.
func (st *step) asCase(at state) ops.Case {
	c := st.bound(at)
	input := c.Inputs[0].Spec()
	if _, windowed := spatial.Axes(c.Op, input); !windowed {
		return c
	}
	if planar, shape, ok := spatial.Planar(c.Op, input); ok {
		c.Op, c.Inputs[0] = planar, c.Inputs[0].Reshape(shape, input.Quantization)
	}
	return c
}

// run is the edit that changes nothing.
func (st *step) run(at state) (ops.AnyTensor, error) {
	c := st.bound(at)
	if st.IsView() {
		spec, err := st.outputOn(at)
		if err != nil {
			return nil, err
		}
		return c.Inputs[0].Reshape(spec.Shape, spec.Quantization), nil
	}
	specs := ops.Specs(c.Inputs...)
	varies := slices.ContainsFunc(st.Operands()[len(st.Inputs):], func(v *graph.Value) bool { return !v.IsConstant() })
	if varies || !slices.EqualFunc(specs, st.InputSpecs(), compare.SameKind) {
		return fast.Run(c.Op, st.fast, c.Inputs...)
	}
	output, err := ops.New(st.Output.Spec)
	if err == nil && st.plan == nil {
		st.plan, err = fast.NewPlan(c.Op, st.fast, specs...)
	}
	if err != nil {
		return nil, err
	}
	return output, st.plan.Run(output, c.Inputs...)
}

// outputOn describes the step's output for some inputs. A flattening also takes an input of another length.
func (st *step) outputOn(at state) (spec ops.Spec, err error) {
	if !st.IsView() {
		c := st.bound(at)
		spec, err = c.Op.Output(ops.Specs(c.Inputs...)...)
		spec.Quantization = st.Output.Quantization
		return spec, err
	}
	spec, input := st.Output.Spec, at[st.Inputs[0]].Spec().Shape
	if len(spec.Shape) == 2 && input.Len()%spec.Shape[0] == 0 {
		spec.Shape = ops.Shape{spec.Shape[0], input.Len() / spec.Shape[0]}
	}
	if spec.Shape.Len() != input.Len() {
		return spec, fmt.Errorf("%v cannot be viewed as %v", input, spec.Shape)
	}
	return spec, nil
}

// labelled gives an output of the step, or of its case, the model's quantization and number of axes.
func (st *step) labelled(spec ops.Spec) ops.Spec {
	if len(spec.Shape) == 4 && len(st.Output.Shape) == 3 { // A signal's case has one row.
		if row := slices.Index(spec.Shape[1:3], 1); row >= 0 {
			spec.Shape = slices.Delete(slices.Clone(spec.Shape), 1+row, 2+row)
		}
	}
	spec.Quantization = st.Output.Quantization
	return spec
}

// runFrom computes a stretch from other sources or with edits. It takes from base, which
// has at least the constants, whatever those leave as it is.
func (s *stretch) runFrom(ctx context.Context, base, sources state, changes edits) (state, error) {
	at := maps.Clone(base)
	maps.Copy(at, sources)
	differs := func(v *graph.Value) bool { return at[v] != base[v] }
	for _, st := range s.steps {
		compute := changes[st]
		if compute == nil && base[st.Output] != nil && !slices.ContainsFunc(st.Operands(), differs) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if compute == nil {
			compute = s.kept[st]
		}
		if compute == nil {
			compute = (*step).run
		}
		if err := s.checkSize(st, at); err != nil {
			return nil, err
		}
		s.spent += st.work
		t, err := compute(st, at)
		if err != nil {
			return nil, st.Named(err)
		}
		spec := st.labelled(t.Spec())
		t = t.Reshape(spec.Shape, spec.Quantization)
		if !isSame(t, base[st.Output]) {
			at[st.Output] = t
		}
	}
	return at, nil
}

// outputWith returns what the stretch gives after some changes to its own run.
func (s *stretch) outputWith(ctx context.Context, sources state, changes edits) (ops.AnyTensor, error) {
	at, err := s.runFrom(ctx, s.own, sources, changes)
	return at[s.target], err
}

// checkSize refuses a step that does not suit its inputs, or whose output would be too large.
func (s *stretch) checkSize(st *step, at state) error {
	spec, err := st.outputOn(at)
	if err != nil {
		return st.Named(err)
	}
	if err := s.Limits.CheckShape(spec.Shape); err != nil {
		return err
	}
	return limit.CheckMemory(limit.Bytes(spec))
}

func isSame(a, b ops.AnyTensor) bool {
	return b != nil && compare.SameKind(a.Spec(), b.Spec()) && compare.Identical(a, b)
}

// leadsToGot reports whether the port's shape follows from an output of a step. It computes nothing.
func (t *trial) leadsToGot(changed *step, output ops.Spec) bool {
	spec := changed.labelled(output)
	if compare.SameKind(spec, changed.Output.Spec) {
		return slices.Equal(t.target.Shape, t.got.Spec().Shape)
	}
	at := maps.Clone(t.own)
	at[changed.Output] = rawmem.Placeholder(spec)
	for _, st := range t.steps[slices.Index(t.steps, changed)+1:] {
		spec, err := st.outputOn(at)
		if err != nil {
			return false
		}
		at[st.Output] = rawmem.Placeholder(spec)
	}
	return slices.Equal(at[t.target].Spec().Shape, t.got.Spec().Shape)
}
