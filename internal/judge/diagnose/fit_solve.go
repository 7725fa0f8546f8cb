package diagnose

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
)

const (
	// spareCells is how many equations a system is given beyond 4 for every 3 unknowns, if there are so many.
	spareCells = 96
	// mostChosen is how many of its unknowns a sparse form may use.
	mostChosen = 6
	// mostPinned is how many clamped cells may be added to a filter that has too few live ones.
	mostPinned = 32
	// mostFitWork bounds the multiply-adds of one form's factorizations.
	mostFitWork = 1.6e10
)

// sample is one filter's output at sampled place number i.
type sample struct{ filter, i int }

// system is a form's equations at some cells, solved.
type system struct {
	form
	*squares
	cells []sample
	u     []float64
	noise float64 // the most that rounding moves one of the cells
}

func (s *system) leverage(filter int, row []float64) float64 {
	return s.squares.leverage(s.effects(filter, row))
}

// factored is the matrix of some cells, with its factorization.
type factored struct {
	a *mat.Dense
	*squares
}

func (f *fitter) matrix(m form, cells []sample) *mat.Dense {
	a := mat.NewDense(m.unknowns, len(cells), nil)
	for j, c := range cells {
		a.SetCol(j, m.effects(c.filter, f.rows[f.group(c.filter)][c.i]))
	}
	return a
}

func (f *fitter) factor(m form, cells []sample) factored {
	a := f.matrix(m, cells)
	return factored{a, newSquares(a)}
}

// residuals returns what the layer's own sums lack at some cells. A clamped one is taken to be at its limit.
func (f *fitter) residuals(cells []sample) []float64 {
	r := make([]float64, len(cells))
	for j, c := range cells {
		t := f.target(c.filter, f.sampled[c.i])
		r[j] = t.low - f.sums[c.filter][c.i]
		if math.IsInf(t.low, 0) {
			r[j] = t.high - f.sums[c.filter][c.i]
		}
	}
	return r
}

// liveCells returns at most so many of the live samples of some filters.
func (f *fitter) liveCells(most int, filters ...int) (cells []sample) {
	var all []sample
	for _, filter := range filters {
		for _, i := range f.live[filter] {
			all = append(all, sample{filter, i})
		}
	}
	if len(all) <= most {
		return all
	}
	for _, j := range slices.Compact(slices.Sorted(slices.Values(compare.Spread(len(all), most)))) {
		cells = append(cells, all[j])
	}
	return cells
}

// solve returns nil if the cells have no solution. It uses a factorization of them if it is given one.
func (f *fitter) solve(m form, cells []sample, known factored) *system {
	r := f.residuals(cells)
	if m.sparse {
		chosen := f.choose(m, cells, r)
		if chosen == nil {
			return nil
		}
		m = m.only(chosen)
	}
	if known.a == nil {
		known = f.factor(m, cells)
	}
	if known.squares == nil {
		return nil
	}
	return &system{form: m, squares: known.squares, cells: cells, u: known.solve(known.a, r)}
}

// choose picks unknowns one by one, each time the one that takes most off the residuals, until only
// rounding is left. The others' effects are then made orthogonal to its own.
func (f *fitter) choose(m form, cells []sample, r []float64) (chosen []int) {
	a, rest, noise := f.matrix(m, cells), slices.Clone(r), make([]float64, len(cells))
	lengths := make([]float64, m.unknowns)
	for unknown := range lengths {
		lengths[unknown] = floats.Norm(a.RawRowView(unknown), 2)
	}
	for j, c := range cells {
		noise[j] = f.own[c.filter].noise
	}
	// The floats' bound is far above their real errors, and the codes' is 1.7 times their root mean square.
	enough := 0.7 * floats.Norm(noise, 2)
	for len(chosen) < min(mostChosen, len(cells)/4) {
		best, most := -1, 0.0
		for unknown, original := range lengths {
			length := floats.Norm(a.RawRowView(unknown), 2)
			if gain := math.Abs(floats.Dot(a.RawRowView(unknown), rest)) / length; length > 1e-6*original && gain > most {
				best, most = unknown, gain
			}
		}
		if best < 0 {
			return nil
		}
		chosen = append(chosen, best)
		unit := slices.Clone(a.RawRowView(best))
		floats.Scale(1/floats.Norm(unit, 2), unit)
		floats.AddScaled(rest, -floats.Dot(unit, rest), unit)
		if floats.Norm(rest, 2) <= enough+1e-6*floats.Norm(r, 2) {
			return chosen
		}
		for unknown := range lengths {
			floats.AddScaled(a.RawRowView(unknown), -floats.Dot(unit, a.RawRowView(unknown)), unit)
		}
	}
	return nil
}

