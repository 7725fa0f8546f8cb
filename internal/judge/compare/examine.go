package compare

import (
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/ops/ref"
)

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
		e.tally.include(place, cell, f, e.gauge)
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
	return e.cell(e.at...)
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

// ofInteger completes a finding. An integer has one bound, and any miss beyond it is gross.
func (f finding) ofInteger(bound float64) finding {
	f.quiet, f.likely, f.worstCase = bound, bound, bound
	f.overflows = !IsFinite(bound)
	if f.miss > bound {
		f.miss = math.Inf(1)
	}
	return f
}

// examine widens a cell's bounds, step by step, for as long as it is beyond them.
func (e *examiner) examine(cell ref.Cell, offset int) finding {
	g, f := e.gauge, finding{offset: offset, got: e.got.Float(offset), want: cell.Float, wantInt: cell.Int}
	unit := cell
	unit.Bound = 1
	f.miss = Used(unit, g.dtype, e.got, offset)
	if !g.dtype.IsFloat() {
		return f.ofInteger(cell.Bound)
	}
	shift := 0.0
	e.bound(&f, cell, shift)
	f.overflows = f.stray() && (g.overflows(cell, f.likely, f.got) || e.stampsOverflow(f))
	if f.stray() && !f.overflows && !e.failed {
		var reproduced bool
		shift, reproduced = e.inputShift(f)
		e.bound(&f, cell, shift)
		if reproduced {
			f.miss, f.overflows = 0, !IsFinite(f.got)
		}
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
	worstCase := g.worstCase(cell)
	quiet, chance := g.errors(cell)
	quiet += e.driftShare * cell.Magnitude
	if e.extremes != nil && g.multiplies(cell) {
		worstWinograd, likelyWinograd := g.winogradErrors(e.extremes[cell.Channel])
		worstCase, quiet = max(worstCase, worstWinograd), quiet+likelyWinograd
	}
	f.worstCase = worstCase + g.narrow.bound(cell) + shift
	f.quiet, f.likely = f.worstCase, f.worstCase
	if IsFinite(quiet + chance) {
		f.quiet, f.likely = min(quiet+shift, f.worstCase), min(quiet+shift+chance, f.worstCase)
	}
}

// inputShift returns how far rounding the inputs moves a cell toward got. That
// may instead make a NaN or an infinity, or do away with one. It then reports
// whether got is the result.
func (e *examiner) inputShift(f finding) (shift float64, reproduced bool) {
	if e.roundedCells == nil {
		for _, d := range e.rounded() {
			e.roundedCells = append(e.roundedCells, e.Cells(d))
		}
	}
	for _, cellAt := range e.roundedCells {
		cell, err := cellAt(e.at...)
		switch {
		case err != nil:
		case !IsFinite(f.miss) || !IsFinite(cell.Float):
			cell.Bound = e.gauge.Likely(cell)
			if Used(cell, e.gauge.dtype, e.got, f.offset) <= 1 || e.gauge.overflows(cell, cell.Bound, f.got) {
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

// trace returns the terms of the cell at e.at, or nil if it has none or too many.
func (e *examiner) trace() *ref.Trace {
	source := e.Source(e.at)
	if source == nil {
		return nil
	}
	trace, _ := e.definition.Explain(source...)
	return trace
}

// stampsOverflow reports whether got is not finite, and the stamps of a transposed
// convolution can add up to more than the narrow format holds.
func (e *examiner) stampsOverflow(f finding) bool {
	g := e.gauge
	if g.stampDepth == 0 || !g.narrow.exists() || IsFinite(f.got) {
		return false
	}
	trace := e.trace()
	if trace == nil {
		return false
	}
	size := math.Abs(g.biasOf(trace.Cell))
	for terms := range slices.Chunk(trace.Terms, g.stampDepth) {
		stamp := 0.0
		for _, term := range terms {
			stamp += term.X * term.W
		}
		size += math.Abs(stamp)
	}
	return peak(ref.Cell{Float: f.want, Magnitude: size})+f.likely >= g.narrow.largest
}

func (e *examiner) measureDrift(cell ref.Cell) {
	if !e.gauge.sums || cell.Magnitude == 0 {
		return
	}
	if trace := e.trace(); trace == nil {
		e.driftShare = 1 // A sum too long to trace is held to the worst case alone.
	} else if trace.Cell.Magnitude > 0 {
		e.driftShare = max(e.driftShare, drift(trace, e.gauge.dtype)/trace.Cell.Magnitude)
	}
}
