package layerwise

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// formula is an activation that the model spells out in several steps, such as x·sigmoid(x).
type formula struct {
	input *graph.Value
	steps []*step // the last gives the result
}

// substitutes are what a port may have for a formula. Nil is nothing at all.
var substitutes = []*ops.Elemwise{
	nil, {Mode: ops.ReLU}, {Mode: ops.ReLU6}, {Mode: ops.SiLU}, {Mode: ops.HSwish}, {Mode: ops.GELU},
	{Mode: ops.GELUTanh}, {Mode: ops.Sigmoid}, {Mode: ops.Tanh}, {Mode: ops.Mish}, {Mode: ops.ELU, Alpha: 1},
	{Mode: ops.LeakyReLU, Alpha: 0.01}, {Mode: ops.HardSigmoid, Alpha: 1.0 / 6, Beta: 0.5},
	{Mode: ops.HardSigmoid, Alpha: 0.2, Beta: 0.5},
}

// formulas finds the longest runs of elementwise steps that read one tensor and scalars alone.
func (s *stretch) formulas() (all []formula) {
	ending := map[*graph.Value]formula{}
	for _, st := range s.steps {
		if _, is := st.Op.(*ops.Elemwise); !is || !st.Output.DType.IsFloat() {
			continue
		}
		var f formula
		whole := true
		for _, v := range st.Inputs {
			if v.IsConstant() && v.Shape.Len() == 1 {
				continue
			}
			part, found := ending[v]
			if !found {
				part.input = v
			}
			whole = whole && (f.input == nil || f.input == part.input) && !v.IsConstant()
			f.input = part.input
			f.steps = append(f.steps, slices.DeleteFunc(slices.Clone(part.steps), f.has)...)
		}
		if whole && f.input != nil {
			f.steps = append(f.steps, st)
			ending[st.Output] = f
			all = append(slices.DeleteFunc(all, func(part formula) bool { return f.has(part.last()) }), f)
		}
	}
	return slices.DeleteFunc(all, func(f formula) bool { return len(f.steps) < 2 })
}

func (f formula) has(st *step) bool { return slices.Contains(f.steps, st) }
func (f formula) last() *step       { return f.steps[len(f.steps)-1] }

func (f formula) isLike(other formula) bool {
	return slices.EqualFunc(f.steps, other.steps, func(a, b *step) bool {
		return a.Op.(*ops.Elemwise).Mode == b.Op.(*ops.Elemwise).Mode
	})
}

// activations drops or exchanges all formulas that are alike, and then each alone.
func (t *trial) activations() (queues []*queue) {
	all := t.formulas()
	var sets [][]formula
	for i, f := range all {
		alike := slices.DeleteFunc(slices.Clone(all), func(other formula) bool { return !f.isLike(other) })
		if len(alike) > 1 && !slices.ContainsFunc(all[:i], f.isLike) {
			sets = append(sets, alike)
		}
	}
	sets = slices.AppendSeq(sets, slices.Chunk(all, 1))
	for _, set := range sets {
		var changes []*change
		for _, op := range substitutes {
			changes = append(changes, t.substitution(set, op))
		}
		queues = append(queues, &queue{
			changes: slices.Values(changes), id: "activation", from: set[0].last(), places: len(all) / len(set),
		})
	}
	return queues
}

func (t *trial) substitution(set []formula, op *ops.Elemwise) *change {
	first := set[0]
	what := "is left out"
	if op != nil {
		what = "is " + op.Mode.String() + " in the port"
		if op.Alpha != 0 {
			what += fmt.Sprintf(", with α = %.4g", op.Alpha)
		}
	}
	c := &change{blamed: first.last(), edits: edits{}, Cause: diagnose.Cause{
		ID:   "activation",
		Text: fmt.Sprintf("the activation of %d operators after %s %s", len(first.steps), first.input.Label(), what),
		Fix:  "apply the model's activation there",
	}}
	if len(set) > 1 {
		c.Text += fmt.Sprintf("; the same goes for %d such activations in all", len(set))
	}
	for _, f := range set {
		c.edits[f.last()] = func(_ *step, at state) (ops.AnyTensor, error) {
			if op == nil {
				return at[f.input], nil
			}
			return fast.Run(op, t.Fast, at[f.input])
		}
	}
	return c
}
