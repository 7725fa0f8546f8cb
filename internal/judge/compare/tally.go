package compare

import (
	"math"

	"github.com/opexplorer/opexplorer/ops/ref"
)

// tally adds up findings, in any order.
type tally struct {
	wrong, stray excess // over the likely bound, and over the quiet one
	unbiased     excess // just what they would be without their bias
	gross        int    // cells beyond the worst case
	hopeless     int    // cells beyond it by a hundredth of their magnitude
	overflows    int
	channels     []channel
	// The sums of the squares of the likely bounds, and of the outputs.
	bounds, outputs float64
}

type channel struct {
	extremes extremes
	signs    signs
	bias     biasVotes
}

// excess is the cells beyond one of their bounds, and the cell that uses most of it.
type excess struct {
	marks       Marks // shared by the tallies of one pass
	cells       int
	worst       finding
	used, bound float64 // at worst
}

func newTally(j *judge, marks [3]Marks) *tally {
	start := func(i int) excess { return excess{marks: marks[i], used: -1} }
	return &tally{wrong: start(0), stray: start(1), unbiased: start(2), channels: make([]channel, j.channels)}
}

func (t *tally) include(place int, cell ref.Cell, f finding, g *Gauge) {
	t.wrong.include(place, f, f.likely)
	t.stray.include(place, f, f.quiet)
	if f.miss > f.worstCase {
		t.gross++
	}
	if f.miss > f.worstCase+cell.Magnitude/100 && cell.Magnitude > 0 {
		t.hopeless++
	}
	if f.overflows {
		t.overflows++
	}
	if IsFinite(f.want) && g.dtype.IsFloat() {
		t.bounds += f.likely * f.likely
		t.outputs += f.want * f.want
	}
	c := &t.channels[cell.Channel]
	c.extremes.include(cell)
	if f.stray() && IsFinite(f.miss) {
		c.signs.include(f.got, f.want, g.biasOf(cell))
	}
	if bias := g.clearBias(cell); bias != 0 && c.bias.include(f.got, f.want, bias) {
		t.unbiased.include(place, f, math.Abs(bias)*biasFit)
	}
}

func (e *excess) include(place int, f finding, bound float64) {
	used := 0.0
	if f.miss > 0 {
		used = f.miss / bound
	}
	if f.miss > bound {
		e.cells++
		e.marks.add(place)
	}
	if used >= e.used {
		e.consider(f, used, bound)
	}
}

// consider keeps the worse of two cells. Among those that use as much of their
// bounds, as all do that must be exact, that is the larger difference, or else the first.
func (e *excess) consider(f finding, used, bound float64) {
	gap, worstGap := f.gap(), e.worst.gap()
	if used > e.used || used == e.used && (gap > worstGap || gap == worstGap && f.offset < e.worst.offset) {
		e.worst, e.used, e.bound = f, used, bound
	}
}

// gap is 0 where the difference is not a number, so that gaps can be ordered.
func (f finding) gap() float64 {
	if gap := math.Abs(f.got - f.want); !math.IsNaN(gap) {
		return gap
	}
	return 0
}

func (e *excess) merge(other excess) {
	e.cells += other.cells
	e.consider(other.worst, other.used, other.bound)
}

func (t *tally) merge(other *tally) {
	t.wrong.merge(other.wrong)
	t.stray.merge(other.stray)
	t.unbiased.merge(other.unbiased)
	t.gross += other.gross
	t.hopeless += other.hopeless
	t.overflows += other.overflows
	t.bounds += other.bounds
	t.outputs += other.outputs
	for i, c := range other.channels {
		t.channels[i].extremes.merge(c.extremes)
		t.channels[i].signs.merge(c.signs)
		t.channels[i].bias.merge(c.bias)
	}
}

// extremes returns those of each channel. A sample may miss a channel's largest
// cells, so there all channels share theirs.
func (t *tally) extremes(sampled bool) []extremes {
	var all extremes
	for _, c := range t.channels {
		all.merge(c.extremes)
	}
	each := make([]extremes, len(t.channels))
	for i, c := range t.channels {
		each[i] = c.extremes
		if sampled {
			each[i] = all
		}
	}
	return each
}

// report counts the stray cells as wrong if they have a pattern, and no cell is wrong by itself.
func (t *tally) report(j *judge) Report {
	found, follows := t.wrong, pattern(t.channels)
	if found.cells == 0 && follows != "" {
		found = t.stray
	}
	if found.cells == 0 && lacksBias(t.channels) {
		found, follows = t.unbiased, "the bias"
	}
	r := Report{
		Want: j.Spec, Got: j.got.Spec(), Cells: j.count(), Wrong: found.cells, Marks: found.marks,
		Worst: found.worst.offset, Used: found.used, Bound: found.bound,
		WantValue: found.worst.want, GotValue: found.worst.got,
		WantInt: found.worst.wantInt, GotInt: j.got.Int(found.worst.offset),
		Subtle: found.cells > 0 && t.gross == 0, Pattern: follows, Overflows: t.overflows,
	}
	if slack := math.Sqrt(t.bounds / t.outputs); IsFinite(slack) {
		r.Slack = slack
	}
	return r
}
