package layerwise

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

// queue is the changes of one cause in one place, the likeliest first.
type queue struct {
	changes iter.Seq[*change]
	id      string
	// from is the first step that they change.
	from *step
	// rank is the cause's, and places counts the queues that have that cause in other steps of the kind.
	rank, places int

	taken int
	next  func() (*change, bool)
}

// rankIn is a cause's rank in a step. Frameworks disagree on the padding of a strided window above all.
// An activation is seldom added where the model has none.
func rankIn(st *step, id string, rank int) int {
	if id == "padding_split" && isStrided(st) {
		return -1
	}
	op, elementwise := st.Op.(*ops.Elemwise)
	fused := activationOf(st.Op) != ops.ActivationNone
	activates := elementwise && op.Mode != ops.Add && op.Mode != ops.Mul || fused
	if id == "activation" && !activates {
		return rank + 2
	}
	return rank
}

// schedule merges queues so that a search that is cut short has tried what is likely and cheap. A step
// comes sooner once a change of it has moved the output the way that the port's is moved. A cause
// comes later while all its changes have moved the output much further.
func (t *trial) schedule(queues []*queue) iter.Seq[*change] {
	rest, total := map[*step]float64{}, 0.0 // the work from each step on
	unlike := map[*step]float64{}
	for _, st := range slices.Backward(t.steps) {
		total += st.work
		rest[st], unlike[st] = total, 1
	}
	excess := map[string]float64{}
	delay := func(q *queue) float64 {
		turn := float64(q.taken + 1)
		prior := turn * turn * math.Pow(3, float64(q.rank)) * math.Sqrt(float64(q.places)*rest[q.from])
		return prior * unlike[q.from] * max(excess[q.id], 1)
	}
	return func(yield func(*change) bool) {
		for len(queues) > 0 {
			q := slices.MinFunc(queues, func(a, b *queue) int { return cmp.Compare(delay(a), delay(b)) })
			if q.next == nil {
				next, stop := iter.Pull(q.changes)
				defer stop()
				q.next = next
			}
			c, more := q.next()
			if !more {
				queues = slices.DeleteFunc(queues, func(other *queue) bool { return other == q })
				continue
			}
			if !yield(c) {
				return
			}
			q.taken++
			unlike[q.from] = min(unlike[q.from], max(1-c.likeness, 0.01))
			if least, known := excess[q.id]; c.effect > 0 && (!known || c.effect < least) {
				excess[q.id] = c.effect
			}
		}
	}
}

// compareEffect holds a change's effect on the output to the port's error, unless either is 0 or not finite.
func (c *change) compareEffect(effect, port float64) {
	if cos := cosine(effect, port, c.left); effect*port > 0 && compare.IsFinite(cos) {
		c.effect, c.likeness = effect/port, cos*cos
	}
}

// singleChanges has a queue for each cause of each step.
func (t *trial) singleChanges() (queues []*queue) {
	alike := map[string]int{}
	kindOf := func(st *step) string { return st.Op.Name() + st.Layer.Op + ifStrided(st, "strided") }
	for _, st := range t.steps {
		alike[kindOf(st)]++
	}
	for _, st := range t.steps {
		for id, rank := range diagnose.Ranks(st.asCase(t.own)) {
			changes := func(yield func(*change) bool) {
				for n := range t.near(st.asCase(t.own), id, math.MaxInt) {
					run := func(*step, state) (ops.AnyTensor, error) { return t.runNeighbour(st, n) }
					c := &change{Cause: n.Cause, rank: n.Rank, blamed: st, edits: edits{st: run}, neighbour: &n}
					if t.isAffordable(st, n) && t.leadsToGot(st, n.Output()) && !yield(c) {
						return
					}
				}
			}
			queues = append(queues, &queue{
				changes: changes, id: id, from: st, rank: rankIn(st, id, rank), places: alike[kindOf(st)],
			})
		}
	}
	return queues
}

// near lists at most so many of a case's neighbours of one cause. Listing one is work too.
func (t *trial) near(c ops.Case, id string, most int) iter.Seq[diagnose.Neighbour] {
	return func(yield func(diagnose.Neighbour) bool) {
		count := 0
		for n := range t.Near(c, id) {
			count++
			t.spent += listingWork
			if count > most || !yield(n) {
				return
			}
		}
	}
}

func (t *trial) isAffordable(st *step, n diagnose.Neighbour) bool {
	return neighbourWork(st, n) <= t.budget/20 && t.Limits.CheckShape(n.Output().Shape) == nil
}

func (t *trial) runNeighbour(st *step, n diagnose.Neighbour) (ops.AnyTensor, error) {
	t.spent += neighbourWork(st, n)
	return n.Run(t.Fast)
}

// neighbourWork is what a neighbour costs beyond its step: its weights are copied and packed anew.
func neighbourWork(st *step, n diagnose.Neighbour) (work float64) {
	for _, v := range st.Operands() {
		work += cellWork * float64(v.Shape.Len())
	}
	if n.Slow() {
		work += referenceWork * st.work
	}
	return work
}