// changed returns a filter with a system's solution.
func (f *fitter) changed(filter int, s *system) *candidate {
	weights := slices.Clone(f.weights[filter])
	for k := range weights {
		unknown, factor := s.term(filter, k)
		weights[k] += factor * s.u[unknown]
	}
	c := f.candidate(filter, weights, s)
	// The residuals are differences from the layer's own sums, which may be the larger.
	s.noise = max(s.noise, c.noise, 0x1p-20*f.own[filter].noise)
	return c
}

// solver returns the search for a form's unknowns.
func (f *fitter) solver(m form) func(context.Context) []*candidate {
	return func(ctx context.Context) []*candidate {
		switch {
		case m.unknowns > mostUnknowns && !m.sparse:
			return nil
		case m.shared:
			return f.solveTogether(ctx, m)
		}
		return f.solveEach(ctx, m)
	}
}

func (f *fitter) solveTogether(ctx context.Context, m form) []*candidate {
	cells := f.liveCells(m.equations(), f.differing...)
	if len(cells) < leastChecks || !m.sparse && len(cells) < m.unknowns+leastChecks {
		return nil
	}
	s := f.solve(m, cells, factored{})
	if s == nil {
		return nil
	}
	found := make([]*candidate, len(f.weights))
	for filter := range found {
		found[filter] = f.changed(filter, s)
	}
	if !every(ctx, len(found), func(filter int) bool { return f.passesSample(found[filter]) }) {
		return nil
	}
	return found
}

// solveEach changes only the filters that are differing. A third of them must have equations to spare.
func (f *fitter) solveEach(ctx context.Context, m form) []*candidate {
	unknowns := m.unknowns
	if m.sparse {
		unknowns = 1
	}
	if len(f.live[f.differing[(len(f.differing)-1)/3]]) <= unknowns {
		return nil
	}
	// Filters of one group that are never clamped have the same equations.
	sharing := func(filter int) bool { return m.alike && len(f.live[filter]) == len(f.sampled) }
	shared, factorizations := map[int]func() factored{}, 0
	for _, filter := range f.differing {
		group := f.group(filter)
		if !sharing(filter) || shared[group] == nil {
			factorizations++
		}
		if sharing(filter) && shared[group] == nil {
			shared[group] = sync.OnceValue(func() factored { return f.factor(m, f.liveCells(m.equations(), filter)) })
		}
	}
	if float64(factorizations)*math.Pow(float64(unknowns), 2)*float64(m.equations()/2+unknowns/3) > mostFitWork {
		return nil
	}
	found := slices.Clone(f.own)
	solved := every(ctx, len(f.differing), func(i int) bool {
		filter, known := f.differing[i], factored{}
		if sharing(filter) {
			known = shared[f.group(filter)]()
		}
		found[filter] = f.solveOne(m, filter, known)
		return found[filter] != nil
	})
	if !solved {
		return nil
	}
	return found
}

// solveOne fits a filter's live cells. If they leave it freedom, the clamped
// cell that is furthest from being so is pinned to its limit, and so on.
func (f *fitter) solveOne(m form, filter int, known factored) *candidate {
	cells := f.liveCells(m.equations(), filter)
	if len(cells) == 0 {
		return f.silenced(filter)
	}
	for range mostPinned {
		s := f.solve(m, cells, known)
		if s == nil {
			return nil
		}
		c := f.changed(filter, s)
		if f.passesSample(c) {
			return c
		}
		worst, _ := f.worstSample(c)
		if len(cells) >= m.unknowns || m.sparse || slices.Contains(cells, sample{filter, worst}) {
			return nil
		}
		cells = append(cells, sample{filter, worst})
	}
	return nil
}

func (f *fitter) worstSample(c *candidate) (worst int, miss float64) {
	for i, row := range f.rows[f.group(c.filter)] {
		if m := f.target(c.filter, f.sampled[i]).miss(floats.Dot(c.weights, row)); math.Abs(m) > math.Abs(miss) {
			worst, miss = i, m
		}
	}
	return worst, miss
}

// silenced returns a filter that is clamped throughout, by a bias that is far enough out. Its values are unknown.
func (f *fitter) silenced(filter int) *candidate {
	weights := slices.Clone(f.weights[filter])
	_, miss := f.worstSample(f.own[filter])
	weights[f.terms()] += miss + math.Copysign(4*(floats.Max(f.sums[filter])-floats.Min(f.sums[filter])), miss)
	if c := f.candidate(filter, weights, nil); f.passesSample(c) {
		return c
	}
	return nil
}

// doubt returns how far the true value of one of a candidate's weights may be.
func (f *fitter) doubt(c *candidate, k int) float64 {
	if c.system == nil {
		if c != f.own[c.filter] && len(f.live[c.filter]) == 0 {
			return math.Inf(1)
		}
		return 0x1p-22 * math.Abs(c.weights[k])
	}
	unknown, factor := c.system.term(c.filter, k)
	return math.Abs(factor)*f.spread(c.system)*c.system.deviations[unknown] + 0x1p-22*math.Abs(c.weights[k])
}
