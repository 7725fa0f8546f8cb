package layerwise

import (
	"context"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/ops"
)

// unfoldedUnits is how many roundings of a typical output an unfolded normalization may add to any cell.
const unfoldedUnits = 8

const unfoldedSummary = "every cell is within its bound, or within the rounding of a normalization " +
	"that the model has folded into its weights"

// isUnfoldedRounding reports whether a product misses its bounds only as a port does that normalizes after it.
// The model's bias is then β − mean·scale. The port rounds each of those terms, which are about as large as a
// typical output even where they cancel and the cell's own bound is tiny.
func (s *stretch) isUnfoldedRounding(ctx context.Context, e *ending, report compare.Report) bool {
	want := s.own[e.step.Output]
	if report.OK() || !report.SameKind() || want.Spec().DType != ops.Float32 || !isProduct(e.step.bound(s.own)) {
		return false
	}
	floor := unfoldedUnits * unitOf(want) * measure(want, want).want
	if !finite(floor) || gap(report.WantValue, report.GotValue) > floor {
		return false
	}
	offsets, err := s.doubtful(e)
	if err != nil {
		return false
	}
	offsets = slices.DeleteFunc(offsets, func(offset int) bool {
		return math.Abs(e.Got.Float(offset)-want.Float(offset)) <= floor
	})
	if len(offsets) == 0 {
		return true
	}
	report, err = compare.Judge(ctx, compare.Claim{Case: e.Case, Offsets: offsets}, e.Got, s.Tolerance)
	return err == nil && report.OK() && !report.Unchecked()
}
