package compare

import (
	"context"
	"math"
	"sync"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// Evaluator computes an output at an index. It serves one goroutine.
type Evaluator func(at []int) (ref.Cell, error)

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
// keeps two bits for each cell.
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
		claim.Cells = func(d *ref.Definition) Evaluator { return func(at []int) (ref.Cell, error) { return d.Cell(at...) } }
		claim.Source = func(at []int) []int { return at }
	}
	geometry, _ := catalog.Geometry(claim.Case)
	return &judge{
		Claim: claim, got: got, definition: d, channels: max(geometry.Filters, 1),
		gauge: NewGauge(claim.Case, claim.Spec.DType, tolerance),
		rounded: sync.OnceValue(func() []*ref.Definition {
			if !tolerance.Narrow.exists() {
				return nil
			}
			return roundedCases(claim.Case, tolerance.Narrow)
		}),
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
	all := newTally(j, newMarks(j.count()), newMarks(j.count()))
	var examiners []*examiner
	err := Walk(ctx, j.count(), func() func(start, end int) error {
		e := j.examiner()
		e.tally = newTally(j, all.wrong.marks, all.stray.marks)
		examiners = append(examiners, e)
		return e.run
	})
	for _, e := range examiners {
		all.merge(e.tally)
	}
	return all, err
}

// examiner judges cells on one goroutine.
type examiner struct {
	*judge
	tally        *tally
	at           []int
	cell         Evaluator
	roundedCells []Evaluator

	// What the earlier cells of this run have shown, which spares the later ones
	// the costly steps. Runs are fixed, so the outcome does not depend on the threads.
	failed     bool
	driftShare float64 // of a cell's magnitude
}

func (j *judge) examiner() *examiner {
	return &examiner{judge: j, at: make([]int, len(j.Spec.Shape)), cell: j.Cells(j.definition)}
}

func (e *examiner) run(start, end int) error {
	e.failed, e.driftShare = false, 0
	for place := start; place < end; place++ {
		offset := e.locate(e.at, place)
		cell, err := e.cellAt(place)
		if err != nil {
			return err
		}
		f := e.examine(cell, offset)
		e.failed = e.failed || f.wrong()
		e.tally.include(place, cell, f, e.gauge.biasOf(cell))
	}
	return nil
}

// cellAt returns the cell at a place, whose index e.at holds.
func (e *examiner) cellAt(place int) (ref.Cell, error) {
	if e.Known != nil {
		if cell, ok := e.Known(place); ok {
			return cell, nil
		}
	}
	return e.cell(e.at)
}

// finding is one cell's error, beside three bounds that each hold the one before.
type finding struct {
	offset    int
	got, want float64
	wantInt   int64
	miss      float64 // |got − want|
	// Up to quiet, an error may be the same in many cells. Up to likely, it may
	// come about by chance. Up to worstCase, it may come about at all.
	quiet, likely, worstCase float64
	overflows                bool
}

func (f finding) wrong() bool { return f.miss > f.likely }
func (f finding) stray() bool { return f.miss > f.quiet }

// examine widens a cell's bounds, step by step, for as long as it is beyond them.
func (e *examiner) examine(cell ref.Cell, offset int) finding {
	g, f := e.gauge, finding{offset: offset, got: e.got.Float(offset), want: cell.Float, wantInt: cell.Int}
	unit := cell
	unit.Bound = 1
	f.miss = Used(unit, g.dtype, e.got, offset)
	if !g.dtype.IsFloat() {
		return f
	}
	shift := 0.0
	e.bound(&f, cell, shift)
	if f.stray() && g.overflows(cell, f.likely, f.got) {
		f.miss, f.overflows = 0, true
	}
	if f.stray() && !e.failed {
		shift, f.overflows = e.inputShift(f)
		e.bound(&f, cell, shift)
	}
	if f.overflows {
		f.miss = 0
	}
	if f.wrong() && !e.failed && f.miss <= f.worstCase {
		e.measureDrift(cell)
		e.bound(&f, cell, shift)
	}
	if e.failed {
		f.quiet = f.likely // Without the shift, a small error says nothing.
	}
	return f
}

// bound sets a finding's bounds, given how far rounded inputs shift the cell.
func (e *examiner) bound(f *finding, cell ref.Cell, shift float64) {
	g := e.gauge
	worstCase, quiet := g.worstCase(cell), math.Inf(1)
	if g.sums && cell.Terms > 0 && finite(cell.Float) {
		quiet = g.summing(cell) + e.driftShare*cell.Magnitude
	}
	if e.extremes != nil && cell.Products > 0 {
		worstWinograd, likelyWinograd := g.winogradErrors(e.extremes[cell.Channel])
		worstCase, quiet = max(worstCase, worstWinograd), max(quiet, likelyWinograd)
	}
	f.worstCase = worstCase + g.narrow.bound(cell) + shift
	f.quiet, f.likely = f.worstCase, f.worstCase
	if finite(quiet) {
		quiet += g.storing(cell) + shift
		f.quiet, f.likely = min(quiet, f.worstCase), min(quiet+g.scatter(cell), f.worstCase)
	}
}

// inputShift returns how far rounding the inputs moves a cell toward got. It
// reports whether they overflow instead, with got as the result.
func (e *examiner) inputShift(f finding) (shift float64, overflows bool) {
	if e.roundedCells == nil {
		for _, d := range e.rounded() {
			e.roundedCells = append(e.roundedCells, e.Cells(d))
		}
	}
	for _, cellAt := range e.roundedCells {
		cell, err := cellAt(e.at)
		switch {
		case err != nil:
		case !finite(f.miss) || !finite(cell.Float):
			if Used(cell, e.gauge.dtype, e.got, f.offset) == 0 {
				return 0, true
			}
		default:
			shift = max(shift, (cell.Float-f.want)*float64(sign(f.got-f.want)))
		}
		if f.miss <= f.quiet+shift {
			break
		}
	}
	return shift, false
}

func (e *examiner) measureDrift(cell ref.Cell) {
	source := e.Source(e.at)
	if source == nil || cell.Magnitude == 0 {
		return
	}
	trace, err := e.definition.Explain(source...)
	if err != nil {
		e.driftShare = 1 // A sum too long to trace is held to the worst case alone.
	} else if trace.Cell.Magnitude > 0 {
		e.driftShare = max(e.driftShare, drift(trace, e.gauge.dtype)/trace.Cell.Magnitude)
	}
}
