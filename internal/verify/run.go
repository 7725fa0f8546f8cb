package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/opexplorer/opexplorer/internal/words"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/fast"
)

const (
	// mostRestarts is how many cases may cost a target its process before the run stops.
	mostRestarts = 25
	// mostReasons bounds the different reasons for declining that are counted.
	mostReasons = 1000
)

// outcome is a case that has been checked, but not yet counted or shrunk.
type outcome struct {
	number, property int
	drawn            ops.Case // only if it failed
	breach           *breach
	excuse           error // why there is no verdict
	kernels          []string
}

func (v *Verifier) trial(ctx context.Context) *trial {
	return &trial{ctx: ctx, options: v.options.Fast, kernel: v.options.Kernel, tolerance: v.options.Tolerance}
}

func (v *Verifier) draw(number int) (property int, c ops.Case, err error) {
	r := caseRandom(v.options.Seed, number)
	property = v.schedule[r.IntN(len(v.schedule))]
	// A foreign kernel is asked only what has an answer, so a case without one is drawn again.
	const attempts = 20
	for range attempts {
		if c, err = v.properties[property].generator.Case(r); err != nil || v.options.Kernel == nil {
			break
		}
		if _, _, refusal := RunFast(c, fast.Options{Threads: 1}); refusal == nil {
			break
		}
	}
	return property, c, err
}

func (v *Verifier) check(ctx context.Context, number int) outcome {
	index, c, err := v.draw(number)
	o := outcome{number: number, property: index, excuse: err}
	if err != nil {
		return o
	}
	t := v.trial(ctx)
	if o.breach = v.properties[index].check(t, c); o.breach != nil {
		o.drawn = c
	} else if o.excuse = t.excuse; o.excuse == nil {
		o.excuse = ctx.Err()
	}
	slices.Sort(t.kernels)
	o.kernels = slices.Compact(t.kernels)
	return o
}

func (v *Verifier) settle(ctx context.Context, o outcome) *Failure {
	if v.count(o); o.excuse != nil {
		return nil
	}
	return v.enter(ctx, o)
}

func (v *Verifier) count(o outcome) {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case errors.Is(o.excuse, ErrCannotStart):
		v.fatal = o.excuse
		v.Stop()
	case errors.Is(o.excuse, ErrUnsupported):
		v.stats.Declined++
		reason := strings.TrimPrefix(o.excuse.Error(), ErrUnsupported.Error()+": ")
		if len(v.reasons) < mostReasons || v.reasons[reason] > 0 {
			v.reasons[reason]++
		}
	}
	if o.excuse != nil {
		return
	}
	v.stats.Cases++
	counts := []*Count{&v.stats.Properties[o.property]}
	for _, name := range o.kernels {
		counts = append(counts, &v.stats.Kernels[v.kernels[name]])
	}
	for _, count := range counts {
		if count.Cases++; o.breach != nil {
			count.Failures++
		}
	}
	if o.breach == nil {
		return
	}
	switch o.breach.kind {
	case Hang:
		v.stats.Abandoned = "the target hung"
		v.Stop()
	case Crash, Rubbish:
		if v.restarts++; v.restarts == mostRestarts {
			v.stats.Abandoned = fmt.Sprintf("the target had to be restarted after %d cases", mostRestarts)
			v.Stop()
		}
	}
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

// RunAll runs the shard's part of the cases below a number, until they are done
// or ctx ends. On one goroutine, a Kernel gets one call at a time.
func (v *Verifier) RunAll(ctx context.Context, cases int, shard Shard, goroutines int) {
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
