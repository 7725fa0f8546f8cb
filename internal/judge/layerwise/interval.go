package layerwise

import (
	"fmt"
	"math"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// mostSlack is the widest that a typical range may be, as a share of a typical value,
// for lying inside it to count as a match.
const mostSlack = 0.05

// interval has the least and the greatest that each element of a value can be, if every node
// before it rounds within its bound. An exact value has one tensor for both, and a constant none.
type interval struct{ low, high ops.AnyTensor }

func (r interval) isExact() bool { return r.low == r.high }

// at returns the middle of an element's range, and its distance from the ends.
func (r interval) at(offset int) (middle, radius float64) {
	low, high := r.low.Float(offset), r.high.Float(offset)
	if low == high || math.IsNaN(low) {
		return low, 0
	}
	return low/2 + high/2, high/2 - low/2
}

// split returns a tensor near the middle of the ranges, and one of its distances from their further ends.
func (r interval) split() (middle, radius ops.AnyTensor) {
	middle, radius = r.low.Clone(), r.low.Clone()
	for offset := range r.low.Spec().Shape.Len() {
		m, distance := r.at(offset)
		if distance > 0 {
			middle.SetFloat(offset, m)
			distance += math.Abs(middle.Float(offset) - m)
		}
		radius.SetFloat(offset, distance)
	}
	return middle, radius
}

// slack returns the typical radius as a share of the typical value, both as root mean squares.
func (r interval) slack() float64 {
	spec := r.low.Spec()
	var radii, values float64
	for offset := range spec.Shape.Len() {
		middle, radius := r.at(offset)
		radii += radius * radius
		if value := middle - float64(spec.Quantization.ZeroPointOf(0)); math.Abs(value) <= math.MaxFloat64 {
			values += value * value
		}
	}
	if radii == 0 {
		return 0
	}
	return math.Sqrt(radii / values)
}

// judge holds a tensor of the value's shape to the ranges.
func (r interval) judge(got ops.AnyTensor) (diagnose.Result, error) {
	spec := r.low.Spec()
	got = inType(got, spec.DType)
	if !compare.SameKind(spec, got.Spec()) {
		return diagnose.Plain(diagnose.Unexplained, compare.Report{Want: spec, Got: got.Spec()}.String()), nil
	}
	want := compare.Expected{Spec: spec, Cells: make([]ref.Cell, spec.Shape.Len())}
	for offset := range want.Cells {
		cell := &want.Cells[offset]
		cell.Float, cell.Bound = r.at(offset)
		if !spec.DType.IsFloat() { // The nearest integer in the range is the one to match.
			cell.Int, cell.Bound = min(max(got.Int(offset), r.low.Int(offset)), r.high.Int(offset)), 0
		}
	}
	report := want.Compare(got, compare.Tolerance{})
	report.Slack = r.slack()
	if report.OK() && !(report.Slack <= mostSlack) {
		return diagnose.Result{}, errTooWide
	}
	result := diagnose.Plain(diagnose.Match, report.String()+"; the bound is carried through several operators")
	result.Report = report
	if !report.OK() {
		result.Verdict = diagnose.Unexplained
	}
	return result, nil
}

var errTooWide = fmt.Errorf("rounding in its several operators may add up to more than %.0f%% of a typical value",
	100*mostSlack)

// inType converts a dumped tensor, if its values allow that.
func inType(t ops.AnyTensor, dtype ops.DType) ops.AnyTensor {
	if converted, err := catalog.Convert(t, dtype); err == nil {
		return converted
	}
	return t
}
