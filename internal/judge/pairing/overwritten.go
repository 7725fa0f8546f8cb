package pairing

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/rawmem"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/internal/graph/model"
)

// dropOverwritten sets aside the tensors that were overwritten before they were saved, so that no layer is blamed
// for them. What is left still covers their layers. It returns notes.
func (s *search) dropOverwritten() []string {
	if note := s.dropReused(); note != "" {
		return []string{note}
	}
	if note := s.dropChangedInPlace(); note != "" {
		return []string{note}
	}
	return nil
}

func (s *search) isInner(v *graph.Value) bool {
	return v.Node != nil && !slices.Contains(s.graph.Outputs, v)
}

// distanceIn compares a pair with what a run makes of its value. Known is false if that makes nothing.
func (s *search) distanceIn(r *run, v *graph.Value) (distance float64, known bool) {
	f := r.predict(v)
	return s.sample(s.pairs[v].reading).distance(f.sample), f.sample != nil
}

// failing lists the inner pairs that are further than some distance from what the pairs before them give.
func (s *search) failing(beyond float64) (values []*graph.Value, inner int) {
	for _, v := range s.values {
		if s.pairs[v] == nil || !s.isInner(v) {
			continue
		}
		inner++
		if s.pairs[v].distance <= beyond {
			continue
		}
		if distance, known := s.distanceIn(s.run, v); known && distance > beyond {
			values = append(values, v)
		}
	}
	return values, inner
}

func (s *search) drop(v *graph.Value, why string) {
	t := s.pairs[v].tensor
	t.pair, t.skipReason = nil, why
	delete(s.pairs, v)
	s.give(v, nil, s.values)
}

// dropReused recognizes a runtime that keeps its tensors in one block of memory, and gives the place of each to a later
// one. Many then fail, and yet the outputs follow from the inputs, or some tensors hold the very bytes of others.
func (s *search) dropReused() (note string) {
	failing, inner := s.failing(alike)
	if len(failing) < 2 { // One that is overwritten fails, and so does the next.
		return ""
	}
	whole := s.newRun()
	for _, v := range s.graph.Inputs {
		whole.given[v], whole.predictions[v] = s.given[v], s.predictions[v]
	}
	agrees := func(v *graph.Value, within float64) bool {
		if s.pairs[v] == nil {
			return false
		}
		distance, known := s.distanceIn(whole, v)
		return known && distance <= within && !whole.predict(v).sample.isBlank()
	}
	endsWithin := func(distance float64) bool {
		return !slices.ContainsFunc(s.graph.Outputs, func(v *graph.Value) bool { return !agrees(v, distance) })
	}
	var evidence string
	switch a, b, count := s.overlaps(failing); {
	case count > 1 || count == 1 && endsWithin(alike):
		evidence = fmt.Sprintf("%s and %s hold the same bytes", words.Quote(a.Name), words.Quote(b.Name))
	case len(failing) > 2 && 3*len(failing) > inner && endsWithin(tight):
		evidence = "yet the final output is right"
	default:
		return ""
	}
	dropped := 0
	for _, v := range s.values {
		if s.pairs[v] != nil && s.isInner(v) && !agrees(v, tight) {
			s.drop(v, "it seems to have been overwritten")
			dropped++
		}
	}
	return fmt.Sprintf("the dump is in doubt, not the layers: %d of its %d inner tensors do not follow from those before "+
		"them, and %s. It seems that buffers were reused before they were saved, so %d are left out. For TFLite, pass "+
		"experimental_preserve_all_tensors=True; elsewhere copy each tensor as soon as it is computed",
		len(failing), inner, evidence, dropped)
}

// fingerprint is a run of bytes that is too varied to occur twice by chance.
type fingerprint [32]byte

// alignment is the least at which allocators place tensors.
const alignment = 16

func firstFingerprint(content []byte) (m fingerprint, found bool) {
	const fewestBytes = 12 // that differ
	for at := 0; at+len(m) <= len(content); at += alignment {
		m = fingerprint(content[at:])
		if sorted := slices.Sorted(slices.Values(m[:])); len(slices.Compact(sorted)) >= fewestBytes {
			return m, true
		}
	}
	return m, false
}

// overlaps counts the failing values that share bytes with a tensor of another size, and gives an example.
// Layers that only copy do so rightly.
func (s *search) overlaps(failing []*graph.Value) (a, b *tensor, count int) {
	computes := func(n *graph.Node) bool { return !model.Moves(n) }
	var tensors []*tensor
	owners := map[fingerprint][]*tensor{}
	for _, t := range s.tensors {
		if t.pair == nil || t.pair.value.Node != nil && !slices.ContainsFunc(t.pair.value.Node.Layer.Nodes, computes) {
			continue
		}
		// One of a wrong shape may be a padded copy.
		if stored := s.store.get(&t.stored); stored != nil && !t.pair.misfit {
			tensors = append(tensors, t)
			if m, found := firstFingerprint(rawmem.Bytes(stored)); found {
				owners[m] = append(owners[m], t)
			}
		}
	}
	sharing := map[*tensor]bool{}
	for _, t := range tensors {
		content := rawmem.Bytes(s.store.get(&t.stored))
		for at := 0; at+len(fingerprint{}) <= len(content); at += alignment {
			for _, owner := range owners[fingerprint(content[at:])] {
				if owner.Shape.Len() == t.Shape.Len() {
					continue
				}
				sharing[t], sharing[owner] = true, true
				if a == nil {
					a, b = t, owner
				}
			}
		}
	}
	for _, v := range failing {
		if sharing[s.pairs[v].tensor] {
			count++
		}
	}
	return a, b, count
}

// dropChangedInPlace recognizes a tensor that a later layer changed in place, as ReLU(inplace=True) and += do.
// It fails and equals a later tensor, which is right if computed without it.
func (s *search) dropChangedInPlace() (note string) {
	failing, _ := s.failing(near)
	var dropped []string
	for _, v := range failing {
		if s.pairs[v] == nil {
			continue
		}
		own := s.sample(s.pairs[v].reading)
		var same []*graph.Value
		for _, later := range s.values {
			m := s.pairs[later]
			if m != nil && (later == v || s.precedes(v, later)) && s.sample(m.reading).distance(own) <= identical {
				same = append(same, later)
			}
		}
		if len(same) < 2 || own.isBlank() {
			continue
		}
		without, last := s.fork(), same[len(same)-1]
		same = same[:len(same)-1]
		for _, earlier := range same {
			without.give(earlier, nil, s.values)
		}
		if distance, known := s.distanceIn(without, last); !known || distance > tight {
			continue
		}
		for _, earlier := range same {
			dropped = append(dropped, s.pairs[earlier].tensor.Name)
			s.drop(earlier, "it was changed in place into "+words.Quote(s.pairs[last].tensor.Name))
		}
	}
	if len(dropped) == 0 {
		return ""
	}
	return fmt.Sprintf("left out %s, from %s on, that a later layer seems to have changed in place; "+
		"copy each tensor as soon as it is computed", words.Plural(len(dropped), "tensor"), words.Quote(dropped[0]))
}
