package pairing

import (
	"slices"

	"github.com/opexplorer/opexplorer/ops"
)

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
		switch gain := s.try(matches[i].reading).gain; {
		case m.distance > alike, gain > 0, gain == 0 && m.by == ByName && !m.tensor.Raw && usual == unturned:
			m.reading, m.distance = matches[i].reading, matches[i].distance
			s.give(v, s.slotOf(m.reading), s.values)
		}
	}
}

// keepUntransposed leaves the output of a transposition as it is, if only that would be turned. The port has left it out.
func (s *search) keepUntransposed(m *match, usual turn) {
	if m.value.Node == nil || usual != unturned {
		return
	}
	if _, transposes := m.value.Node.Op.(*ops.Transpose); transposes {
		m.shape, m.turn, m.misfit = m.turn.stored(m.shape), unturned, true
	}
}
