package pairing

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
	"github.com/opexplorer/opexplorer/ops"
)

// guess is a pair that the tensor's own values do not prove.
type guess struct {
	match
	cost float64
	trial
}

// trial is what a guess does to the layers after it.
type trial struct {
	// gain is the weight of the agreement that it brings, less that which it spoils.
	gain float64
	// early says that a later layer would leave the tensor as it is, as a ReLU does its own output.
	early bool
	// likeness is 1 less the least distance that it leads to, which may be too great to count in the gain.
	likeness float64
}

func (g guess) worth() float64 {
	worth := g.gain - g.cost
	if g.distance <= near { // There is little left to gain, and how much is chance.
		worth = min(g.gain, convincing) - g.cost
	}
	if g.early {
		worth -= 3
	}
	return worth
}

// weightOf is the evidence in a distance: none if it is more than alike, and 10 if it is tight.
func weightOf(distance float64) float64 {
	return 10 * min(max(math.Log(distance/alike)/math.Log(tight/alike), 0), 1)
}

const (
	fewestCells = 64  // fewer are often alike by chance
	witnesses   = 3   // the later tensors that a trial hears
	convincing  = 2.0 // the gain that confirms a guess, and the loss that refutes it
)

// try computes the next layers from a reading, and compares them with the dump.
func (s *search) try(r reading) (result trial) {
	ahead := &run{s.engine, maps.Clone(s.given), maps.Clone(s.forecasts)}
	changed := ahead.give(r.value, s.slotOf(r), s.values)
	leftovers, heard, own := s.leftovers(), map[*tensor]bool{r.tensor: true}, s.sketch(r)
	reach := (witnesses + 1) * s.stride()
	for i, v := range changed {
		mayStop := len(heard) > 1 || s.spent > s.budget && !s.sound[r.value]
		if len(heard) > witnesses || i >= reach && mayStop {
			break
		}
		f := ahead.forecast(v)
		if f.sketch != nil && f.sketch.isBlank() && own.isBlank() {
			break
		}
		distance, witness := s.nearest(v, f, leftovers, heard)
		after := weightOf(distance)
		if f.sketch.distance(own) <= identical { // A copy of the tensor bears out nothing.
			result.early = result.early || after == 0 && changesValues(v)
			continue
		}
		if len(f.sketch) >= fewestCells && !isPointwise(v) {
			result.likeness = max(result.likeness, 1-distance)
		}
		if after == 0 && s.pairs[v] == nil {
			continue
		}
		distance, _ = s.nearest(v, s.forecast(v), leftovers, heard)
		if before := weightOf(distance); max(after, before) > 0 {
			result.gain += after - before
			heard[witness] = true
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

// nearest compares a forecast with the value's pair, or else with the closest tensor that was not heard yet.
func (s *search) nearest(v *graph.Value, f *forecast, leftovers []*tensor, heard map[*tensor]bool) (float64, *tensor) {
	best := match{distance: unrelated}
	if m := s.pairs[v]; m != nil {
		best.tensor, leftovers = m.tensor, nil
		if !f.sketch.isBlank() {
			best.distance = s.sketch(m.reading).distance(f.sketch)
		}
	}
	for _, t := range leftovers {
		for _, m := range s.matches(t, v, f, false) {
			if m.distance < best.distance && !heard[t] && !f.sketch.isBlank() {
				best = m
			}
		}
	}
	return best.distance, best.tensor
}

// bestOf tries the cheapest guesses, until no other can overtake the best. Once the budget is spent it tries
// only a few, and fewer still if the last trials were in vain, as when every layer is wrong.
func (s *search) bestOf(guesses []guess) guess {
	const most, mostIfSpent = 48, 12
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(a.cost, b.cost) })
	best := 0
	for i := range min(len(guesses), most) {
		confirmed := guesses[best].gain >= weightOf(tight) && !guesses[best].early
		if confirmed && guesses[best].worth() > witnesses*weightOf(tight)-guesses[i].cost {
			break
		}
		if s.spent > s.budget && (i > mostIfSpent>>min(2*s.misses, 4) || confirmed && i > 1) {
			break
		}
		guesses[i].trial = s.try(guesses[i].reading)
		if guesses[i].worth() > guesses[best].worth() {
			best = i
		}
	}
	return guesses[best]
}

// bestReading picks among the ways to take one tensor for one value, which only the layers after it can tell.
// If they all fail, as after a mistake, the one that fails least is doubtful only if another does about as well.
func (s *search) bestReading(matches []match) guess {
	var guesses []guess
	for _, m := range matches {
		g := guess{match: m, cost: m.cost - weightOf(m.distance), trial: s.try(m.reading)}
		g.cost -= 10 * max(g.likeness, 1-m.distance)
		guesses = append(guesses, g)
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.worth(), a.worth()) })
	best := guesses[0]
	for _, g := range guesses[1:] {
		moves := g.turn != best.turn && (g.turn.moves(g.shape) || best.turn.moves(best.shape))
		if moves && best.gain < convincing && g.worth() > best.worth()-1 {
			best.unsure = true
		}
	}
	return best
}

