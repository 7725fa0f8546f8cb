package layerwise

import (
	"context"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

const (
	// From largeWork on, in multiply-adds, a step is not left to the reference alone.
	largeWork = 3e6 + stepWork
	// screenCells is how many cells of a large step the reference computes in any case.
	screenCells = 1024
	// A sum of K terms is plainly right within so many units of √K times its size, which the reference would allow too.
	plainUnits = 1.5
)

// ending is the last step of a stretch that is more than a reshape or a transposition,
// as a case with the port's output.
type ending struct {
	step *step
	ops.Case
}

// ending undoes the last moves on got. It is nil if got has the wrong shape for that.
func (s *stretch) ending(got ops.AnyTensor) *ending {
	at := len(s.steps) - 1
	fits := slices.Equal(got.Spec().Shape, s.target.Shape)
	for ; at > 0 && isReversible(s.steps[at]); at-- {
		if !fits {
			return nil
		}
		got = undo(s.steps[at], got)
	}
	c := s.steps[at].asCase(s.own)
	if fits {
		got = got.Reshape(catalog.Output(c).Shape, got.Spec().Quantization)
	}
	c.Got = catalog.AsOutput(c, got)
	return &ending{s.steps[at], c}
}

func isReversible(st *step) bool {
	_, transposes := st.Op.(*ops.Transpose)
	return transposes || st.IsView()
}

// undo returns the input of a reshape or a transposition, given its output.
func undo(st *step, output ops.AnyTensor) ops.AnyTensor {
	op, transposes := st.Op.(*ops.Transpose)
	if !transposes {
		return output.Reshape(st.Inputs[0].Shape, ops.Quantization{})
	}
	inverse := dims.Inverse(dims.Order(op.Order, len(st.Output.Shape)))
	input, _ := ref.Run(&ops.Transpose{Order: inverse}, output) // It has the shape of the step's output.
	return input
}

// isExactBefore reports whether no step before one rounds.
func (s *stretch) isExactBefore(last *step) (bool, error) {
	for _, st := range s.steps[:slices.Index(s.steps, last)] {
		if r, err := s.roundingOf(st); err != nil || !r.isExact() {
			return false, err
		}
	}
	return true, nil
}

// screen judges an ending by the reference's bounds, and looks for no cause. In a large one, the fast
// kernel settles the cells that are plainly right. The reference gets all others, and a sample.
func (s *stretch) screen(ctx context.Context, e *ending) (compare.Report, error) {
	want, claim := s.own[e.step.Output], compare.Claim{Case: e.Case}
	if e.step.work < largeWork || !compare.SameKind(catalog.Output(e.Case), e.Got.Spec()) {
		return compare.Judge(ctx, claim, e.Got, s.Tolerance)
	}
	count := want.Spec().Shape.Len()
	sampled := compare.Spread(count, screenCells)
	judge := func(offsets []int) (compare.Report, error) {
		claim.Offsets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(sampled, offsets))))
		return compare.Judge(ctx, claim, e.Got, s.Tolerance)
	}
	doubtful, err := s.doubtful(e)
	if err != nil {
		return compare.Report{}, err
	}
	// Some of the doubtful cells are enough to show most faults.
	var some []int
	for _, i := range compare.Spread(len(doubtful), screenCells) {
		some = append(some, doubtful[i])
	}
	report, err := judge(some)
	if err == nil && report.OK() && len(some) < len(doubtful) {
		report, err = judge(doubtful)
	}
	if report.OK() && !report.Unchecked() {
		report.Cells = count
	}
	return report, err
}

// doubtful lists the cells in which the port is not plainly as right as the fast kernel.
func (s *stretch) doubtful(e *ending) (offsets []int, err error) {
	want, c := s.own[e.step.Output], e.step.bound(s.own)
	count := want.Spec().Shape.Len()
	var sizes ops.AnyTensor
	if isProduct(c) {
		if sizes, err = s.sumSizes(e.step, want); err != nil {
			return nil, err
		}
	}
	share := plainUnits * unitOf(want) * math.Sqrt(catalog.Work(c)/float64(count))
	exact := !want.Spec().DType.IsFloat()
	for offset := range count {
		miss := math.Abs(e.Got.Float(offset) - want.Float(offset))
		plain := miss == 0 || sizes != nil && miss <= share*sizes.Float(offset)
		if !plain || exact && e.Got.Int(offset) != want.Int(offset) {
			offsets = append(offsets, offset)
		}
	}
	return offsets, nil
}

// plainly words a report, for which no cause was sought.
func plainly(report compare.Report) diagnose.Result {
	result := diagnose.Plain(diagnose.Match, report.String())
	if !report.OK() || report.Unchecked() {
		result.Verdict = diagnose.Unexplained
	}
	if report.SameKind() && report.Cells < report.Want.Shape.Len() {
		result.Summary = "in a sample, " + result.Summary
	}
	result.Report = report
	return result
}
