package layerwise

import (
	"context"
	"slices"
	"time"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

// verdict is a result, with the step at fault if that is known.
type verdict struct {
	diagnose.Result
	blamed *step
}

// explained returns a verdict that has causes and no summary yet. Blamed may be nil.
func explained(blamed *step, causes ...diagnose.Cause) *verdict {
	v := &verdict{diagnose.Plain(diagnose.Explained, ""), blamed}
	v.Causes = causes
	return v
}

// trial is a stretch with the port's output.
type trial struct {
	*stretch
	got    ops.AnyTensor
	ending *ending // may be nil
	// single says that nothing rounds before the ending, whose own bounds then judge the stretch.
	single bool
	// limit is the tolerance of the stretch, once it is measured.
	limit *distance

	// A search ends once spent passes budget. It has then tried so many changes, and is cut short.
	budget   float64
	tried    int
	cutShort bool
	// leads are the changes that came closest.
	leads []*change
}

func (s *stretch) trial(got ops.AnyTensor) (t *trial, err error) {
	got, _ = asShape(got, s.target.Shape)
	if converted, err := catalog.Convert(got, s.target.DType); err == nil && !s.target.DType.IsFloat() {
		got = converted
	}
	t = &trial{stretch: s, got: got, ending: s.ending(got)}
	if t.ending != nil {
		s.Tolerance.Floor = s.unfoldedRounding(t.ending.step)
		t.single, err = s.isExactBefore(t.ending.step)
	}
	return t, err
}

// judge says whether the port is right, and not why.
func (t *trial) judge(ctx context.Context) (diagnose.Result, error) {
	want, got := t.want().Spec(), t.got.Spec()
	floats := want.DType.IsFloat() && got.DType.IsFloat()
	switch {
	case t.single && t.ending.Got.Spec().DType != want.DType: // It knows in which type to judge.
		return t.diagnose(ctx, t.ending.Case)
	case t.single:
		report, err := t.screen(ctx, t.ending)
		return plainly(report), err
	case !slices.Equal(want.Shape, got.Shape) || want.DType != got.DType && !floats:
		return plainly(compare.Report{Want: want, Got: got}), nil
	}
	if got.DType != want.DType {
		t.got = compare.Map(t.want(), func(offset int, _ float64) float64 { return t.got.Float(offset) })
	}
	d := measure(t.want(), t.got)
	limit, err := t.tolerance(ctx, d.distance)
	if err != nil {
		return diagnose.Result{}, err
	}
	t.limit = &limit
	return t.hold(t.got, d, limit)
}

func (t *trial) diagnose(ctx context.Context, c ops.Case) (diagnose.Result, error) {
	if t.Before != nil {
		t.Before(c)
	}
	return diagnose.Diagnose(ctx, c, t.Options.Options)
}

// explain looks for the cause of a difference, within the work and the time that it is given.
func (t *trial) explain(ctx context.Context, result diagnose.Result, work float64, allowed time.Duration) verdict {
	best := verdict{Result: result}
	if t.inherits() {
		best.Summary += "; its input already holds NaN"
		return best
	}
	ctx, cancel := context.WithTimeout(ctx, allowed)
	defer cancel()
	if t.single {
		if r, err := t.diagnose(ctx, t.ending.Case); err == nil {
			best.Result = r
		}
		if len(best.Causes) > 0 {
			best.blamed = t.ending.step
		}
	}
	// A fitted cause, or a pair, may mimic a single change further back.
	if !differs(&best.Result) || len(best.Causes) == 1 && !isFitted(best.Causes[0]) {
		return best
	}
	ways := []func(context.Context) *verdict{t.precision, t.search, t.solveScaling, t.solve, t.searchPairs}
	if t.single {
		ways = ways[1:3]
	}
	for _, way := range ways {
		t.budget = t.spent + work
		if found := way(ctx); found != nil {
			found.Summary, found.Report = best.Summary, best.Report
			return *found
		}
	}
	switch {
	case best.Verdict != diagnose.Unexplained:
	case ctx.Err() != nil:
		best.Summary += "; the search for a cause ran out of time"
	case t.cutShort:
		best.Summary += "; the search for a cause was cut short after " + words.Plural(t.tried, "change")
	}
	if best.Verdict == diagnose.Unexplained && len(t.hiddenLayers()) > 0 {
		best.Summary += "; dump a tensor in between to narrow it down"
	}
	return best
}

func isFitted(c diagnose.Cause) bool { return c.ID == "weights" || c.ID == "bias" }

// blamedCase returns the case to carry on from: the step at fault on the port's input, or else the ending.
func (t *trial) blamedCase(blamed *step) func() (ops.Case, error) {
	var c ops.Case
	switch {
	case t.ending != nil && (blamed == nil || blamed == t.ending.step):
		c = t.ending.Case
	case blamed != nil:
		c = blamed.asCase(t.own)
	default:
		return nil
	}
	return func() (ops.Case, error) { return c, nil }
}