// guessInputs finds the inputs of which nothing is known, wherever they lie in the dump.
func (s *search) guessInputs() {
	const mostTried = 8
	for _, v := range s.graph.Inputs {
		if s.pairs[v] != nil || s.forecast(v).sketch != nil {
			continue
		}
		var fitting [][]match
		for _, t := range s.leftovers() {
			if matches := s.matches(t, v, s.forecast(v), false); len(matches) > 0 {
				fitting = append(fitting, matches)
			}
		}
		cost := func(matches []match) float64 { return matches[0].cost + s.costOfPlace(matches[0].reading) }
		slices.SortStableFunc(fitting, func(a, b []match) int { return cmp.Compare(cost(a), cost(b)) })
		var best *match
		for _, matches := range fitting[:min(len(fitting), mostTried)] {
			g := s.bestReading(matches)
			if g.gain >= convincing {
				best, g.by = &g.match, ByValue
				break
			}
			// Unless it is borne out, an input must come first, or be called one.
			if best == nil && (g.tensor == s.leftovers()[0] || affinity(g.tensor.Name, v) > 0) {
				best, g.by = &g.match, ByOrder
			}
		}
		if best != nil {
			s.commit(*best)
		}
	}
}

// guess pairs one of the first tensors that are left, or sets one aside.
func (s *search) guess() {
	suspects, depths, stride := s.suspects(), s.depths(), s.stride()
	var guesses []guess
	for i, t := range suspects {
		own := s.guessesFor(t, depths, stride)
		if len(own) == 0 && i == 0 {
			t.aside = s.whyUnpaired(t)
			return
		}
		for _, g := range own {
			g.cost += min(float64(i), 3)
			guesses = append(guesses, g)
		}
	}
	best := s.bestOf(guesses)
	s.misses++
	switch {
	case best.gain >= convincing:
		best.by, s.misses = ByValue, 0
	case best.gain <= -convincing, s.named, best.misfit && !s.mayMisfit(best):
		best.tensor.aside = s.whyUnpaired(best.tensor)
		return
	default:
		best.by, best.doubt = ByOrder, s.doubtAbout(best, guesses)
	}
	s.commit(best.match)
}

// mayMisfit reports whether an unconfirmed tensor of a wrong shape is more likely a mistake than an extra.
// It is if it keeps its place, and no tensor that is left has the right shape.
func (s *search) mayMisfit(g guess) bool {
	fits := func(t *tensor) bool { return len(s.matches(t, g.value, s.forecast(g.value), false)) > 0 }
	next := s.leftovers()
	return s.inversions(g.reading) == 0 && !slices.ContainsFunc(next[:min(len(next), witnesses)], fits)
}

// suspects lists the tensors of which one should be the first that a mistake has touched.
// The port may have a few that the model lacks before it, and a dump in no order may have it anywhere.
func (s *search) suspects() []*tensor {
	leftovers := s.leftovers()
	if s.isShuffled() {
		return leftovers
	}
	return leftovers[:min(len(leftovers), 4)]
}

// guessesFor lists the nearest values that a tensor may stand for, and the outputs.
func (s *search) guessesFor(t *tensor, depths map[*graph.Value]int, stride int) (guesses []guess) {
	fitting, passed := 0, 0
	for _, v := range s.open() {
		isNear := depths[v] <= 2*stride+1
		if !isNear {
			wanted := s.spent <= s.budget || fitting == 0 || slices.Contains(s.graph.Outputs, v) && t.place == len(s.tensors)-1
			if !wanted || len(s.readings(t, v, v.Shape, false)) == 0 {
				continue
			}
		}
		f := s.pending(v)
		if isNear || s.spent <= s.budget {
			f = s.forecast(v)
		}
		if f.sketch == nil {
			f = &forecast{shape: v.Shape}
		}
		matches := s.matches(t, v, f, isNear && !s.sound[v])
		for _, m := range matches {
			if s.sound[v] && m.distance > 2*alike {
				continue
			}
			cost := m.cost + s.costOfPlace(m.reading) + s.costOfValues(m, f)
			cost += (float64(depths[v])/2 + float64(min(passed, 4))) / float64(stride)
			guesses = append(guesses, guess{match: m, cost: cost})
			if !m.misfit {
				fitting++
			}
		}
		if !s.sound[v] && depths[v] > 0 && !s.isPassed(v) {
			passed++
		}
	}
	return guesses
}

// isPassed reports whether a value lies before a pair.
func (s *search) isPassed(v *graph.Value) bool {
	for paired := range s.pairs {
		if s.precedes(v, paired) {
			return true
		}
	}
	return false
}

// costOfValues says how little a tensor resembles a forecast. If either is blank or missing, that is middling.
func (s *search) costOfValues(m match, f *forecast) float64 {
	own := s.sketch(m.reading)
	switch {
	case own.isBlank() && f.sketch != nil && m.distance <= tight:
		return 0
	case own.isBlank() || f.sketch.isBlank():
		return 4
	}
	return 3*m.distance - weightOf(m.distance) + 2*own.character().unlikeness(f.sketch.character())
}

// doubtAbout says why an unconfirmed guess may be wrong. It is empty if no other place comes close.
func (s *search) doubtAbout(best guess, guesses []guess) string {
	for _, g := range guesses {
		if g.tensor == best.tensor && g.value != best.value && g.worth() > best.worth()-convincing {
			return "no values bear this out; it may also be " + words.Quote(g.value.Name)
		}
	}
	if best.misfit {
		return "neither its shape nor its values bear this out"
	}
	if best.distance > alike && !slices.Contains(s.graph.Outputs, best.value) {
		return "only its shape and its place bear this out"
	}
	return ""
}

func (s *search) whyUnpaired(t *tensor) string {
	for _, earlier := range slices.Backward(s.tensors[:t.place]) {
		if m := earlier.pair; m != nil && earlier.Raw == t.Raw && earlier.DType == t.DType && slices.Equal(earlier.Shape, t.Shape) {
			r := m.reading
			r.tensor = t
			if s.sketch(r).distance(s.sketch(m.reading)) <= identical {
				return "it repeats " + words.Quote(earlier.Name)
			}
		}
	}
	return "the model has nothing like it"
}
