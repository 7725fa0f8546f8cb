package pairing

import (
	"fmt"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

// precision names the narrow float in which the dump has all that the model computes in a wider one, if there is one.
func (s *search) precision() (name string) {
	for v, m := range s.pairs {
		if v.Node == nil || !v.DType.IsFloat() || v.Stored != "" || m.coding != sameNumbers {
			continue
		}
		if m.element.Stored == "" || name != "" && name != m.element.Stored {
			return ""
		}
		name = m.element.Stored
	}
	return name
}

// describeLayout tells of each layout that the dump has, besides the model's.
func (s *search) describeLayout() (notes []string) {
	for _, v := range s.graph.Inputs {
		if m := s.pairs[v]; m != nil && m.unsure {
			if _, known := s.style.usualLayout(len(m.shape)); !known {
				notes = append(notes, fmt.Sprintf("no values tell the layout of %s, so it is taken to be %v",
					words.Quote(m.tensor.Name), m.layout))
			}
		}
	}
	for _, layout := range []layout{channelsLast, channelsFirst} {
		var moved []string
		others := 0
		for _, t := range s.tensors {
			switch m := t.pair; {
			case m == nil || len(m.shape) < 3 || !layout.moves(m.shape):
			case m.layout == layout:
				moved = append(moved, t.Name)
			case len(m.shape) > 3:
				others++
			}
		}
		switch {
		case len(moved) == 0:
		case others == 0:
			notes = append(notes,
				fmt.Sprintf("the dump is transposed throughout, with %v; that is put right, and no fault", layout))
		default:
			notes = append(notes, fmt.Sprintf("the dump has %v in %s, from %s on, and not in %d more; that is put right",
				layout, words.Plural(len(moved), "tensor"), words.Quote(moved[0]), others))
		}
	}
	return notes
}
