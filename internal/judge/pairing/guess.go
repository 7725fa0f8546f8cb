package pairing

import (
	"cmp"
	"iter"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/graph"
)

// guess is a pair that the tensor's own values do not prove.
type guess struct {
	match
	cost float64
	lookahead
}

func (g guess) score() float64 {
	score := g.gain - g.cost
	if g.distance <= near { // There is little left to gain, and how much is chance.
		score = min(g.gain, convincing) - g.cost
	}
	if g.early {
		score -= 3
	}
	return score
}

// bestOf tries the cheapest guesses, until no other can overtake the best. Once the budget is spent it tries
// only a few, and fewer still if the last tries were in vain, as when every layer is wrong.
func (s *search) bestOf(guesses []guess) guess {
	const most, mostIfSpent = 48, 12
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(a.cost, b.cost) })
	best := 0
	for i := range min(len(guesses), most) {
		confirmed := guesses[best].gain >= weightOf(tight) && !guesses[best].early
		if confirmed && guesses[best].score() > laterTensors*weightOf(tight)-guesses[i].cost {
			break
		}
		if s.spent > s.budget && (i > mostIfSpent>>min(2*s.misses, 4) || confirmed && i > 1) {
			break
		}
		guesses[i].lookahead = s.try(guesses[i].reading)
		if guesses[i].score() > guesses[best].score() {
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
		g := guess{match: m, cost: m.cost - weightOf(m.distance), lookahead: s.try(m.reading)}
		g.cost -= 10 * max(g.likeness, 1-m.distance)
		guesses = append(guesses, g)
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.score(), a.score()) })
	best := guesses[0]
	for _, g := range guesses[1:] {
		moves := g.layout != best.layout && (g.layout.moves(g.shape) || best.layout.moves(best.shape))
		if moves && best.gain < convincing && g.score() > best.score()-1 {
			best.unsure = true
		}
	}
	return best
}

