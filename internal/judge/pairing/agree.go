package pairing

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
)

// pairAgreeing pairs the tensors that plainly are some value, wherever they lie in the dump.
// It reports whether there were any.
func (s *search) pairAgreeing() (some bool) {
	leftovers, depths, reach := s.leftovers(), s.depths(), math.MaxInt
	if s.spent > s.budget {
		reach = 2*s.stride() + 2
	}
	ofTensor, ofValue := map[*tensor][]match{}, map[*graph.Value][]match{}
	for _, v := range s.open() {
		if depths[v] > reach || s.knownRight[v] && s.spent > s.budget {
			continue
		}
		f := s.predict(v)
		for _, t := range leftovers {
			for _, m := range s.matches(t, v, f, false) {
				if m.distance < unrelated && !f.sample.isBlank() {
					ofTensor[t], ofValue[v] = append(ofTensor[t], m), append(ofValue[v], m)
				}
			}
		}
	}
	for _, within := range []float64{tight, alike} {
		for _, t := range leftovers {
			m, found := s.closest(ofTensor[t], within, ofValue)
			// At the edge of what was computed, the next value may be closer still.
			if found && (within == tight || depths[m.value] < reach) && s.isUnrivalled(m, ofValue[m.value]) {
				m.by, some = ByValue, true
				s.commit(m)
			}
		}
	}
	return some
}

// Two distances tie if they are within the factor sameness. One that is not tight must win by the factor margin.
const sameness, margin = 1.05, 2.5

// closest picks a tensor's value. Among values that tie, as a reshape does with its input, the costs decide.
func (s *search) closest(matches []match, within float64, claims map[*graph.Value][]match) (best match, found bool) {
	least := unrelated
	for _, m := range matches {
		least = min(least, m.distance)
	}
	if least > within {
		return best, false
	}
	cheapest := math.Inf(1)
	for _, m := range matches {
		switch ties := m.distance <= sameness*least; {
		case m.tensor.pair != nil || s.pairs[m.value] != nil:
		case !ties && least > tight && m.distance < margin*least:
			return best, false
		case ties && (least <= near || !s.knownRight[m.value]):
			cost := m.cost + s.costOfPlace(m.reading) + s.style.costOfLayout(len(m.shape), m.layout, 0)
			// If the dump has the same numbers again, this tensor comes first, and so should its value.
			if found && s.precedes(best.value, m.value) && hasCopy(best, claims[best.value]) {
				continue
			}
			if cost < cheapest {
				best, found, cheapest = m, true, cost
			}
		}
	}
	return best, found
}

func hasCopy(m match, claims []match) bool {
	return slices.ContainsFunc(claims, func(other match) bool {
		isSame := other.distance == m.distance && other.cost <= m.cost
		return isSame && other.tensor.place > m.tensor.place && other.tensor.pair == nil
	})
}

// isUnrivalled reports whether no other tensor has as good a claim to a value, short of being the same.
func (s *search) isUnrivalled(m match, claims []match) bool {
	return !slices.ContainsFunc(claims, func(rival match) bool {
		if rival.tensor == m.tensor || rival.tensor.pair != nil {
			return false
		}
		ties := max(rival.distance, m.distance) <= sameness*min(rival.distance, m.distance)
		if m.distance <= tight || ties {
			return !ties && rival.distance < m.distance
		}
		return rival.distance < margin*m.distance
	})
}
