// Package verify checks gopter properties of the fast kernels on random cases,
// and shrinks the cases that fail.
//
// Case number i depends only on the seed and on i, so a run can be split over
// goroutines and machines and still test the same cases.
package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/generate"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Options says what to verify.
type Options struct {
	Seed int64
	Ops  []string // operator names; empty means all
	Set  []string // constraints such as "stride=1,2" and "channels=1..64"
	// Fast narrows the plans. By default every case runs on every instruction
	// set, and on one, two and three threads.
	Fast fast.Options
}

// Count is how often a property or a kernel has run.
type Count struct {
	Name, Help      string
	Cases, Failures int
}

// Stats is a snapshot of a verifier's counts.
type Stats struct {
	Cases               int
	Properties, Kernels []Count
}

// Verifier runs numbered cases. Its methods may be called from any goroutine.
type Verifier struct {
	options    Options
	properties []*property
	schedule   []int // indexes of properties, each as often as its weight

	mu       sync.Mutex
	next     int
	stats    Stats
	kernels  map[string]int // index in stats.Kernels
	failures map[string]*Failure
}

// New checks the options and prepares a generator for each property.
func New(options Options) (*Verifier, error) {
	if err := options.Fast.Check(); err != nil {
		return nil, err
	}
	operators, err := selectOperators(options)
	if err != nil {
		return nil, err
	}
	v := &Verifier{options: options, kernels: map[string]int{}, failures: map[string]*Failure{}}
	var refusal error
	for _, o := range operators {
		for _, p := range propertiesOf(o) {
			if p.generator, err = generate.New(o, slices.Concat(options.Set, p.set)...); err != nil {
				if refusal == nil {
					refusal = err
				}
				continue
			}
			p.generator.Styles = p.styles
			v.schedule = append(v.schedule, slices.Repeat([]int{len(v.properties)}, p.weight)...)
			v.properties = append(v.properties, &p)
			v.stats.Properties = append(v.stats.Properties, Count{Name: p.name, Help: p.help})
		}
	}
	if len(v.properties) == 0 {
		return nil, refusal
	}
	for i, name := range kernel.Declared() {
		v.kernels[string(name)] = i
		v.stats.Kernels = append(v.stats.Kernels, Count{Name: string(name)})
	}
	return v, nil
}

func selectOperators(options Options) ([]*catalog.Operator, error) {
	var operators []*catalog.Operator
	for _, name := range options.Ops {
		o, err := catalog.Lookup(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(operators, o) {
			operators = append(operators, o)
		}
	}
	if len(operators) == 0 {
		operators = catalog.All()
	}
	for _, text := range options.Set {
		if err := generate.CheckSet(operators, text); err != nil {
			return nil, err
		}
	}
	return operators, nil
}

// Next runs the case after the last one that Next ran.
func (v *Verifier) Next(ctx context.Context) *Failure {
	v.mu.Lock()
	number := v.next
	v.next++
	v.mu.Unlock()
	return v.Run(ctx, number)
}

// Run runs one case. It returns a failure only for the earliest case that
// fails each property; later ones are counted, but not shrunk.
func (v *Verifier) Run(ctx context.Context, number int) *Failure {
	r := caseRandom(v.options.Seed, number)
	index := v.schedule[r.IntN(len(v.schedule))]
	p := v.properties[index]
	t := &trial{ctx: ctx, options: v.options.Fast}
	failure, err := p.try(t, r, v.earliest(p.name, number))
	if err != nil || ctx.Err() != nil && failure == nil {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.stats.Cases++
	counts := []*Count{&v.stats.Properties[index]}
	slices.Sort(t.kernels)
	for _, name := range slices.Compact(t.kernels) {
		counts = append(counts, &v.stats.Kernels[v.kernels[name]])
	}
	for _, count := range counts {
		if count.Cases++; failure != nil {
			count.Failures++
		}
	}
	if known := v.failures[p.name]; failure == nil || known != nil && known.Number < number {
		return nil
	}
	failure.Number = number
	failure.Case.Name = fmt.Sprintf("%s, seed %d, case %d", p.name, v.options.Seed, number)
	v.failures[p.name] = failure
	return failure
}

func (v *Verifier) earliest(property string, number int) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	known := v.failures[property]
	return known == nil || known.Number > number
}

// Stats returns the counts so far.
func (v *Verifier) Stats() Stats {
	v.mu.Lock()
	defer v.mu.Unlock()
	return Stats{v.stats.Cases, slices.Clone(v.stats.Properties), slices.Clone(v.stats.Kernels)}
}

// Failures returns the earliest failure of each property, in the order of their cases.
func (v *Verifier) Failures() []*Failure {
	v.mu.Lock()
	defer v.mu.Unlock()
	var all []*Failure
	for _, failure := range v.failures {
		all = append(all, failure)
	}
	slices.SortFunc(all, func(a, b *Failure) int { return a.Number - b.Number })
	return all
}

// Shard is one of Count parts of a run. Parts may be numbered from 0 or from 1:
// part Count is part 0. The zero value is the whole run.
type Shard struct{ Index, Count int }

// ParseShard reads "I/N".
func ParseShard(text string) (s Shard, err error) {
	_, err = fmt.Sscanf(text+"\n", "%d/%d\n", &s.Index, &s.Count)
	if err != nil || s.Count < 1 || s.Index < 0 || s.Index > s.Count {
		return Shard{}, errors.New("must be I/N with I from 1 to N, as in 2/4")
	}
	return s, nil
}

// RunAll runs the shard's part of the cases below a number on some goroutines,
// until they are done or ctx ends.
func (v *Verifier) RunAll(ctx context.Context, cases int, shard Shard, goroutines int) {
	numbers, step := make(chan int, 64), max(shard.Count, 1)
	var wg sync.WaitGroup
	for range goroutines {
		wg.Go(func() {
			for number := range numbers {
				if ctx.Err() == nil {
					v.Run(ctx, number)
				}
			}
		})
	}
	for number := shard.Index % step; number < cases && ctx.Err() == nil; number += step {
		numbers <- number
	}
	close(numbers)
	wg.Wait()
}
