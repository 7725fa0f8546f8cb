package field

import "github.com/opexplorer/opexplorer/internal/graph"

// Placement says how a value lies over the input's depth, rows and columns, in that order.
type Placement struct {
	// Axes has the value's axis that runs along each, or −1 if none does.
	Axes [3]int

	fields [3]axis
}

// Span returns the first and the last input that a cell depends on along one of the three, on an
// unbounded input. Unlike a Field it is exact for every phase. If there is none, first is above last.
func (p Placement) Span(along, cell int) (first, last float64) {
	if p.fields[along].spans == nil {
		return nothing.first, nothing.last
	}
	s := p.fields[along].at(cell)
	return s.first, s.last
}

// Placements returns that of every input of a graph and every output of its layers, where it is known.
func Placements(g *graph.Graph) map[*graph.Value]Placement {
	known, placements := reachesOf(g), map[*graph.Value]Placement{}
	for _, v := range append(g.Activations(), g.Inputs...) {
		r, p := known.of(v), Placement{Axes: [3]int{-1, -1, -1}}
		r.settle(v.Shape)
		placed := r.isLocal()
		for i, l := range r.tracked() {
			if l.lane.axis != 0 { // as in a Field
				l.blend()
			}
			p.fields[i] = l.lanes[0]
			if l.cell.fills(v.Shape) {
				p.Axes[i] = l.cell.axis
			} else if l.cell.length > 1 {
				placed = false
			}
		}
		if placed {
			placements[v] = p
		}
	}
	return placements
}
