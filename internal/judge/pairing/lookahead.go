package pairing

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// lookahead is what a guess does to the layers after it.
type lookahead struct {
	// gain is the weight of the agreement that it brings, less that which it spoils.
	gain float64
	// early says that a later layer would leave the tensor as it is, as a ReLU does its own output.
	early bool
	// likeness is 1 less the least distance that it leads to, which may be too great to count in the gain.
	likeness float64
}

// weightOf is the evidence in a distance: none if it is more than alike, and 10 if it is tight.
func weightOf(distance float64) float64 {
	return 10 * min(max(math.Log(distance/alike)/math.Log(tight/alike), 0), 1)
}

const (
	fewestCells  = 64  // fewer are often alike by chance
	laterTensors = 3   // the later tensors that a lookahead compares
	convincing   = 2.0 // the gain that confirms a guess, and the loss that refutes it
)

// try computes the next layers from a reading, and compares them with the dump.
func (s *search) try(r reading) (result lookahead) {
	ahead := s.fork()
	changed := ahead.give(r.value, s.slotOf(r), s.values)
	leftovers, compared, own := s.leftovers(), map[*tensor]bool{r.tensor: true}, s.sample(r)
	reach := (laterTensors + 1) * s.stride()
	for i, v := range changed {
		mayStop := len(compared) > 1 || s.spent > s.budget
		if len(compared) > laterTensors || i >= reach && mayStop {
			break
		}
		f := ahead.predict(v)
		if f.sample != nil && f.sample.isBlank() && own.isBlank() {
			break
		}
		distance, later := s.nearest(v, f, leftovers, compared)
		after := weightOf(distance)
		if f.sample.distance(own) <= identical { // A copy of the tensor bears out nothing.
			result.early = result.early || after == 0 && changesValues(v)
			continue
		}
		if len(f.sample) >= fewestCells && !isPointwise(v) {
			result.likeness = max(result.likeness, 1-distance)
		}
		if after == 0 && s.pairs[v] == nil {
			continue
		}
		distance, _ = s.nearest(v, s.predict(v), leftovers, compared)
		if before := weightOf(distance); max(after, before) > 0 {
			result.gain += after - before
			compared[later] = true
		}
	}
	return result
}

// isPointwise reports whether a value's layer gives the same in any layout.
func isPointwise(v *graph.Value) bool {
	return !slices.ContainsFunc(v.Node.Layer.Nodes, func(n *graph.Node) bool {
		switch n.Op.(type) {
		case *ops.Elemwise, *ops.Quantize, *ops.Dequantize, *ops.Cast, *ops.Reshape:
			return false
		}
		return true
	})
}

// changesValues reports whether a value's layer does more than reshape.
func changesValues(v *graph.Value) bool {
	return slices.ContainsFunc(v.Node.Layer.Nodes, func(n *graph.Node) bool { return !n.IsView() })
}

// nearest compares a prediction with the value's pair, or else with the closest tensor that was not compared yet.
func (s *search) nearest(
	v *graph.Value, f *prediction, leftovers []*tensor, compared map[*tensor]bool,
) (float64, *tensor) {
	best := match{distance: unrelated}
	if m := s.pairs[v]; m != nil {
		best.tensor, leftovers = m.tensor, nil
		if !f.sample.isBlank() {
			best.distance = s.sample(m.reading).distance(f.sample)
		}
	}
	for _, t := range leftovers {
		for _, m := range s.matches(t, v, f, false) {
			if m.distance < best.distance && !compared[t] && !f.sample.isBlank() {
				best = m
			}
		}
	}
	return best.distance, best.tensor
}
