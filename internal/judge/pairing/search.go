package pairing

import (
	"cmp"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/format/dump"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// tensor is a dumped tensor during the search.
type tensor struct {
	*dump.Tensor
	place    int // in the dump
	stored   slot
	sketches map[sketchKey]sketch

	pair *match
	// claimed says that its value is known without a search.
	claimed bool
	// aside, unless it is empty, says why the tensor is to have no pair.
	aside string
}

type sketchKey struct {
	shape   string
	turn    turn
	element dump.Element
	coding  coding
	scale   scale
}

// match is a reading, and how it compares with the value's forecast.
type match struct {
	reading
	distance float64
	by       Basis
	doubt    string
	// unsure says that another layout would do as well.
	unsure bool
}

// search pairs tensors with values. It takes turns at two steps. Whatever agrees with the model's run is paired, and
// replaces the model's own value. Where a mistake ends the agreement, a pair is guessed, and tried on the later
// layers.
type search struct {
	*run
	ancestry
	graph   *graph.Graph
	values  []*graph.Value
	scales  map[*graph.Value]scale
	tensors []*tensor
	pairs   map[*graph.Value]*match
	habits  habits
	// sound has the values on the way to one that agrees tightly. No mistake lies there.
	sound map[*graph.Value]bool
	// budget is the work after which the search looks only a few layers ahead.
	budget float64
	// named says that the dump has the model's names, so that its other tensors are likely none of the model's.
	named bool
	// shuffled is what isShuffled found, when there were judgedAt pairs.
	shuffled bool
	judgedAt int
	misses   int // guesses in a row that nothing bore out
}

func newSearch(e *engine, g *graph.Graph, tensors []*dump.Tensor, original []ops.AnyTensor) *search {
	s := &search{
		run: e.newRun(), graph: g, values: valuesOf(g), scales: scalesOf(g), pairs: map[*graph.Value]*match{},
		habits: habits{elements: map[dump.Element]bool{}}, sound: map[*graph.Value]bool{},
	}
	for i, t := range original {
		s.assume(g.Inputs[i], t)
	}
	for i, t := range tensors {
		read := func() ops.AnyTensor {
			data, _ := t.Read() // Whoever reads a pair meets the error again.
			return data
		}
		s.tensors = append(s.tensors,
			&tensor{Tensor: t, place: i, stored: slot{make: read}, sketches: map[sketchKey]sketch{}})
	}
	s.ancestry, s.shuffled = ancestryOf(s.values), isSortedByName(s.tensors)
	const runs, least = 2, 2e9
	for _, l := range g.Layers {
		s.budget += runs * workOf(l)
	}
	s.budget = max(s.budget, least)
	return s
}

// pairRest pairs the tensors that names have left over.
func (s *search) pairRest() {
	for len(s.leftovers()) > 0 && s.ctx.Err() == nil {
		progress.Report(s.ctx, "tensors paired", len(s.pairs), len(s.tensors))
		if !s.pairAgreeing() {
			s.guess()
		}
	}
}

func (s *search) leftovers() []*tensor {
	isTaken := func(t *tensor) bool { return t.pair != nil || t.claimed || t.aside != "" }
	return slices.DeleteFunc(slices.Clone(s.tensors), isTaken)
}

func (s *search) open() []*graph.Value {
	return slices.DeleteFunc(slices.Clone(s.values), func(v *graph.Value) bool { return s.pairs[v] != nil })
}

func (s *search) isWhole(t *tensor) bool {
	hasFraction := func(x float64) bool { return x != math.Trunc(x) }
	return !slices.ContainsFunc(s.sketch(reading{tensor: t, shape: t.Shape}), hasFraction)
}

func (s *search) sketch(r reading) sketch {
	key := sketchKey{turn: r.turn, element: r.element, coding: r.coding}
	if r.turn != unturned {
		key.shape = r.shape.String()
	}
	if r.coding != sameNumbers {
		key.scale = r.scale
	}
	if r.tensor.sketches[key] == nil {
		if stored := s.store.get(&r.tensor.stored); stored != nil {
			r.tensor.sketches[key] = r.sketch(stored)
		}
	}
	return r.tensor.sketches[key]
}

// matches compares every reading of a tensor with a value's forecast.
func (s *search) matches(t *tensor, v *graph.Value, f *forecast, misfits bool) (all []match) {
	if !misfits && !t.Raw && t.Shape.Len() != f.shape.Len() {
		return nil
	}
	for _, r := range s.readings(t, v, f.shape, misfits) {
		m := match{reading: r, distance: unrelated}
		if !r.misfit && f.sketch != nil {
			m.distance = s.sketch(r).distance(f.sketch)
		}
		all = append(all, m)
	}
	return all
}

func (s *search) slotOf(r reading) *slot {
	return &slot{make: func() (t ops.AnyTensor) {
		if stored := s.store.get(&r.tensor.stored); stored != nil {
			t, _ = r.read(stored) // Whoever reads the pair meets the error again.
		}
		return t
	}}
}

// commit makes a pair, from which the later values are then computed.
func (s *search) commit(m match) {
	v := m.value
	if m.distance <= tight && !s.sketch(m.reading).isBlank() {
		s.markSound(v)
	}
	m.tensor.pair, s.pairs[v] = &m, &m
	s.give(v, s.slotOf(m.reading), s.values)
	if m.doubt != "" || m.misfit {
		return
	}
	s.habits.elements[m.element] = true
	if rank := len(m.shape); rank < len(s.habits.turns) && s.showsTurn(m) {
		s.habits.turns[rank][m.turn]++
	}
}

func (s *search) markSound(v *graph.Value) {
	for _, source := range sourcesOf(v) {
		if !s.sound[source] && s.pairs[source] == nil {
			s.sound[source] = true
			s.markSound(source)
		}
	}
}

// stride is how many layers there are to a tensor, among those that are left.
func (s *search) stride() int {
	values := slices.DeleteFunc(s.open(), func(v *graph.Value) bool { return s.sound[v] })
	return len(values)/max(len(s.leftovers()), 1) + 1
}

// depths counts the layers from the last paired or sound value to each value.
func (s *search) depths() map[*graph.Value]int {
	depths := map[*graph.Value]int{}
	for _, v := range s.values {
		if s.pairs[v] != nil || s.sound[v] {
			continue
		}
		for _, source := range sourcesOf(v) {
			depths[v] = max(depths[v], depths[source]+1)
		}
	}
	return depths
}

// settle pairs a tensor with the value that it is known to stand for, in the reading that suits it best.
func (s *search) settle(t *tensor, v *graph.Value, by Basis) {
	f := s.forecast(v)
	matches := s.matches(t, v, f, true)
	if !slices.Equal(f.shape, v.Shape) {
		matches = append(matches, s.matches(t, v, &forecast{shape: v.Shape}, false)...)
	}
	if len(matches) == 0 { // It is left as it is, for the comparison to report.
		r := reading{tensor: t, value: v, shape: t.Shape, element: dump.ElementOf(t.DType), misfit: true}
		matches = []match{{reading: r, distance: unrelated}}
	}
	cost := func(m match) float64 { return m.cost - weightOf(m.distance) }
	best := slices.MinFunc(matches, func(a, b match) int { return cmp.Compare(cost(a), cost(b)) })
	rivals := slices.DeleteFunc(matches, func(m match) bool { return m.misfit || cost(m) > cost(best)+2 })
	if len(rivals) > 1 && best.distance > alike { // Only the layers after it can tell.
		best = s.bestReading(rivals).match
	}
	best.by = by
	s.commit(best)
}
