package diagnose

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

const (
	// leastChecks is how many wrong cells a fit must predict without having seen them.
	leastChecks = 8
	// leastGain is how many times such a cell's error must exceed what the prediction is allowed.
	leastGain = 4
	// noiseCells is how many cells tell the rounding of a filter.
	noiseCells = 6
	// placesAtOnce is how many rows are kept in the cache while the filters pass.
	placesAtOnce = 16
)

// candidate is what one filter's weights may be on the other side.
type candidate struct {
	filter  int
	weights []float64 // the bias last
	noise   float64   // how far rounding may move a typical cell
	// system is what the weights were solved from, or nil if they have no error.
	system *system
}

func (f *fitter) candidate(filter int, weights []float64, from *system) *candidate {
	c := &candidate{filter: filter, weights: weights, system: from}
	for _, i := range compare.Spread(len(f.sampled), noiseCells) {
		c.noise = max(c.noise, f.rounding(c, f.sampled[i], f.rows[f.group(filter)][i]))
	}
	return c
}

// rounding returns how far from a candidate's sum a right output can be.
func (f *fitter) rounding(c *candidate, place int, row []float64) float64 {
	if f.requantized {
		// Half a step, and what a first rounding adds: at most one step of the sums.
		sumStep, _ := f.codes(c.filter)
		return f.outputStep*0.501 + min(sumStep*f.inputStep, f.outputStep/4)
	}
	cell := ref.Cell{Terms: len(row), Products: len(row) - 1, Channel: c.filter}
	for k, x := range row {
		term := x * c.weights[k]
		cell.Float, cell.Magnitude, cell.Norm = cell.Float+term, cell.Magnitude+math.Abs(term), cell.Norm+term*term
	}
	unit, slack := 0x1p-24, 0.0
	if f.dtype != ops.Float32 {
		unit = 0x1p-44 // The fit itself rounds in float64.
		slack += unit * cell.Magnitude
	}
	cell.Norm, cell.Bound = math.Sqrt(cell.Norm), float64(len(row)+2)*unit*cell.Magnitude
	if f.whole {
		// The row was rounded once here, and once on the other side.
		own, _ := f.definition.Cell(f.got.Spec().Shape.Index(f.offset(c.filter, place))...) // Floats never fail.
		if gain := c.weights[0] / f.weights[c.filter][0]; compare.IsFinite(gain) {
			slack += 2 * math.Abs(gain) * f.gauge.Likely(own)
		}
	}
	switch {
	case !f.dtype.IsFloat():
		return slack
	case f.Tolerance.Winograd:
		return slack + f.gauge.Ceiling(cell, cell.Magnitude)
	}
	return slack + f.gauge.Likely(cell)
}

// spread returns how far the errors in a fit's equations may move a result of leverage 1. A float's bound
// is some seven deviations already. A code's error is even over a step, so that three bounds are five deviations.
func (f *fitter) spread(s *system) float64 {
	if f.requantized {
		return 3 * s.noise
	}
	return s.noise
}

// admits reports whether got may be a candidate's sum of a row, given rounding and the error of the fit.
func (f *fitter) admits(c *candidate, place int, row []float64, sum float64) bool {
	miss := math.Abs(f.target(c.filter, place).miss(sum))
	if miss <= c.noise {
		return true
	}
	bound := max(c.noise, f.rounding(c, place, row))
	return miss <= bound || c.system != nil && miss <= bound+f.spread(c.system)*math.Sqrt(c.system.leverage(c.filter, row))
}

// passesSample reports whether a candidate gives got at all sampled places.
func (f *fitter) passesSample(c *candidate) bool {
	for i, row := range f.rows[f.group(c.filter)] {
		if !f.admits(c, f.sampled[i], row, floats.Dot(c.weights, row)) {
			return false
		}
	}
	return true
}

// confirm reports whether candidates that pass the sample predict enough wrong cells, and give all of got.
func (f *fitter) confirm(ctx context.Context, found []*candidate) bool {
	checks := 0.0
	for _, filter := range f.differing {
		for _, i := range f.live[filter] {
			if checks < leastChecks {
				checks += f.check(found[filter], i)
			}
		}
	}
	if checks < leastChecks || len(f.sampled) == f.placeCount {
		return checks >= leastChecks
	}
	each, blocks := len(found)/f.groups, intmath.CeilDiv(f.placeCount, placesAtOnce)
	return every(ctx, f.groups*blocks, func(job int) bool {
		group, first := job/blocks, job%blocks*placesAtOnce
		var rows [][]float64
		for place := first; place < min(first+placesAtOnce, f.placeCount); place++ {
			rows = append(rows, f.row(group, place))
		}
		for _, c := range found[group*each:][:each] {
			for i, row := range rows {
				if !f.admits(c, first+i, row, floats.Dot(c.weights, row)) {
					return false
				}
			}
		}
		return true
	})
}

// check returns how much a live sample counts for a candidate: nothing, unless it was plainly wrong and is
// predicted by a fit without it. If the fit did have it, at leverage h, then one without it would miss
// by 1/(1−h) times as much. It counts 1−h, which adds up to the equations that were to spare.
func (f *fitter) check(c *candidate, i int) float64 {
	row, t := f.rows[f.group(c.filter)][i], f.target(c.filter, f.sampled[i])
	miss, bound := math.Abs(t.miss(floats.Dot(c.weights, row))), max(c.noise, f.rounding(c, f.sampled[i], row))
	before, share := math.Abs(t.miss(f.sums[c.filter][i])), 1.0
	if before <= leastGain*bound {
		return 0
	}
	if s := c.system; s != nil {
		h := s.leverage(c.filter, row)
		if slices.Contains(s.cells, sample{c.filter, i}) {
			share = 1 - h
		}
		miss, bound = miss/share, bound+f.spread(s)*math.Sqrt(h/share)
	}
	if share > 0.01 && miss <= bound && before > leastGain*bound {
		return share
	}
	return 0
}

// every reports whether a test holds for all numbers below count. It runs in parallel, up to the first failure.
func every(ctx context.Context, count int, holds func(int) bool) bool {
	var next atomic.Int64
	var failed atomic.Bool
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count && !failed.Load(); i = int(next.Add(1)) - 1 {
				if ctx.Err() != nil || !holds(i) {
					failed.Store(true)
				}
			}
		})
	}
	workers.Wait()
	return !failed.Load()
}
