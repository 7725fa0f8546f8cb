package layerwise

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// mostLeads is how many changes are tried with a second one.
	mostLeads = 3
	// mostSeconds is how many changes each is tried with, and likelyRank the highest rank of those in its own step.
	mostSeconds, likelyRank = 400, 2
	// A lead leaves at most this share of the port's error.
	mostLeftByLead = 0.9
)

// noteLead keeps a change that does not reproduce the port, if it is among those of their kind that come closest.
func (t *trial) noteLead(c *change, port float64) {
	if c.blamed == nil || len(c.edits) != 1 || c.settle != nil || !(c.left <= mostLeftByLead*port) {
		return
	}
	var best []*change
	byLeft := func(a, b *change) int { return cmp.Compare(a.left, b.left) }
	for _, lead := range slices.SortedStableFunc(slices.Values(append(t.leads, c)), byLeft) {
		if !slices.ContainsFunc(best, func(b *change) bool { return b.blamed == lead.blamed && b.ID == lead.ID }) {
			best = append(best, lead)
		}
	}
	t.leads = best[:min(len(best), mostLeads)]
}

// searchPairs tries the closest changes of the search, each with a second one. So many pairs could come within a
// wide tolerance by chance, so a pair must leave next to nothing of the error, and the output must be floats.
func (t *trial) searchPairs(ctx context.Context) *verdict {
	accepts := t.acceptor(ctx)
	if accepts == nil || !t.target.DType.IsFloat() || t.target.Shape.Len() < 2*leastEvidence {
		return nil
	}
	for _, first := range t.leads {
		rest, err := t.after(ctx, first)
		if err != nil {
			continue
		}
		for second := range rest.changesAfter(first) {
			if rest.isSpent(ctx) {
				t.cutShort = true
				return nil
			}
			t.tried++
			output, err := rest.outputWith(ctx, second.sources, second.edits)
			if err != nil || !compare.SameKind(output.Spec(), t.got.Spec()) {
				continue
			}
			if accepts(output, &second.left) && second.left <= 10*nothingLeft*first.left &&
				(second.settle == nil || second.settle(second)) && second.addsTo(first) {
				return t.verdictOfPair(first, second)
			}
		}
		t.spent = rest.spent
	}
	return nil
}

// addsTo reports whether a change keeps an earlier one, and does not take its place.
func (c *change) addsTo(first *change) bool { return c.edits[first.blamed] == nil || c.adds }

// after returns the trial of a stretch that has a change in it.
func (t *trial) after(ctx context.Context, c *change) (*trial, error) {
	own, err := t.runFrom(ctx, t.own, nil, c.edits)
	s, rest := *t.stretch, *t
	s.own, s.assumed, s.kept, rest.stretch = own, nil, c.edits, &s
	if c.neighbour != nil { // Its edit holds the step's input, which a second change may alter.
		s.kept = edits{c.blamed: func(st *step, at state) (ops.AnyTensor, error) {
			if n, has := rest.same(st, at, *c.neighbour); has {
				return rest.runNeighbour(st, n)
			}
			return nil, errors.New("the change does not apply")
		}}
	}
	return &rest, err
}

// changesAfter lists further changes of the step that has one, and then those of the stretch.
func (t *trial) changesAfter(first *change) iter.Seq[*change] {
	return func(yield func(*change) bool) {
		if st := first.blamed; first.neighbour != nil {
			c, whole := first.neighbour.Case()
			for id, rank := range diagnose.Ranks(c) {
				if !whole || id == first.ID || rank > likelyRank {
					continue
				}
				for n := range t.near(c, id, mostRepeated) {
					run := func(*step, state) (ops.AnyTensor, error) { return t.runNeighbour(st, n) }
					if t.isAffordable(st, n) && !yield(&change{Cause: n.Cause, blamed: st, edits: edits{st: run}, adds: true}) {
						return
					}
				}
			}
		}
		count := 0
		for c := range t.changes() {
			count++
			if count > mostSeconds || !yield(c) {
				return
			}
		}
	}
}

// verdictOfPair blames the earlier of two changes.
func (t *trial) verdictOfPair(a, b *change) *verdict {
	if slices.Index(t.steps, b.blamed) < slices.Index(t.steps, a.blamed) {
		a, b = b, a
	}
	v := explained(a.blamed, a.Cause, b.Cause)
	if b.blamed != a.blamed {
		v.Causes[1].Text = "in " + b.blamed.Layer.String() + ", " + b.Text
	}
	return v
}