// guessInputs finds the inputs of which nothing is known, wherever they lie in the dump.
func (s *search) guessInputs() {
	const mostTried = 8
	for _, v := range s.graph.Inputs {
		if s.pairs[v] != nil || s.predict(v).sample != nil {
			continue
		}
		var fitting [][]match
		for _, t := range s.leftovers() {
			if matches := s.matches(t, v, s.predict(v), false); len(matches) > 0 {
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
	next, depths, stride := s.nextTensors(), s.depths(), s.stride()
	var guesses []guess
	for i, t := range next {
		own := s.guessesFor(t, depths, stride)
		if len(own) == 0 && i == 0 {
			t.skipReason = s.whyUnpaired(t)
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
	case best.misfit && s.isBordered(best.reading):
		best.tensor.skipReason = "it seems to be padded, or not yet cropped"
		return
	case best.gain >= convincing:
		best.by, s.misses = ByValue, 0
	case best.gain <= -convincing, s.named, s.disorder(best.tensor, best.value) > 0, best.misfit && !s.mayMisfit(best):
		best.tensor.skipReason = s.whyUnpaired(best.tensor)
		return
	default:
		best.by, best.doubt = ByOrder, s.doubtAbout(best, guesses)
	}
	s.commit(best.match)
}

// mayMisfit reports whether an unconfirmed tensor of a wrong shape is more likely a mistake than an extra.
// It is if it keeps its place, is no copy of a later pair or of an end, and no tensor left has the right shape.
func (s *search) mayMisfit(g guess) bool {
	fits := func(t *tensor) bool { return len(s.matches(t, g.value, s.predict(g.value), false)) > 0 }
	if s.copyAmong(g.tensor, slices.All(s.tensors[g.tensor.place+1:])) != nil {
		return false
	}
	if same := s.copyAmong(g.tensor, slices.All(s.tensors[:g.tensor.place])); same != nil && !s.isInner(same.pair.value) {
		return false
	}
	next := s.leftovers()
	return s.inversions(g.tensor, g.value) == 0 && !slices.ContainsFunc(next[:min(len(next), laterTensors)], fits)
}

// nextTensors lists the tensors of which one should be the first that a mistake has touched.
// The port may have a few that the model lacks before it, and a dump in no order may have it anywhere.
func (s *search) nextTensors() []*tensor {
	leftovers := s.leftovers()
	if s.isShuffled() {
		return leftovers
	}
	return leftovers[:min(len(leftovers), 4)]
}

// guessesFor lists the nearest values that a tensor may stand for, and the outputs. It leaves out those that later
// tensors have shown to be right, and those that the dump's order speaks against more than once.
func (s *search) guessesFor(t *tensor, depths map[*graph.Value]int, stride int) (guesses []guess) {
	fitting := false
	for _, v := range s.open() {
		if s.knownRight[v] || s.disorder(t, v) > 1 || s.isBeforeNorm(t) && !s.isRescaledNext(v) {
			continue
		}
		isNear, affordable := depths[v] <= 2*stride+1, s.spent <= s.budget
		isEnd := slices.Contains(s.graph.Outputs, v) && t.place == len(s.tensors)-1
		if !isNear && (!affordable && fitting && !isEnd || len(s.readings(t, v, v.Shape, false)) == 0) {
			continue
		}
		f := s.pending(v)
		if isNear || affordable {
			f = s.predict(v)
		}
		if f.sample == nil {
			f = &prediction{shape: v.Shape}
		}
		for _, m := range s.matches(t, v, f, isNear) {
			cost := m.cost + s.costOfPlace(m.reading) + s.costOfValues(m, f)
			cost += float64(depths[v]) / float64(stride)
			guesses, fitting = append(guesses, guess{match: m, cost: cost}), fitting || !m.misfit
		}
	}
	return guesses
}

// costOfValues says how little a tensor resembles a prediction. If either is blank or missing, that is middling.
func (s *search) costOfValues(m match, f *prediction) float64 {
	own := s.sample(m.reading)
	switch {
	case own.isBlank() && f.sample != nil && m.distance <= tight:
		return 0
	case own.isBlank() || f.sample.isBlank():
		return 4
	}
	cost := 3*m.distance - weightOf(m.distance)
	// A port dumps a convolution and its normalization before the ReLU that the model has fused with them.
	if m.distance > alike && f.sample.isRectified() && slices.Min(own) < 0 {
		cost += 4
	}
	return cost
}

// doubtAbout says why an unconfirmed guess may be wrong. It is empty if no other place comes close.
func (s *search) doubtAbout(best guess, guesses []guess) string {
	for _, g := range guesses {
		if g.tensor == best.tensor && g.value != best.value && g.score() > best.score()-convincing {
			return "no values bear this out; it may also be " + words.Quote(shortNames(s.graph)[g.value.Name])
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
	earlier, later := slices.Backward(s.tensors[:t.place]), slices.All(s.tensors[t.place+1:])
	if same := s.copyAmong(t, earlier); same != nil {
		return "it repeats " + words.Quote(same.Name)
	}
	if same := s.copyAmong(t, later); same != nil {
		return "it is the same as " + words.Quote(same.Name)
	}
	if s.isBeforeNorm(t) {
		return "it comes before a normalization"
	}
	return "the model has nothing like it"
}

// copyAmong returns the first of some tensors that has a pair and the same numbers as t, or nil.
func (s *search) copyAmong(t *tensor, others iter.Seq2[int, *tensor]) *tensor {
	for _, other := range others {
		if other.pair == nil || other.Raw != t.Raw || other.DType != t.DType || !slices.Equal(other.Shape, t.Shape) {
			continue
		}
		r := other.pair.reading
		r.tensor = t
		if s.sample(r).distance(s.sample(other.pair.reading)) <= identical {
			return other
		}
	}
	return nil
}
