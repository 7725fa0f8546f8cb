package verify

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/judge/diagnose"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// For each property: the failures reported, the failures shrunk to find
	// them, and the cases remembered as evidence for their conditions.
	mostDistinct = 4
	mostStudied  = 12
	mostEvidence = 1000
	// mostTaken is the cases remembered as examples of what a Kernel takes.
	mostTaken = 3
	// hangAllowance bounds the time spent on shrinking a hang, and again on its condition.
	hangAllowance = 15 * time.Second
	// studyCost bounds the cost of the cases that shrink a failure, and again of
	// those that find its condition. It is a few seconds' worth, and unlike a
	// time it leaves the outcome to the seed. Twice as much ends a property's studies.
	studyCost = 3e8
	// mostDiagnosed is the cost of the largest case that is diagnosed.
	mostDiagnosed = 2e7
	// mostRediagnosed is how many later cases of a property, each a twentieth as costly, may supply a missing cause.
	mostRediagnosed = 3
)

// findings is what one property's cases have shown. Cases are entered in the
// order of their numbers, so it depends only on the seed.
type findings struct {
	mu       sync.Mutex
	distinct []*Failure
	studied  []*Failure // the distinct ones, and those that turned out to repeat them
	// rediagnosed counts the later cases that were tried for a missing cause.
	rediagnosed int
	failing     []record
	sample      []record   // the first cases, without their facts
	cost        float64    // of the studies so far
	taken       []ops.Case // the first small cases that a Kernel did not decline
}

// record is a case that has run. Its kind is empty if it passed.
type record struct {
	number int
	kind   Kind
	facts  facts
}

// accountsFor reports whether a failing case looks like a repeat of f. Wrong
// values under no known condition could be anything.
func (f *Failure) accountsFor(s record) bool {
	return f.Kind == s.kind && f.condition.holds(s.facts) && (len(f.condition) > 0 || f.Kind != WrongValues)
}

// enter records a case that has run after the previous one, and returns its
// failure if that is a new one.
func (v *Verifier) enter(ctx context.Context, o outcome, previous int) *Failure {
	p := v.properties[o.property]
	p.mu.Lock()
	defer p.mu.Unlock()
	s := record{number: o.number}
	if o.violation != nil {
		s.kind = o.violation.kind
	}
	if len(p.sample) < mostEvidence {
		p.sample = append(p.sample, s)
	}
	if o.drawn.Op != nil && len(p.taken) < mostTaken {
		p.taken = append(p.taken, o.drawn)
	}
	if o.violation == nil {
		return nil
	}
	s.facts = factsOf(o.drawn)
	if len(p.failing) < mostEvidence {
		p.failing = append(p.failing, s)
	}
	newKind := !slices.ContainsFunc(p.distinct, func(f *Failure) bool { return f.Kind == s.kind })
	if !newKind && (len(p.distinct) >= mostDistinct || len(p.studied) >= mostStudied || p.cost >= 2*studyCost ||
		slices.ContainsFunc(p.studied, func(f *Failure) bool { return f.accountsFor(s) })) {
		v.rediagnose(ctx, p, o, s)
		return nil
	}
	failure := v.study(context.WithValue(ctx, shrinkingKey{}, true), p, o, previous)
	p.studied = append(p.studied, failure)
	// A study that was cut short cannot tell a new failure from a repeat.
	if !newKind && ctx.Err() != nil {
		return nil
	}
	if i := slices.IndexFunc(p.distinct, failure.repeats); i >= 0 {
		p.adopt(i, failure.Diagnosis, o.number)
		return nil
	}
	p.distinct = append(p.distinct, failure)
	return failure
}

// study shrinks a failing case, and finds when and why it fails.
func (v *Verifier) study(ctx context.Context, p *property, o outcome, previous int) *Failure {
	// step gives each part of the study a trial, and reports whether it finished in time.
	step := func(work func(*trial)) bool {
		t := v.trial(ctx)
		t.sampling = v.slot(o.number).size == generate.Layer
		if o.violation.kind == Hang {
			var cancel context.CancelFunc
			t.ctx, cancel = context.WithTimeout(ctx, hangAllowance)
			defer cancel()
		}
		work(t)
		p.cost += t.cost
		return t.ctx.Err() == nil
	}
	var f *Failure
	minimal := step(func(t *trial) { f = v.shrinkWithHistory(t, p, o, previous) })
	f.Number, f.Case.Name = o.number, fmt.Sprintf("%s, seed %d, case %d", p.name, v.options.Seed, o.number)
	if f.history != noHistory {
		return f
	}
	if minimal {
		random := rand.New(newStream(v.options.Seed, -o.number))
		step(func(t *trial) { f.condition = probe{property: p, trial: t, shrunk: f.Case, random: random}.condition() })
	}
	original := factsOf(o.drawn)
	f.condition = slices.DeleteFunc(f.condition, func(c clause) bool { return !c.holds(original) })
	if generate.Cost(o.drawn) <= mostDiagnosed {
		f.Diagnosis = v.diagnose(ctx, o.drawn, o.violation)
	}
	return f
}

