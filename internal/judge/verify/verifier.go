// Package verify checks gopter properties of the fast kernels, or of somebody
// else's, on random cases, and shrinks the cases that fail.
//
// Case number i depends only on the seed and on i, so a run can be split over
// goroutines and machines and still test the same cases.
package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/generate"
	"github.com/opexplorer/opexplorer/internal/judge/compare"
	"github.com/opexplorer/opexplorer/internal/kernel"
	"github.com/opexplorer/opexplorer/ops/fast"
)

// Options says what to verify.
type Options struct {
	Seed int64
	Ops  []string // operator names; empty means all, or for a Kernel, those that it must expect
	Set  []string // constraints such as "stride=1,2" and "channels=1..64"
	// Fast narrows the plans. By default every case runs on every instruction
	// set, and on one, two and three threads.
	Fast fast.Options
	// Kernel, if set, is checked against ref in place of package fast, within
	// Tolerance, and on finite data unless NonFinite is set.
	Kernel    Kernel
	Tolerance compare.Tolerance
	NonFinite bool
	// Restart, if set, makes the Kernel forget every case that it has seen.
	Restart func()
	// Quick leaves out the layers and the very long cases, which an emulator or
	// the race detector would take minutes over.
	Quick bool
}

// Verifier runs numbered cases. Its methods may be called from any goroutine.
type Verifier struct {
	options    Options
	properties []*property
	schedule   schedule

	next                     atomic.Int64
	lastChecked, lastSettled atomic.Int64 // numbers of cases, or −1
	stopped                  atomic.Bool

	mu       sync.Mutex
	stats    Stats
	kernels  map[string]int // index in stats.Kernels
	reasons  map[string]int
	restarts int
	fatal    error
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
	v := &Verifier{options: options, kernels: map[string]int{}, reasons: map[string]int{}}
	v.lastChecked.Store(-1)
	v.lastSettled.Store(-1)
	var refusal error
	for _, o := range operators {
		for _, p := range propertiesOf(o, options) {
			if err := v.prepare(&p, len(v.properties), o, slices.Concat(options.Set, p.set)); err != nil {
				refusal = cmp.Or(refusal, err)
				continue
			}
			v.properties = append(v.properties, &p)
			v.stats.Properties = append(v.stats.Properties, Count{Name: p.name, Help: p.help})
		}
	}
	if len(v.properties) == 0 {
		return nil, refusal
	}
	if options.Kernel != nil {
		return v, nil
	}
	for i, name := range kernel.Declared() {
		v.kernels[name.String()] = i
		v.stats.Kernels = append(v.stats.Kernels, Count{Name: name.String()})
	}
	return v, nil
}

// prepare gives a property a generator, no findings yet, and its places in the schedule.
func (v *Verifier) prepare(p *property, index int, o *catalog.Operator, set []string) error {
	newGenerator := generate.New
	if v.options.Kernel != nil {
		newGenerator = generate.NewReleased
	}
	g, err := newGenerator(o, set...)
	if err != nil {
		return err
	}
	g.Styles, g.First = p.styles, int(uint16(v.options.Seed))
	p.generator, p.findings = g, &findings{}
	v.schedule = append(v.schedule, slices.Repeat([]int{index}, p.weight)...)
	return nil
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
		operators = slices.DeleteFunc(catalog.All(), func(o *catalog.Operator) bool {
			return options.Kernel != nil && !o.Is(catalog.Expected)
		})
	}
	operators, err := withGradients(operators, options)
	if err != nil {
		return nil, err
	}
	for _, text := range options.Set {
		if err := generate.CheckSet(operators, text); err != nil {
			return nil, err
		}
	}
	return operators, nil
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
