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

// nanSource is a dumped value that holds NaN, although the nearest dumped
// values on every path before it hold none.
type nanSource struct {
	value *graph.Value
	count int
	first []int // the index of the first
	// direct says that the dump has all of the layer's inputs. Otherwise the NaN
	// may come from a layer before it.
	direct bool
}

// nanSources finds the layers in which NaN first appears in a dump.
func nanSources(g *graph.Graph, dump Dump) map[*graph.Layer]nanSource {
	sources := map[*graph.Layer]nanSource{}
	seen := map[*graph.Value]bool{}
	// A value that is not dumped counts as holding NaN if one that it depends on does.
	holdsNaN := map[*graph.Value]bool{}
	look := func(v *graph.Value, inherits bool) (count int, first []int) {
		holdsNaN[v] = inherits
		if !dump.Has(v.Name) {
			return 0, nil
		}
		if t, err := dump.Read(v.Name); err == nil {
			count, first = countNaN(t)
			seen[v], holdsNaN[v] = true, count > 0
		}
		return count, first
	}
	for _, input := range g.Inputs {
		look(input, false)
	}
	for _, l := range g.Layers {
		inherits := slices.ContainsFunc(l.Inputs, func(v *graph.Value) bool { return holdsNaN[v] })
		direct := !slices.ContainsFunc(l.Inputs, func(v *graph.Value) bool { return !seen[v] })
		for _, v := range l.Outputs {
			if count, first := look(v, inherits); count > 0 && !inherits {
				sources[l] = nanSource{v, count, first, direct}
			}
		}
	}
	return sources
}

// diagnosis is the verdict on a layer that was not recomputed.
func (s nanSource) diagnosis() *diagnose.Result {
	origin := "the layer's inputs hold none"
	if !s.direct {
		origin = "no dumped tensor before it holds one, so it comes from this layer or from one that the dump lacks"
	}
	result := diagnose.Plain(diagnose.Unexplained, fmt.Sprintf("NaN first appears in %s, in %s from %s on; %s",
		words.Quote(s.value.Name), words.Plural(s.count, "cell"), words.List(s.first), origin))
	return &result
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
