package pairing

import (
	"slices"

	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// habits is what the pairs so far have shown of the dump as a whole.
type habits struct {
	turns    [6][3]int // by rank and turn: the tensors that can be told to have it
	elements map[dump.Element]bool
}

// usualTurn returns the turn of most tensors of a rank, if there is one.
func (h *habits) usualTurn(rank int) (usual turn, known bool) {
	if rank >= len(h.turns) {
		return unturned, false
	}
	votes := h.turns[rank][:]
	return turn(slices.Index(votes, slices.Max(votes))), slices.Max(votes) > 0
}

// costOfTurn goes by its place among the turns until the dump has a habit.
func (h *habits) costOfTurn(rank int, t turn, place int) float64 {
	switch usual, known := h.usualTurn(rank); {
	case !known:
		return 0.3 * float64(place)
	case t == usual:
		return 0
	}
	return 2
}

// showsTurn reports whether a pair's shape or values rule out another layout.
func (s *search) showsTurn(m match) bool {
	if len(m.shape) < 3 || !channelsLast.moves(m.shape) && !channelsFirst.moves(m.shape) {
		return false
	}
	if m.value.Node == nil { // The layers after it have told.
		return !m.unsure
	}
	rivals := slices.DeleteFunc(s.matches(m.tensor, m.value, s.forecast(m.value), false), func(rival match) bool {
		return rival.turn == m.turn || rival.distance > 2*m.distance && !s.inheritsLayout(m.value)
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
// speak for the other. Otherwise a layer that reads or writes the wrong layout would pass for a habit of the dump.
func (s *search) conform() {
	for _, v := range s.values {
		m := s.pairs[v]
		if m == nil || m.misfit {
			continue
		}
		usual, known := s.habits.usualTurn(len(m.shape))
		if !known || m.turn == usual {
			continue
		}
		matches := s.matches(m.tensor, v, s.forecast(v), false)
		i := slices.IndexFunc(matches, func(other match) bool {
			return other.turn == usual && other.element == m.element && other.coding == m.coding
		})
		if i < 0 {
			s.keepUntransposed(m, usual)
			continue
		}
		distance, _ := s.distanceIn(s.run, v)
		switch gain := s.try(matches[i].reading).gain; {
		case distance > alike, gain > 0, gain == 0 && m.by == ByName && !m.tensor.Raw && usual == unturned:
			m.reading, m.distance = matches[i].reading, matches[i].distance
			s.give(v, s.slotOf(m.reading), s.values)
		}
	}
}

// keepUntransposed leaves the output of a transposition as it is, if only that would be turned.
// The port has left it out.
func (s *search) keepUntransposed(m *match, usual turn) {
	if m.value.Node == nil || usual != unturned {
		return
	}
	if _, transposes := m.value.Node.Op.(*ops.Transpose); transposes {
		m.shape, m.turn, m.misfit = m.turn.stored(m.shape), unturned, true
	}
}
