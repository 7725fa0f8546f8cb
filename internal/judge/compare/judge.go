package compare

import (
	"context"
	"sync"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Evaluator computes an output at an index. It serves one goroutine.
type Evaluator func(at ...int) (ref.Cell, error)

// Claim is what somebody's output is said to be: a valid case's output, unless
// the other fields say more.
type Claim struct {
	Case ops.Case
	// Offsets, if set, are the only cells to compare.
	Offsets []int
	// Known, if set, saves computing some cells, given their place among those compared.
	Known func(place int) (ref.Cell, bool)

	// Spec and Cells describe an output that is made from the case's, and Source
	// leads from its index to the case's, or to nil. All three are set, or none.
	Spec   ops.Spec
	Cells  func(*ref.Definition) Evaluator
	Source func(at []int) []int
}

// Judge is like the function [Judge], but spares computing the cells of c again.
func (e *Expected) Judge(ctx context.Context, c ops.Case, got ops.AnyTensor, tolerance Tolerance) (Report, error) {
	known := func(place int) (ref.Cell, bool) { return e.Cells[place], true }
	return Judge(ctx, Claim{Case: c, Offsets: e.Offsets, Known: known}, got, tolerance)
}

// Judge holds somebody's output to the worst-case bounds, and its errors to what
// rounding really produces: they must be no larger, and follow no pattern. It
// keeps three bits for each cell.
func Judge(ctx context.Context, claim Claim, got ops.AnyTensor, tolerance Tolerance) (Report, error) {
	j, err := newJudge(claim, got, tolerance)
	if err != nil {
		return Report{}, err
	}
	if !SameKind(j.Spec, got.Spec()) {
		return Report{Want: j.Spec, Got: got.Spec(), Cells: j.count()}, nil
	}
	t, err := j.pass(ctx)
	if err != nil {
		return Report{}, err
	}
	report := t.report(j)
	// Errors far beyond any algorithm's, in most cells, need no second look.
	hopeless := 2*t.hopeless > report.Cells
	if report.OK() || !j.gauge.transforms || hopeless {
		return report, nil
	}
	// Winograd's bound needs the whole of each channel, which is only now known.
	j.extremes = t.extremes(claim.Offsets != nil)
	if t, err = j.pass(ctx); err != nil {
		return Report{}, err
	}
	report = t.report(j)
	report.Winograd = report.OK()
	return report, nil
}

// judge is what all goroutines share while one output is judged.
type judge struct {
	Claim
	gauge      *Gauge
	got        ops.AnyTensor
	definition *ref.Definition
	rounded    func() []*ref.Definition // see roundedCases
	channels   int
	extremes   []extremes // of each channel, if Winograd's bound applies
}

func newJudge(claim Claim, got ops.AnyTensor, tolerance Tolerance) (*judge, error) {
	d, err := ref.Define(claim.Case.Op, claim.Case.Inputs...)
	if err != nil {
		return nil, err
	}
	if claim.Cells == nil {
		claim.Spec = d.Output()
		claim.Cells = func(d *ref.Definition) Evaluator { return d.Cell }
		claim.Source = func(at []int) []int { return at }
	}
	channels := 1 // Only the cells of a convolution and of a matrix product tell theirs.
	if catalog.Is(claim.Case, catalog.Convolution) {
		geometry, _ := catalog.Geometry(claim.Case)
		channels = geometry.Filters
	} else if shape := d.Output().Shape; len(shape) > 0 && catalog.Is(claim.Case, catalog.Matrix) {
		channels = shape[len(shape)-1]
	}
	return &judge{
		Claim: claim, got: got, definition: d, channels: channels,
		gauge:   NewGauge(claim.Case, claim.Spec.DType, tolerance),
		rounded: sync.OnceValue(func() []*ref.Definition { return roundedCases(claim.Case, tolerance.Narrow) }),
	}, nil
}

func (j *judge) count() int {
	if j.Offsets != nil {
		return len(j.Offsets)
	}
	return j.Spec.Shape.Len()
}

// locate sets at to the index of the cell at a place, and returns its offset.
func (j *judge) locate(at []int, place int) int {
	offset := place
	if j.Offsets != nil {
		offset = j.Offsets[place]
	}
	for axis, rest := len(at)-1, offset; axis >= 0; axis-- {
		at[axis], rest = rest%j.Spec.Shape[axis], rest/j.Spec.Shape[axis]
	}
	return offset
}

// pass examines every cell once.
func (j *judge) pass(ctx context.Context) (*tally, error) {
	marks := [3]Marks{newMarks(j.count()), newMarks(j.count()), newMarks(j.count())}
	all := newTally(j, marks)
	var examiners []*examiner
	err := Walk(ctx, j.count(), func() func(start, end int) error {
		e := j.examiner()
		e.tally = newTally(j, marks)
		examiners = append(examiners, e)
		return e.run
	})
	for _, e := range examiners {
		all.merge(e.tally)
	}
	return all, err
}
