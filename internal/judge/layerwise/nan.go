package layerwise

import (
	"fmt"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

// firstNaN is the verdict on a dumped value that was not recomputed, if it holds NaN and
// the nearest dumped values on every path before it hold none. Otherwise it is nil.
func (c *checker) firstNaN(v *graph.Value) *diagnose.Result {
	count, first := c.dumpedNaN(v)
	if count == 0 {
		return nil
	}
	known := func(u *graph.Value) bool { return u != v && (u.IsConstant() || c.dump.Has(u.Name)) }
	for _, n := range graph.Sorted(known, v) {
		for _, operand := range n.Operands() {
			if inherited, _ := c.dumpedNaN(operand); inherited > 0 {
				return nil
			}
		}
	}
	origin := "the layer's inputs hold none"
	if slices.ContainsFunc(v.Node.Layer.Inputs, func(u *graph.Value) bool { return !known(u) }) {
		origin = "no dumped tensor before it holds one, so it comes from this layer or from one that the dump lacks"
	}
	result := diagnose.Plain(diagnose.Unexplained, fmt.Sprintf("NaN first appears in %s, in %s from %s on; %s",
		words.Quote(v.Name), words.Plural(count, "cell"), words.List(first), origin))
	return &result
}

func (c *checker) dumpedNaN(v *graph.Value) (count int, first []int) {
	if v.IsConstant() || !c.dump.Has(v.Name) {
		return 0, nil
	}
	t, err := c.dump.Read(v.Name)
	if err != nil {
		return 0, nil
	}
	return countNaN(t)
}

func countNaN(t ops.AnyTensor) (count int, first []int) {
	spec := t.Spec()
	if !spec.DType.IsFloat() {
		return 0, nil
	}
	for offset := range spec.Shape.Len() {
		if !math.IsNaN(t.Float(offset)) {
			continue
		}
		if count == 0 {
			first = spec.Shape.Index(offset)
		}
		count++
	}
	return count, first
}
