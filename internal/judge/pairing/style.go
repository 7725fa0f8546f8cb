package pairing

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// style is what the pairs so far have shown of the dump as a whole.
type style struct {
	layouts  [6][3]int // by rank and layout: the tensors that can be told to have it
	elements map[dump.Element]bool
}

// usualLayout returns the layout of most tensors of a rank, if there is one.
func (h *style) usualLayout(rank int) (usual layout, known bool) {
	if rank >= len(h.layouts) {
		return asInModel, false
	}
	votes := h.layouts[rank][:]
	return layout(slices.Index(votes, slices.Max(votes))), slices.Max(votes) > 0
}

// costOfLayout goes by its place among the layouts until the dump has a usual one.
func (h *style) costOfLayout(rank int, t layout, place int) float64 {
	switch usual, known := h.usualLayout(rank); {
	case !known:
		return 0.3 * float64(place)
	case t == usual:
		return 0
	}
	return 2
}

// showsLayout reports whether a pair's shape or values rule out another layout.
func (s *search) showsLayout(m match) bool {
	if len(m.shape) < 3 || !channelsLast.moves(m.shape) && !channelsFirst.moves(m.shape) {
		return false
	}
	if m.value.Node == nil { // The layers after it have told.
		return !m.unsure
	}
	rivals := slices.DeleteFunc(s.matches(m.tensor, m.value, s.predict(m.value), false), func(rival match) bool {
		return rival.layout == m.layout || rival.distance > 2*m.distance && !s.inheritsLayout(m.value)
	})
	return len(rivals) == 0
}

// inheritsLayout reports whether only pointwise layers lead from the last pairs to a value. It then agrees in
// whichever layout was taken for those.
func (s *search) inheritsLayout(v *graph.Value) bool {
	tells := func(source *graph.Value) bool { return s.pairs[source] == nil && !s.inheritsLayout(source) }
	return v.Node != nil && isPointwise(v) && !slices.ContainsFunc(sourcesOf(v), tells)
}

// conform gives the dump's usual layout to each tensor that allows it, unless both its own values and those after it
// speak for the other. Otherwise a layer that reads or writes the wrong layout would pass for the dump's style.
func (s *search) conform() {
	for _, v := range s.values {
		m := s.pairs[v]
		if m == nil || m.misfit {
			continue
		}
		usual, known := s.style.usualLayout(len(m.shape))
		if !known || m.layout == usual {
			continue
		}
		matches := s.matches(m.tensor, v, s.predict(v), false)
		i := slices.IndexFunc(matches, func(other match) bool {
			return other.layout == usual && other.element == m.element && other.coding == m.coding
		})
		if i < 0 {
			s.keepUntransposed(m, usual)
			continue
		}
		distance, _ := s.distanceIn(s.run, v)
		switch gain := s.try(matches[i].reading).gain; {
		case distance > alike, gain > 0, gain == 0 && m.by == ByName && !m.tensor.Raw && usual == asInModel:
			m.reading, m.distance = matches[i].reading, matches[i].distance
			s.give(v, s.slotOf(m.reading), s.values)
		}
	}
}

// keepUntransposed leaves the output of a transposition as it is, if only that would get another layout.
// The port has left it out.
func (s *search) keepUntransposed(m *match, usual layout) {
	if m.value.Node == nil || usual != asInModel {
		return
	}
	if _, transposes := m.value.Node.Op.(*ops.Transpose); transposes {
		m.shape, m.layout, m.misfit = m.layout.stored(m.shape), asInModel, true
	}
}
