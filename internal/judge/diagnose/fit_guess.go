package diagnose

import (
	"context"
	"slices"
)

// form is a way to change the weights by some unknowns u: weight k of a filter gains factor·u[unknown].
type form struct {
	unknowns int
	term     func(filter, k int) (unknown int, factor float64)
	shared   bool // all filters have the same u
	alike    bool // term is the same for all filters, so that those of a group can share a factorization
	sparse   bool // all but a few unknowns are zero
}

func (m form) few() form {
	m.sparse, m.alike = true, false
	return m
}

// only returns the form with all unknowns at zero but some.
func (m form) only(chosen []int) form {
	return form{unknowns: len(chosen), term: func(filter, k int) (int, float64) {
		unknown, factor := m.term(filter, k)
		i := slices.Index(chosen, unknown)
		return max(i, 0), factor * indicator(i >= 0)
	}}
}

// effects returns what each unknown adds to a filter's sum of a row.
func (m form) effects(filter int, row []float64) []float64 {
	effects := make([]float64, m.unknowns)
	for k, x := range row {
		unknown, factor := m.term(filter, k)
		effects[unknown] += factor * x
	}
	return effects
}

// equations returns how many cells a form's system is made of, at most.
func (m form) equations() int {
	if m.sparse {
		return 2 * spareCells
	}
	return m.unknowns*4/3 + spareCells
}

// guess is one way in which the other side's weights may differ.
type guess struct {
	// find returns a candidate for every filter, or nil.
	find     func(context.Context) []*candidate
	describe func([]*candidate) (text, fix string)
}

func (f *fitter) biasGuesses() []guess {
	shift := form{unknowns: 1, term: func(_, k int) (int, float64) { return 0, indicator(k == f.terms()) }}
	return []guess{f.ofOtherLayer(false, true), {f.solver(shift), f.describeBias}}
}

func (f *fitter) weightGuesses() []guess {
	terms, taps := f.terms(), f.window.Len()
	gain := func(filter, k int) float64 { return f.weights[filter][k] * indicator(k < terms) }
	filterGains := form{unknowns: 2, term: func(filter, k int) (int, float64) {
		return k / terms, gain(filter, k) + indicator(k == terms)
	}}
	tapGains := form{unknowns: taps, shared: true, term: func(filter, k int) (int, float64) {
		return k % taps, gain(filter, k)
	}}
	channelGains := form{unknowns: f.depth, shared: true, term: func(filter, k int) (int, float64) {
		return k / taps % f.depth, gain(filter, k)
	}}
	free := form{unknowns: terms + 1, alike: true, term: func(_, k int) (int, float64) { return k, 1 }}

	guesses := []guess{f.ofOtherLayer(true, false), f.ofOtherLayer(true, true), f.filterOrder()}
	if f.whole {
		return append(guesses, guess{f.solver(filterGains), f.describeGains})
	}
	return append(guesses,
		f.inputOrder(),
		guess{f.solver(channelGains.few()), f.describeChanges("input channel")},
		guess{f.solver(tapGains), f.describeChanges("tap")},
		guess{f.solver(filterGains), f.describeGains},
		guess{f.solver(channelGains), f.describeChanges("input channel")},
		guess{f.solver(free.few()), f.describeChanges("")},
		guess{f.solver(free), f.describeFree},
	)
}

func indicator(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
