package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// mostRestarts is how many cases may cost a target its process before the run stops.
	mostRestarts = 25
	// mostReasons bounds the different reasons for declining that are counted.
	mostReasons = 1000
)

// Count is how often a property or a kernel has run.
type Count struct {
	Name, Help      string
	Cases, Failures int
}

// Range is the numbers that the checked cases of an operator had on one axis.
type Range struct {
	Op    string `json:"op"`
	Axis  string `json:"axis"` // as --set names it
	Least int    `json:"least"`
	Most  int    `json:"most"`
}

// String spells the axis and its range as --set takes them.
func (r Range) String() string {
	if r.Least == r.Most {
		return fmt.Sprintf("%s=%d", r.Axis, r.Least)
	}
	return fmt.Sprintf("%s=%d..%d", r.Axis, r.Least, r.Most)
}

// Stats is a snapshot of a verifier's counts.
type Stats struct {
	Cases               int
	Sampled             int // of Cases, those checked only on a sample of their cells
	Properties, Kernels []Count
	Ranges              []Range
	Declined            int     // not among Cases
	Reasons             []Count // the commonest for declining
	TooSlow             int     // layers in whose place a small case was sent
	Abandoned           string  // why the run stopped early, if it did
}

// Stats returns the counts so far.
func (v *Verifier) Stats() Stats {
	v.mu.Lock()
	defer v.mu.Unlock()
	stats := v.stats
	stats.Properties, stats.Kernels = slices.Clone(stats.Properties), slices.Clone(stats.Kernels)
	stats.Ranges = slices.Clone(stats.Ranges)
	for reason, cases := range v.reasons {
		stats.Reasons = append(stats.Reasons, Count{Name: reason, Cases: cases})
	}
	slices.SortFunc(stats.Reasons, func(a, b Count) int { return cmp.Or(b.Cases-a.Cases, cmp.Compare(a.Name, b.Name)) })
	stats.Reasons = stats.Reasons[:min(len(stats.Reasons), 5)]
	return stats
}

// rangesOf gives each axis of a case a range. Height and width are apart; the
// lengths of a shape share one, and so do the sides of the padding.
func rangesOf(c ops.Case) (ranges []Range) {
	add := func(axis string, numbers ...int) {
		if len(numbers) > 0 {
			ranges = append(ranges, Range{catalog.Of(c).Name, axis, slices.Min(numbers), slices.Max(numbers)})
		}
	}
	sizes, windowed := catalog.Sizes(catalog.Forward(c))
	for _, p := range catalog.Open(c).Settings() {
		switch {
		case p.Idle || p.Longest == 0:
		case p.Name == "padding" && windowed:
			var sides []int
			for _, a := range sizes.Axes {
				sides = append(sides, a.Before, a.After)
			}
			add(p.Name, sides...)
		case slices.Contains(p.Parts, "width"):
			for i, n := range p.Numbers() {
				add(p.Name+"."+p.Parts[i], n)
			}
		default:
			add(p.Name, p.Numbers()...)
		}
	}
	return ranges
}

// cover widens the ranges, and keeps them in the order of their operators and axes.
func (s *Stats) cover(r Range) {
	i, found := slices.BinarySearchFunc(s.Ranges, r, func(a, b Range) int {
		return cmp.Or(cmp.Compare(a.Op, b.Op), cmp.Compare(a.Axis, b.Axis))
	})
	if !found {
		s.Ranges = slices.Insert(s.Ranges, i, r)
	}
	s.Ranges[i].Least, s.Ranges[i].Most = min(s.Ranges[i].Least, r.Least), max(s.Ranges[i].Most, r.Most)
}

func (v *Verifier) count(o outcome) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if o.tooSlow {
		v.stats.TooSlow++
	}
	if o.skipReason != nil {
		v.countSkipped(o.skipReason)
		return
	}
	v.stats.Cases++
	if o.sampled {
		v.stats.Sampled++
	}
	for _, r := range o.ranges {
		v.stats.cover(r)
	}
	counts := []*Count{&v.stats.Properties[o.property]}
	for _, name := range o.kernels {
		counts = append(counts, &v.stats.Kernels[v.kernels[name]])
	}
	for _, count := range counts {
		count.Cases++
		if o.violation != nil {
			count.Failures++
		}
	}
	if o.violation == nil {
		return
	}
	switch o.violation.kind {
	case Hang:
		v.stats.Abandoned = "the target hung"
		v.Stop()
	case Crash, Rubbish:
		v.restarts++
		if v.restarts == mostRestarts {
			v.stats.Abandoned = fmt.Sprintf("the target had to be restarted after %d cases", mostRestarts)
			v.Stop()
		}
	}
}

func (v *Verifier) countSkipped(why error) {
	switch {
	case errors.Is(why, ErrCannotStart):
		v.fatal = why
		v.Stop()
	case errors.Is(why, ErrUnsupported):
		v.stats.Declined++
		reason := strings.TrimPrefix(why.Error(), ErrUnsupported.Error()+": ")
		if len(v.reasons) < mostReasons || v.reasons[reason] > 0 {
			v.reasons[reason]++
		}
	}
}
