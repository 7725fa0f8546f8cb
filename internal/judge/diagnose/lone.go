package diagnose

import (
	"context"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
)

// loneFamilies have too many variants to be tried in pairs.
var loneFamilies = []family{
	{"coordinates", 0, coordinates},
	{"axis", 0, otherAxis},
	{"operand_order", 1, shuffledOperands},
	{"activation", 1, otherActivation},
	{"rounding", 1, truncation},
	{"quantization", 2, usualQuantization},
	{"window", 3, otherWindow},
	{"pitch", 5, usualPitch},
}

// solver makes the variants of one cause whose numbers are worked out from got.
type solver struct {
	id    string
	solve func(s *search, add variants)
}

var solvers = []solver{
	{"coordinates", solveSize},
	{"epsilon", solveEpsilon},
	{"activation", solveActivation},
	{"quantization", solveQuantization},
	{"pitch", solvePitch},
}

func declares(o *catalog.Operator, id string) bool {
	return slices.Contains(strings.Fields(o.Causes), id)
}

func loneFamiliesOf(o *catalog.Operator) []family {
	if o.Is(catalog.Backward) {
		return slices.Clone(loneGradientFamilies)
	}
	return slices.DeleteFunc(slices.Clone(loneFamilies), func(f family) bool { return !declares(o, f.id) })
}

// byLoneChange tries the changes that are not paired: those that are listed, and failing them, those that
// are solved for. They are so many that one could give a few values by chance, or one value throughout.
func (s *search) byLoneChange(ctx context.Context) (found []*variant) {
	o, try := catalog.Of(s.origin.Case), s.collector(ctx, &found)
	if !hasDistinct(s.got, leastEvidence) {
		// Ones throughout are the mark of a softmax along an axis of length 1, as a batch often is.
		if _, isSoftmax := s.origin.Op.(*ops.Softmax); isSoftmax && s.got.Float(0) == 1 && !hasDistinct(s.got, 2) {
			s.vary(ctx, s.origin, family{"axis", 0, singleAxis}, try)
		}
		return found
	}
	for _, f := range loneFamiliesOf(o) {
		s.vary(ctx, s.origin, f, try)
	}
	for _, next := range solvers {
		if len(found) == 0 && declares(o, next.id) {
			s.vary(ctx, s.origin, family{next.id, 0, func(_ *variant, add variants) { next.solve(s, add) }}, try)
		}
	}
	return found
}

// hasDistinct reports whether a tensor holds so many different numbers.
func hasDistinct(t ops.AnyTensor, count int) bool {
	var seen []float64
	for offset := range t.Spec().Shape.Len() {
		if x := t.Float(offset); compare.IsFinite(x) && !slices.Contains(seen, x) {
			seen = append(seen, x)
		}
		if len(seen) == count {
			return true
		}
	}
	return false
}

// inShapeOfGot returns v with got's shape if that only labels the same cells otherwise. A raw file
// has no shape: it comes flat, or in the case's shape if it has as many cells.
func (s *search) inShapeOfGot(v *variant) *variant {
	own, given := v.output().Shape, s.got.Spec().Shape
	if own.Len() != given.Len() || slices.Equal(own, given) || v.written != nil {
		return v
	}
	want, last := s.origin.output().Shape, v.changes[len(v.changes)-1].ID
	flat := len(given) == 1 && given.Len() != want.Len()
	if flat || slices.Equal(given, want) && (last == "window" || last == "axis") {
		return v.relabelled(given)
	}
	return v
}
