package layerwise

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// A disturbed run has errors of so many times the likely ones, so that it flips any code that honest rounding may.
	disturbance = 3
	// A port may be so many times as far off as the furthest disturbed run.
	margin = 2
	// Runs go on until they add up to the work, in multiply-adds.
	fewestRuns, mostRuns, runWork = 4, 32, 1e9

	// mostSlack is the most that a tolerance may let pass, as a share of a typical value, in a match.
	mostSlack = 0.05
	// negligible is a share that matches however wide the tolerance is.
	negligible = 1e-4
)

var (
	errTooWide = fmt.Errorf("rounding between the dumped tensors may add up to more than %.0f%% of a typical value",
		100*mostSlack)
	errUnbounded = errors.New("rounding between the dumped tensors has no bound, since a value may overflow or be NaN")
	errKernel    = errors.New("our own fast kernel differs from the reference; try another --isa")
)

// tolerance measures how far rounding moves the stretch's output, by runs in which every step's output is disturbed.
// Each run can only widen it, so they end as soon as it holds the port's distance.
func (s *stretch) tolerance(ctx context.Context, port distance) (limit distance, err error) {
	random, disturbed := rand.NewPCG(1, 2), edits{}
	work, coded := 0.0, 0
	for _, st := range s.steps {
		r, err := s.roundingOf(st)
		if err != nil {
			return limit, err
		}
		work += st.work
		if r.flips > 0 || !st.Output.DType.IsFloat() && st.Inputs[0].DType.IsFloat() && len(disturbed) > 0 {
			coded++
		}
		if r.isExact() {
			continue
		}
		disturbed[st] = func(st *step, at state) (ops.AnyTensor, error) {
			t, err := st.run(at)
			if err != nil {
				return nil, err
			}
			return r.disturb(t, disturbance, random), nil
		}
	}
	for range int(min(max(runWork/work, fewestRuns), mostRuns)) {
		t, err := s.outputWith(ctx, nil, disturbed)
		if err != nil {
			return limit, err
		}
		run := measure(s.want(), t).times(margin)
		if coded == 1 && !s.target.DType.IsFloat() { // A single rounding to codes is off by no more than was seen.
			run.largest /= margin
		}
		limit = distance{max(limit.largest, run.largest), max(limit.typical, run.typical)}
		if port.within(limit) {
			break
		}
	}
	return limit, nil
}

// hold judges a tensor of the output's kind by the stretch's tolerance.
func (s *stretch) hold(got ops.AnyTensor, d difference, limit distance) (diagnose.Result, error) {
	want := s.want()
	if !d.within(limit) {
		return mismatch(want, got, d, limit), nil
	}
	report := compare.Report{Want: want.Spec(), Got: got.Spec(), Cells: want.Spec().Shape.Len()}
	if limit.typical > 0 {
		report.Slack = limit.typical / d.want
	}
	switch {
	case report.Slack <= mostSlack:
	case d.typical < negligible*d.want:
		report.Slack = negligible
	case math.IsInf(limit.largest, 1):
		return diagnose.Result{}, errUnbounded
	default:
		return diagnose.Result{}, errTooWide
	}
	if d.largest > 0 {
		report.Used = max(d.largest/limit.largest, d.typical/limit.typical)
	}
	result := plainly(report)
	result.Summary += "; the bound is carried through several operators"
	return result, nil
}

// mismatch describes a tensor that is beyond a limit. If only the root mean
// square of its errors is too large, the cells above the limit of that are the wrong ones.
func mismatch(want, got ops.AnyTensor, d difference, limit distance) diagnose.Result {
	report := compare.Report{Want: want.Spec(), Got: got.Spec(), Cells: want.Spec().Shape.Len(), Bound: limit.largest}
	if d.largest <= limit.largest {
		report.Bound = limit.typical
	}
	for offset := report.Cells - 1; offset >= 0; offset-- {
		miss := gap(want.Float(offset), got.Float(offset))
		if miss > report.Bound {
			report.Wrong++
		}
		if miss == d.largest {
			report.Worst, report.WantValue, report.GotValue = offset, want.Float(offset), got.Float(offset)
			report.WantInt, report.GotInt = want.Int(offset), got.Int(offset)
		}
	}
	return plainly(report)
}
