package diagnose

import (
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// likeWeights are the causes that other weights can mimic. Once weights fit, only pairs of these can say more.
var likeWeights = strings.Fields(
	"kernel_layout kernel_flip bias channel_scale channel_order epsilon statistics quantization unwritten")

// fitted returns the explanation of an id that a fit gives, if there is one.
func (s *search) fitted(ctx context.Context, f *fitter, id string) []*variant {
	cause, v, ok := f.explain(ctx, id)
	if !ok {
		return nil
	}
	// Rounded to the case's types and held to the plain bounds, the values may fall just short.
	if v == nil || !s.reproduces(ctx, v) {
		v = s.origin.withCase(s.origin.Case)
		v.inexact = true
	}
	v.changes = []change{{Cause: cause}}
	return []*variant{v}
}

const (
	// leastSample is how many places are read, besides three for each weight of a filter.
	leastSample = 256
	// mostUnknowns bounds a system of equations.
	mostUnknowns = 1600
)

// fitter holds a layer's equations at a sample of its places.
type fitter struct {
	*search
	*linear
	gauge       *compare.Gauge
	definition  *ref.Definition
	least, most float64 // got is clamped to these
	zero        float64 // the output's zero point

	sampled   []int         // places
	rows      [][][]float64 // by group and sample
	own       []*candidate  // by filter, the layer's own weights
	sums      [][]float64   // by filter and sample, with the layer's own weights
	live      [][]int       // by filter, the samples at which got is not clamped
	differing []int         // the filters that got differs from, those with the most live samples first
}

// newFitter returns nil if there is nothing to fit.
func (s *search) newFitter(ctx context.Context) *fitter {
	output := s.origin.output()
	if s.evidence < leastEvidence || s.got.Spec().DType != s.dtype || !slices.Equal(s.got.Spec().Shape, output.Shape) {
		return nil
	}
	l := s.origin.linear(s.Fast)
	if l == nil {
		return nil
	}
	f := &fitter{search: s, linear: l, gauge: compare.NewGauge(s.origin.Case, s.dtype, s.Tolerance)}
	f.definition, _ = ref.Define(s.origin.Op, s.origin.Inputs...) // The case is valid.
	activation := s.origin.fusedActivation()
	if s.dtype.IsFloat() {
		least, most := kernel.Limits(activation)
		f.least, f.most = float64(least), float64(most)
	} else {
		least, most := kernel.CodeLimits(activation, output)
		f.least, f.most, f.zero = float64(least), float64(most), float64(output.Quantization.ZeroPointOf(0))
	}
	if !f.readSample(ctx) || len(f.differing) == 0 {
		return nil
	}
	return f
}

// readSample reports whether all of the sample is finite and within the activation's range.
func (f *fitter) readSample(ctx context.Context) bool {
	count, filters := leastSample, len(f.weights)
	if f.terms() < mostUnknowns {
		count += 3 * f.terms()
	}
	f.sampled = slices.Compact(slices.Sorted(slices.Values(compare.Spread(f.placeCount, count))))
	f.rows = make([][][]float64, f.groups)
	for g := range f.rows {
		for _, place := range f.sampled {
			f.rows[g] = append(f.rows[g], f.row(g, place))
		}
	}
	f.sums, f.live = make([][]float64, filters), make([][]int, filters)
	f.own = make([]*candidate, filters)
	differs := make([]bool, filters)
	valid := every(ctx, filters, func(filter int) bool {
		own := f.candidate(filter, f.weights[filter], nil)
		f.own[filter] = own
		for i, row := range f.rows[f.group(filter)] {
			sum, t := floats.Dot(own.weights, row), f.target(filter, f.sampled[i])
			if math.IsNaN(t.miss(sum)) || math.IsInf(sum, 0) {
				return false
			}
			if t.isLive() {
				f.live[filter] = append(f.live[filter], i)
			}
			f.sums[filter] = append(f.sums[filter], sum)
			differs[filter] = differs[filter] || !f.admits(own, f.sampled[i], row, sum)
		}
		return !differs[filter] || !f.isStuck(own)
	})
	for filter := range filters {
		if differs[filter] {
			f.differing = append(f.differing, filter)
		}
	}
	slices.SortStableFunc(f.differing, func(a, b int) int { return len(f.live[b]) - len(f.live[a]) })
	return valid
}

// isStuck reports whether a filter gives one value throughout, other than zero or its bias. Zero
// weights and a strange bias would fit that, but memory that was never written is likelier.
func (f *fitter) isStuck(own *candidate) bool {
	live, sums := f.live[own.filter], f.sums[own.filter]
	if len(live) < max(len(sums), 2) || floats.Min(sums) == floats.Max(sums) {
		return false
	}
	first := f.target(own.filter, f.sampled[0])
	return first.low != 0 && math.Abs(first.miss(own.weights[f.terms()])) > own.noise &&
		!slices.ContainsFunc(f.sampled, func(place int) bool { return f.target(own.filter, place) != first })
}

// target is the range in which got says that a sum lies.
type target struct{ low, high float64 }

func (t target) isLive() bool { return t.low == t.high }

// miss returns what a sum lacks to be in the range.
func (t target) miss(sum float64) float64 { return min(max(sum, t.low), t.high) - sum }

// target is NaN for a value that no weights give.
func (f *fitter) target(filter, place int) target {
	value := f.got.Float(f.offset(filter, place))
	y := (value - f.zero) * f.outputStep
	switch {
	case math.IsInf(value, 0) || value < f.least || value > f.most:
		return target{math.NaN(), math.NaN()}
	case value == f.least:
		return target{math.Inf(-1), y}
	case value == f.most:
		return target{y, math.Inf(1)}
	}
	return target{y, y}
}

// explain tries the guesses that go by an id, the most specific first. The variant may be nil, and so may f.
func (f *fitter) explain(ctx context.Context, id string) (Cause, *variant, bool) {
	if f == nil || !declares(catalog.Of(f.origin.Case), id) {
		return Cause{}, nil, false
	}
	guesses := f.weightGuesses()
	if id == "bias" {
		guesses = f.biasGuesses()
	}
	for i, g := range guesses {
		progress.Report(ctx, "solving for the "+id, i, len(guesses))
		found := g.find(ctx)
		if found == nil || !f.confirm(ctx, found) {
			continue
		}
		text, fix := g.describe(found)
		weights := make([][]float64, len(found))
		for filter, c := range found {
			weights[filter] = c.weights
		}
		return Cause{id, text, fix}, f.store(f.origin, weights), true
	}
	return Cause{}, nil, false
}