// rediagnose looks for the cause of a known failure that has none, in a later case which fails likewise.
// The first case's output may have been too small or too even to tell.
func (v *Verifier) rediagnose(ctx context.Context, p *property, o outcome, s record) {
	i := slices.IndexFunc(p.distinct, func(f *Failure) bool { return f.accountsFor(s) })
	if i >= 0 && p.distinct[i].lacksCause() && p.rediagnosed < mostRediagnosed &&
		generate.Cost(o.drawn) <= mostDiagnosed/20 {
		p.rediagnosed++
		p.adopt(i, v.diagnose(ctx, o.drawn, o.violation), o.number)
	}
}

func (f *Failure) lacksCause() bool { return f.history == noHistory && f.causeIDs() == nil }

// adopt gives a distinct failure that lacks a cause the diagnosis of a later case, if that has one.
func (p *property) adopt(i int, later *diagnose.Result, number int) {
	if !p.distinct[i].lacksCause() || later == nil || later.Verdict != diagnose.Explained {
		return
	}
	later.Summary = fmt.Sprintf("in case %d, which fails likewise, %s", number, later.Summary)
	explained := *p.distinct[i] // The failure itself has been handed out.
	explained.Diagnosis = later
	p.distinct[i] = &explained
}

// diagnose returns nil if there is no output, or nothing wrong with it.
func (v *Verifier) diagnose(ctx context.Context, c ops.Case, b *violation) *diagnose.Result {
	c.Got = b.got
	result, err := diagnose.Diagnose(ctx, c, diagnose.Options{Tolerance: v.options.Tolerance, Fast: v.options.Fast})
	if err != nil || result.Verdict == diagnose.Match {
		return nil
	}
	return &result
}

func (f *Failure) causeIDs() (ids []string) {
	if f.Diagnosis != nil {
		for _, cause := range f.Diagnosis.Causes {
			ids = append(ids, cause.ID)
		}
	}
	return ids
}

// repeats compares the causes if both failures have some, and otherwise the conditions.
func (f *Failure) repeats(known *Failure) bool {
	if f.history != noHistory || known.history != noHistory {
		return f.Kind == known.Kind && f.history != noHistory && known.history != noHistory
	}
	if ids, knownIDs := f.causeIDs(), known.causeIDs(); f.Kind == known.Kind && ids != nil && knownIDs != nil {
		return !slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(knownIDs, id) })
	}
	return f.Kind == known.Kind && known.condition.holds(factsOf(f.Case)) && f.condition.holds(factsOf(known.Case))
}

// Failures returns the distinct failures of each property, in the order of their cases.
func (v *Verifier) Failures() []*Failure {
	var all []*Failure
	for _, p := range v.properties {
		p.mu.Lock()
		for _, f := range p.distinct {
			reported := *f
			reported.When = v.when(p, f)
			all = append(all, &reported)
		}
		p.mu.Unlock()
	}
	slices.SortFunc(all, func(a, b *Failure) int { return a.Number - b.Number })
	return all
}

// when states the clauses of f's condition that no failing case contradicts,
// unless another reported failure accounts for that case.
func (v *Verifier) when(p *property, f *Failure) string {
	if f.history != noHistory {
		return string(f.history)
	}
	kept := slices.Clone(f.condition)
	for _, s := range p.failing {
		accountsForIt := func(other *Failure) bool { return other != f && other.accountsFor(s) }
		if s.kind == f.Kind && !slices.ContainsFunc(p.distinct, accountsForIt) {
			kept = slices.DeleteFunc(kept, func(c clause) bool { return !c.holds(s.facts) })
		}
	}
	kept = kept.plainest()
	meet, fail := 0, 0
	for _, s := range p.sample {
		if len(kept) == 0 || v.meets(s.number, kept) {
			meet++
			if s.kind == f.Kind {
				fail++
			}
		}
	}
	if len(kept) == 0 {
		return fmt.Sprintf("in %s of %s; no one setting was found to be needed",
			words.Count(fail), words.Plural(meet, "case"))
	}
	if meet == 0 {
		return "only when " + kept.String()
	}
	return fmt.Sprintf("only when %v (in %s of %s)", kept, words.Count(fail), words.Plural(meet, "such case"))
}

func (v *Verifier) meets(number int, c condition) bool {
	drawn, err := v.redraw(number)
	return err == nil && c.holds(factsOf(drawn))
}

// Replay checks one given case against ref, without shrinking it. The error
// says why there is no verdict.
func (v *Verifier) Replay(ctx context.Context, c ops.Case) (*Failure, error) {
	p, t := propertiesOf(catalog.Of(c), v.options)[0], v.trial(ctx)
	b := p.holds(t, c)
	if b == nil && t.kernel == nil {
		t.earlier = generate.Twin // Each plan is new, so the file's earlier case has not reached it.
		b = p.holds(t, c)
	}
	if b == nil {
		return nil, t.skipReason
	}
	f := p.failure(c, b)
	f.Diagnosis = v.diagnose(ctx, c, b)
	return f, nil
}
