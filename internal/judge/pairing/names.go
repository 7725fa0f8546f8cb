package pairing

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/graph"
)

// claim is a tensor whose value is known without a search.
type claim struct {
	tensor *tensor
	by     Basis
}

// byName pairs the tensors that have the names of values, and sets aside those that have the names of weights.
func (s *search) byName(corrections corrections) map[string]claim {
	isValue, isConstant, known := map[string]bool{}, map[string]bool{}, map[string]claim{}
	for _, v := range s.values {
		isValue[v.Name] = true
	}
	constants := slices.Clone(s.graph.Outputs)
	for _, n := range graph.Sorted(nil, s.values...) {
		constants = append(constants, n.Operands()...)
	}
	for _, v := range constants {
		isConstant[v.Name] = isConstant[v.Name] || v.IsConstant()
	}
	others := 0
	for _, t := range s.tensors {
		switch _, corrected := corrections[t.Name]; {
		case corrected:
		case isValue[t.Name]:
			known[t.Name] = claim{t, ByName}
		case isConstant[t.Name]:
			t.skipReason = "it is a constant of the model"
		default:
			others++
		}
	}
	if others > len(known) { // The names are the port's own, so a number that the model also has is chance.
		maps.DeleteFunc(known, func(name string, _ claim) bool { return strings.Trim(name, "0123456789") == "" })
	}
	s.named = len(known) > max(others, len(s.graph.Inputs)+len(s.graph.Outputs))
	return known
}

// asOutput takes a tensor for the output that it suits best.
func (s *search) asOutput(t *tensor) map[string]claim {
	cost := func(v *graph.Value) float64 {
		least := math.Inf(1)
		for _, m := range s.matches(t, v, s.predict(v), true) {
			least = min(least, m.cost+m.distance)
		}
		return least
	}
	best := slices.MinFunc(s.graph.Outputs, func(a, b *graph.Value) int { return cmp.Compare(cost(a), cost(b)) })
	return map[string]claim{best.Name: {t, ByOrder}}
}
