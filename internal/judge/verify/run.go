package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"github.com/leanovate/gopter"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// outcome is a case that has been checked, but not yet counted or shrunk.
type outcome struct {
	number, property int
	drawn            ops.Case // only if it failed, or shows what a Kernel takes
	violation        *violation
	skipReason       error // why there is no verdict
	kernels          []string
	ranges           []Range
	sampled, tooSlow bool
}

func (v *Verifier) trial(ctx context.Context) *trial {
	return &trial{ctx: ctx, options: v.options.Fast, kernel: v.options.Kernel, tolerance: v.options.Tolerance}
}

// slot keeps the costly sizes to the main properties.
func (v *Verifier) slot(number int) slot {
	s := v.schedule.slot(v.options.Seed, number)
	if s.size > generate.Long && (!v.properties[s.property].main || v.options.Quick) {
		s.size = generate.Small
	}
	return s
}

// draw draws the case of a number from the stream of its slot's origin.
func (v *Verifier) draw(r *rand.Rand, number int, s slot) (*argument, error) {
	g := v.properties[s.property].generator
	c, err := v.answerable(func() (ops.Case, error) { return g.Draw(r, s.size, s.turn) })
	if err != nil || s.origin == number {
		return &argument{Case: c}, err
	}
	fresh, err := v.answerable(func() (ops.Case, error) { return g.Refill(c, r) })
	return &argument{Case: fresh, repeated: &c}, err
}

// answerable draws again if a case has no right answer to ask a Kernel for.
func (v *Verifier) answerable(draw func() (ops.Case, error)) (c ops.Case, err error) {
	const attempts = 20
	for range attempts {
		c, err = draw()
		if err != nil || v.options.Kernel == nil {
			break
		}
		if _, _, refusal := RunFast(c, fast.Options{Threads: 1}); refusal == nil {
			break
		}
	}
	return c, err
}

// redraw returns the case of a number, without running it.
func (v *Verifier) redraw(number int) (ops.Case, error) {
	s := v.slot(number)
	a, err := v.draw(rand.New(newStream(v.options.Seed, s.origin)), number, s)
	return a.Case, err
}

// check runs a property on the case of a number. A small case takes the place of
// a layer that a Kernel is too slow for.
func (v *Verifier) check(ctx context.Context, number int) outcome {
	s := v.slot(number)
	// A Kernel has just had the case that this one repeats, unless that fell to another shard.
	inOrder := v.options.Kernel != nil && v.lastChecked.Swap(int64(number)) == int64(s.origin)
	o := v.checkSlot(ctx, number, s, inOrder)
	if errors.Is(o.skipReason, ErrTooSlow) {
		s.size = generate.Small
		o = v.checkSlot(ctx, number, s, inOrder)
		o.tooSlow = true
	}
	return o
}

// checkSlot does not shrink a failure. That waits until it is settled, since most
// repeat an earlier one.
func (v *Verifier) checkSlot(ctx context.Context, number int, s slot, inOrder bool) outcome {
	p, t := v.properties[s.property], v.trial(ctx)
	if s.size == generate.Layer {
		t.sampling, t.ctx = true, context.WithValue(ctx, layerKey{}, true)
	}
	o := outcome{number: number, property: s.property}
	holds := func(a *argument) bool {
		if a.repeated != nil && !inOrder {
			t.earlier = func(ops.Case) ops.Case { return *a.repeated }
		}
		o.violation = p.check(t, a.Case)
		if o.violation.is(WrongValues) && t.sampled && t.kernel == nil {
			// Winograd's bound, and whether ref refuses, depend on all the cells.
			t.sampling = false
			o.violation = p.check(t, a.Case)
		}
		if o.violation != nil || t.kernel != nil && s.size == generate.Small {
			o.drawn = a.Case
		}
		if p.main {
			o.ranges = rangesOf(a.Case)
		}
		return o.violation == nil
	}
	draw := func(r *rand.Rand) (*argument, error) { return v.draw(r, number, s) }
	_, _, err := forAll(newStream(v.options.Seed, s.origin), draw, holds, gopter.NoShrinker)
	if o.violation == nil {
		o.skipReason = cmp.Or(err, t.skipReason, ctx.Err())
	}
	slices.Sort(t.kernels)
	o.kernels, o.sampled = slices.Compact(t.kernels), t.sampled
	return o
}

func (v *Verifier) settle(ctx context.Context, o outcome) *Failure {
	v.count(o)
	previous := v.lastSettled.Swap(int64(o.number))
	if o.skipReason != nil {
		return nil
	}
	return v.enter(ctx, o, int(previous))
}

// Next runs the case after the last one that Next ran.
func (v *Verifier) Next(ctx context.Context) *Failure {
	return v.Run(ctx, int(v.next.Add(1)-1))
}

// Run runs one case. It returns a failure only if it differs from the
// property's earlier ones; repeats are counted, but not shrunk.
func (v *Verifier) Run(ctx context.Context, number int) *Failure {
	return v.settle(ctx, v.check(ctx, number))
}

// Stop makes RunAll begin no more cases. Unlike the end of its context, it lets
// a failure finish shrinking.
func (v *Verifier) Stop() { v.stopped.Store(true) }

// RunAll runs the shard's part of the cases below a number, until they are done or
// ctx ends. Zero goroutines mean one for each processor, or for a Kernel just one,
// on which it gets one call at a time.
func (v *Verifier) RunAll(ctx context.Context, cases int, shard Shard, goroutines int) {
	if goroutines == 0 && v.options.Kernel == nil {
		goroutines = runtime.GOMAXPROCS(0)
	}
	step := max(shard.Count, 1)
	numbers := func(yield func(int) bool) {
		for number := shard.Index % step; number < cases && ctx.Err() == nil && !v.stopped.Load(); number += step {
			if !yield(number) {
				return
			}
		}
	}
	if goroutines <= 1 {
		for number := range numbers {
			v.Run(ctx, number)
		}
		return
	}
	// Cases are checked in any order and settled in the order of their numbers.
	jobs, pending := make(chan func(), 64), make(chan chan outcome, 256*goroutines)
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			for job := range jobs {
				job()
			}
		})
	}
	wg.Go(func() {
		for result := range pending {
			v.settle(ctx, <-result)
		}
	})
	for number := range numbers {
		result := make(chan outcome, 1)
		pending <- result
		jobs <- func() { result <- v.check(ctx, number) }
	}
	close(jobs)
	close(pending)
	wg.Wait()
}

// Err says why the run so far is no verdict on a Kernel: it could not start, or
// it has checked no case.
func (v *Verifier) Err() error {
	stats := v.Stats()
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case v.fatal != nil || v.options.Kernel == nil || stats.Cases > 0:
		return v.fatal
	case stats.Declined == 0:
		return errors.New("nothing was verified: no case was answered")
	}
	return fmt.Errorf("nothing was verified: every case was declined (%s), most often with %s",
		words.Count(stats.Declined), words.Quote(stats.Reasons[0].Name))
}
