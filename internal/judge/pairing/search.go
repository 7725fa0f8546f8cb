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
	place   int // in the dump
	stored  slot
	samples map[sampleKey]sample

	pair *match
	// claimed says that its value is known without a search.
	claimed bool
	// skipReason, unless it is empty, says why the tensor is to have no pair.
	skipReason string
	// beforeNorm is what isBeforeNorm found, once it has looked.
	beforeNorm *bool
}

type sampleKey struct {
	shape   string
	layout  layout
	element dump.Element
	coding  coding
	scale   scale
}

// match is a reading, and how it compares with the value's prediction.
type match struct {
	reading
	distance float64
	by       Basis
	doubt    string
	// unsure says that another layout would do as well.
	unsure bool
}

// search pairs tensors with values. It alternates two steps. Whatever agrees with the model's run is paired, and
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
	style   style
	// knownRight has the values on the way to one that agrees tightly. No mistake lies there.
	knownRight map[*graph.Value]bool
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
		style: style{elements: map[dump.Element]bool{}}, knownRight: map[*graph.Value]bool{},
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
			&tensor{Tensor: t, place: i, stored: slot{make: read}, samples: map[sampleKey]sample{}})
	}
	s.ancestry, s.shuffled = ancestryOf(s.values), isSortedByName(s.tensors)
	const runs, least = 2, 2e9
	for _, l := range g.Layers {
		s.budget += runs * workOf(l)
	}
	s.budget = max(s.budget, least)
	return s
}

// pairAll starts with what is known, by the model's names, and with the corrections, which overrule that.
func (s *search) pairAll(known map[string]claim, corrections corrections) {
	for _, t := range s.tensors {
		switch value, corrected := corrections[t.Name]; {
		case corrected && value == "":
			t.skipReason = "the map leaves it out"
		case corrected:
			known[value] = claim{t, ByMap}
		case t.Err != nil && known[t.Name].tensor != t:
			t.skipReason = t.Err.Error()
		}
	}
	for _, c := range known {
		c.tensor.claimed = true
	}
	for _, v := range s.graph.Inputs {
		if c, found := known[v.Name]; found {
			s.settle(c.tensor, v, c.by)
		}
	}
	s.guessInputs()
	for _, v := range s.graph.Activations() {
		if c, found := known[v.Name]; found && c.tensor.pair == nil {
			s.settle(c.tensor, v, c.by)
		}
	}
	s.pairRest()
	s.conform()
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
	isTaken := func(t *tensor) bool { return t.pair != nil || t.claimed || t.skipReason != "" }
	return slices.DeleteFunc(slices.Clone(s.tensors), isTaken)
}

func (s *search) open() []*graph.Value {
	return slices.DeleteFunc(slices.Clone(s.values), func(v *graph.Value) bool { return s.pairs[v] != nil })
}

func (s *search) isWhole(t *tensor) bool {
	hasFraction := func(x float64) bool { return x != math.Trunc(x) }
	return !slices.ContainsFunc(s.sample(reading{tensor: t, shape: t.Shape}), hasFraction)
}

func (s *search) sample(r reading) sample {
	key := sampleKey{layout: r.layout, element: r.element, coding: r.coding}
	if r.layout != asInModel {
		key.shape = r.shape.String()
	}
	if r.coding != sameNumbers {
		key.scale = r.scale
	}
	if r.tensor.samples[key] == nil {
		if stored := s.store.get(&r.tensor.stored); stored != nil {
			r.tensor.samples[key] = r.sample(stored)
		}
	}
	return r.tensor.samples[key]
}

// matches compares every reading of a tensor with a value's prediction.
func (s *search) matches(t *tensor, v *graph.Value, f *prediction, misfits bool) (all []match) {
	if !misfits && !t.Raw && t.Shape.Len() != f.shape.Len() {
		return nil
	}
	for _, r := range s.readings(t, v, f.shape, misfits) {
		m := match{reading: r, distance: unrelated}
		if !r.misfit && f.sample != nil {
			m.distance = s.sample(r).distance(f.sample)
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
	if m.distance <= tight && !s.sample(m.reading).isBlank() {
		s.markRight(v)
	}
	m.tensor.pair, s.pairs[v] = &m, &m
	s.give(v, s.slotOf(m.reading), s.values)
	if m.doubt != "" || m.misfit {
		return
	}
	s.style.elements[m.element] = true
	if rank := len(m.shape); rank < len(s.style.layouts) && s.showsLayout(m) {
		s.style.layouts[rank][m.layout]++
	}
}

func (s *search) markRight(v *graph.Value) {
	for _, source := range sourcesOf(v) {
		if !s.knownRight[source] && s.pairs[source] == nil {
			s.knownRight[source] = true
			s.markRight(source)
		}
	}
}

// stride is how many layers there are to a tensor, among those that are left.
func (s *search) stride() int {
	values := slices.DeleteFunc(s.open(), func(v *graph.Value) bool { return s.knownRight[v] })
	return len(values)/max(len(s.leftovers()), 1) + 1
}

// depths counts the layers from the last value that is paired or known to be right to each value.
func (s *search) depths() map[*graph.Value]int {
	depths := map[*graph.Value]int{}
	for _, v := range s.values {
		if s.pairs[v] != nil || s.knownRight[v] {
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
	f := s.predict(v)
	matches := s.matches(t, v, f, true)
	if !slices.Equal(f.shape, v.Shape) {
		matches = append(matches, s.matches(t, v, &prediction{shape: v.Shape}, false)...)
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
