package layerwise

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// A change must leave at most this share of the port's error.
	mostLeft = 1.0 / 8
	// One that leaves at most this share has reproduced the port, whatever the tolerance.
	nothingLeft = 1e-4
	// leastEvidence is how many cells a change must put right, unless it leaves nothing.
	leastEvidence = 4
	// rivalWork is how far the search goes on for others, once a change fits.
	rivalWork = 1e10
)

// change is a guess at what the port does otherwise in a stretch.
type change struct {
	diagnose.Cause
	rank    int // lowest for the likeliest and most specific
	blamed  *step
	sources state
	edits   edits
	// neighbour is the change, if it is one of an operator. Adds says that it includes an earlier one of its step.
	neighbour *diagnose.Neighbour
	adds      bool
	// settle, unless it is nil, completes a change that fits, and may still refuse it.
	settle func(*change) bool

	left float64 // of the port's error, as a root mean square
	// effect is how far it moves the output, in units of the port's error. Likeness is the two's squared cosine.
	effect, likeness float64
}

// search returns the single change that reproduces the port, or nil.
func (t *trial) search(ctx context.Context) *verdict {
	accepts := t.acceptor(ctx)
	if accepts == nil {
		return nil
	}
	var port float64 // the port's error, as a root mean square
	measurable := compare.SameKind(t.got.Spec(), t.target.Spec)
	if measurable {
		port = measure(t.want(), t.got).typical
	}
	var found []*change
	for c := range t.changes() {
		if t.isSpent(ctx) {
			break
		}
		t.tried++
		output, err := t.outputWith(ctx, c.sources, c.edits)
		if err != nil {
			continue
		}
		if accepts(output, &c.left) && (c.settle == nil || c.settle(c)) {
			found, t.budget = append(found, c), min(t.budget, t.spent+rivalWork)
		}
		if measurable && compare.SameKind(output.Spec(), t.target.Spec) { // Then accepts has set c.left.
			c.compareEffect(measure(t.want(), output).typical, port)
			t.noteLead(c, port)
		}
	}
	return verdictOf(found)
}

// isSpent reports whether a search must end before its next run, and notes that.
func (t *trial) isSpent(ctx context.Context) bool {
	spent := t.spent > t.budget || ctx.Err() != nil
	t.cutShort = t.cutShort || spent
	return spent
}

// verdictOf prefers the likeliest of the changes that come about as close as the closest.
func verdictOf(found []*change) *verdict {
	if len(found) == 0 {
		return nil
	}
	least := slices.MinFunc(found, func(a, b *change) int { return cmp.Compare(a.left, b.left) }).left
	found = slices.DeleteFunc(found, func(c *change) bool { return c.left > 2*least })
	slices.SortStableFunc(found, func(a, b *change) int { return a.rank - b.rank })
	best := found[0]
	v := explained(best.blamed, best.Cause)
	ids := []string{best.ID}
	for _, c := range found {
		if slices.Contains(ids, c.ID) {
			continue
		}
		if c.blamed != nil && c.blamed != best.blamed {
			c.Text = "in " + c.blamed.Layer.String() + ", " + c.Text
		}
		ids, v.Alternatives = append(ids, c.ID), append(v.Alternatives, []diagnose.Cause{c.Cause})
	}
	return v
}

// acceptor returns the test of whether an output reproduces the port's, which also tells the error
// that is left. It is nil if the port's output could agree with a change by chance.
func (t *trial) acceptor(ctx context.Context) func(output ops.AnyTensor, left *float64) bool {
	want, got := t.want(), t.got
	if t.limit == nil {
		limit, err := t.tolerance(ctx, distance{math.Inf(1), math.Inf(1)})
		if err != nil {
			return nil
		}
		t.limit = &limit
	}
	limit, before := *t.limit, distance{}
	if compare.SameKind(want.Spec(), got.Spec()) {
		before = measure(want, got).distance
	} else {
		want = nil
	}
	evidence := evidenceIn(want, got, limit.largest)
	if evidence == 0 || !compare.IsFinite(before.largest) || !compare.IsFinite(limit.largest) {
		return nil
	}
	own := measure(t.want(), t.want()).want
	return func(output ops.AnyTensor, left *float64) bool {
		if !compare.SameKind(output.Spec(), got.Spec()) {
			return false
		}
		d := measure(output, got)
		*left = d.typical
		if want != nil && got.Spec().DType.IsFloat() && d.within(before.times(nothingLeft)) && d.typical <= negligible*d.got {
			return true
		}
		// The changed stretch has other values, and so other rounding.
		scale := 1.0
		if d.want > own && own > 0 {
			scale = d.want / own
		}
		return evidence >= leastEvidence && d.within(limit.times(scale)) && d.typical <= mostSlack*d.got &&
			(want == nil || d.typical <= mostLeft*before.typical)
	}
}

// evidenceIn counts got's wrong cells, up to leastEvidence. Want may be nil. A float of 0 or 1 tells
// nothing, since any change that saturates a softmax or kills a unit gives that.
func evidenceIn(want, got ops.AnyTensor, limit float64) (count int) {
	spec := got.Spec()
	for offset := 0; offset < spec.Shape.Len() && count < leastEvidence; offset++ {
		y := got.Float(offset)
		saturated := spec.DType.IsFloat() && (math.Abs(y) <= limit || math.Abs(y-1) <= limit)
		if !saturated && (want == nil || gap(want.Float(offset), y) > limit/margin) {
			count++
		}
	}
	return count
}

// changes lists what to try: the few that belong to a network, then those of its steps, the likeliest first.
func (t *trial) changes() iter.Seq[*change] {
	lists := []iter.Seq[*change]{t.inputChanges, slices.Values(t.flattenings()), slices.Values(t.residuals())}
	if len(t.steps) > 1 { // A step alone has been searched as a case.
		lists = append(lists, t.schedule(slices.Concat(t.repeatedChanges(), t.activations(), t.singleChanges())))
	}
	return func(yield func(*change) bool) {
		for _, list := range lists {
			for c := range list {
				if !yield(c) {
					return
				}
			}
		}
	}
}
