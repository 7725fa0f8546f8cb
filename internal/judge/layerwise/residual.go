package layerwise

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

// residuals lists the sums without their skip connection: the operand that the other one is computed from.
func (t *trial) residuals() (changes []*change) {
	for _, st := range t.steps {
		if op, is := st.Op.(*ops.Elemwise); !is || op.Mode != ops.Add || !st.Output.DType.IsFloat() {
			continue
		}
		for i, skip := range st.Inputs {
			if skip.IsConstant() || !dependsOn(st.Inputs[1-i], skip) {
				continue
			}
			without := func(st *step, at state) (ops.AnyTensor, error) {
				zeros := compare.Map(at[skip], func(int, float64) float64 { return 0 })
				return st.run(state{skip: zeros, st.Inputs[1-i]: at[st.Inputs[1-i]]})
			}
			changes = append(changes, &change{rank: networkRank, blamed: st, edits: edits{st: without}, Cause: diagnose.Cause{
				ID: "residual", Text: "the skip connection is left out of the sum",
				Fix: "add the block's input to its output, as in x + block(x)",
			}})
		}
	}
	return changes
}

func dependsOn(v, earlier *graph.Value) bool {
	nodes := graph.Sorted(func(v *graph.Value) bool { return v == earlier }, v)
	return slices.ContainsFunc(nodes, func(n *graph.Node) bool { return slices.Contains(n.Inputs, earlier) })
}
