package generate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// The largest numbers that are tried for a length and for another axis. Few
	// small cases go beyond them, so a limit further out needs no constraint.
	mostFitLength, mostFitAxis = 72, 8
	// mostReasons bounds the reasons for declining that the search for a first case follows.
	mostReasons = 12
	// fitDraws is how many random values of a setting are tried, if it has no list of them.
	fitDraws = 6
	// fitSample is how many random cases show that some constraints fit.
	fitSample = 40
)

var fitLimits = limit.Limits{Elements: 1 << 16, Work: 1 << 22}

// Ask offers a kernel a case, and returns its reason if it declines.
type Ask func(ops.Case) (reason string, taken bool)

// fitter finds out by experiment which cases a kernel takes.
type fitter struct {
	*Generator
	ask    Ask
	random *rand.Rand
}

// Fit returns settings for New, which hold g's own, under which a kernel takes
// most cases. It asks only about cases that g allows. known are cases that the
// kernel has taken, in case it declines all the plain ones.
func (g *Generator) Fit(ask Ask, known ...ops.Case) (set []string, ok bool) {
	f := fitter{g, ask, rand.New(rand.NewPCG(0, 0))}
	starts := known
	if plain, found := f.search(); found {
		starts = append([]ops.Case{plain}, known...)
	}
	for _, start := range starts {
		set = nil
		constraints := f.constraintsAround(start)
		for _, c := range constraints {
			set = append(set, c.String())
		}
		for _, name := range g.named {
			if !slices.ContainsFunc(constraints, func(c *constraint) bool { return c.name == name }) {
				set = append(set, name+"=any")
			}
		}
		if f.mostlyTaken(set) {
			return set, true
		}
	}
	return nil, false
}

// search starts from the default settings and changes one at a time. A kernel
// names the first thing that it lacks, so a new reason is a step forward.
func (f fitter) search() (ops.Case, bool) {
	seen := map[string]bool{}
	candidates := f.plain()
	for len(candidates) > 0 {
		c := candidates[0]
		candidates = candidates[1:]
		reason, taken := f.ask(c)
		if taken {
			return c, true
		}
		if !seen[reason] && len(seen) < mostReasons {
			seen[reason] = true
			candidates = append(f.neighbours(c), candidates...)
		}
	}
	return ops.Case{}, false
}

// plain returns the case nearest to the defaults that the constraints allow, if there is one.
func (f fitter) plain() []ops.Case {
	var defaults []*constraint
	for _, p := range f.Operator.Draft().Settings() {
		if !p.Idle && !p.Follows {
			defaults = append(defaults, &constraint{name: p.Name, values: []string{p.Get()}})
		}
	}
	if c, err := f.small(f.random, func(*rand.Rand) []*constraint { return defaults }); err == nil {
		return []ops.Case{c}
	}
	return nil
}

// neighbours returns the cases that differ from c in one choice or one small number.
func (f fitter) neighbours(c ops.Case) (cases []ops.Case) {
	for _, p := range catalog.Open(c).Settings() {
		for _, value := range f.valuesOf(p) {
			variant, valid := f.variant(c, p.Name, value)
			if n, _ := strconv.Atoi(value); valid && (n <= mostFitAxis || n&(n-1) == 0) {
				cases = append(cases, variant)
			}
		}
	}
	return cases
}

func (f fitter) valuesOf(p param.Param) []string {
	if p.Idle || p.Follows {
		return nil
	}
	values := slices.Clone(p.Choices)
	switch {
	case p.Longest > 0:
		most := mostFitAxis
		if p.Length {
			most = mostFitLength
		}
		for n := range most + 1 {
			values = append(values, strconv.Itoa(n))
		}
	case values == nil:
		simpler := p.Simpler()
		values = append(simpler[:min(len(simpler), 1)], p.Get())
		for range fitDraws {
			values = append(values, p.Draw(f.random))
		}
	}
	return values
}

// variant is With, but it repairs the other settings, and one number stands for all of a setting's.
func (f fitter) variant(c ops.Case, name, value string) (ops.Case, bool) {
	d := catalog.Open(c)
	p, _ := param.Find(d.Settings(), name)
	if n, err := strconv.Atoi(value); err == nil && p.Longest > 0 {
		value = p.Spell(slices.Repeat([]int{n}, len(p.Numbers())))
	}
	if p.Set(value) != nil {
		return ops.Case{}, false
	}
	wanted := p.Get()
	d.Repair()
	if p, _ = param.Find(d.Settings(), name); p.Get() != wanted {
		return ops.Case{}, false
	}
	variant, err := f.fill(f.random, d, fitLimits)
	return variant, err == nil
}

// constraintsAround tries every setting of a case that is taken, and those that
// other values wake, as an 8-bit type wakes the rounding rule.
func (f fitter) constraintsAround(start ops.Case) []*constraint {
	constraints := slices.Clone(f.constraints)
	tried := map[string]bool{}
	for cases := []ops.Case{start}; len(cases) > 0; cases = cases[1:] {
		for _, p := range catalog.Open(cases[0]).Settings() {
			if p.Idle || tried[p.Name] {
				continue
			}
			tried[p.Name] = true
			found, taken := f.try(cases[0], p)
			cases = append(cases, taken...)
			if found != nil {
				constraints = slices.DeleteFunc(constraints, func(c *constraint) bool { return c.name == p.Name })
				constraints = append(constraints, found)
			}
		}
	}
	return constraints
}

// try returns the variants that are taken, and their values as a constraint
// unless all are.
func (f fitter) try(c ops.Case, p param.Param) (found *constraint, taken []ops.Case) {
	var names []string
	var numbers []int
	declined := false
	for _, value := range f.valuesOf(p) {
		variant, valid := f.variant(c, p.Name, value)
		if !valid {
			continue
		}
		if _, ok := f.ask(variant); !ok {
			declined = true
			continue
		}
		taken = append(taken, variant)
		if n, err := strconv.Atoi(value); err == nil && p.Longest > 0 {
			numbers = append(numbers, n)
		} else {
			names = append(names, value)
		}
	}
	found = &constraint{name: p.Name, values: names}
	switch {
	case f.needsEqualParts(c, p, numbers):
		for _, n := range numbers {
			found.values = append(found.values, fmt.Sprintf("%dx%d", n, n))
		}
	case !declined:
		return nil, taken
	case taken == nil:
		found.values = []string{p.Get()}
	case p.Longest == 0 && p.Choices == nil:
		found.values = names[:1] // The others were drawn by chance.
	default:
		found.spans = spansOf(numbers)
	}
	return found, taken
}

// needsEqualParts reports whether a kernel that takes two numbers for a window,
// a step or the padding declines one for the height with the other for the width.
func (f fitter) needsEqualParts(c ops.Case, p param.Param, numbers []int) bool {
	if len(numbers) < 2 || p.Length {
		return false
	}
	mixed, ok := f.variant(c, p.Name, fmt.Sprintf("%dx%d", numbers[0], numbers[1]))
	if !ok {
		return false
	}
	_, taken := f.ask(mixed)
	return !taken
}

// spansOf joins ascending numbers that follow each other.
func spansOf(numbers []int) (spans []span) {
	for _, n := range numbers {
		if last := len(spans) - 1; last >= 0 && spans[last].hi == n-1 {
			spans[last].hi = n
		} else {
			spans = append(spans, span{n, n})
		}
	}
	return spans
}

// mostlyTaken reports whether the kernel takes a third of some random cases. It
// may still decline values that it takes only apart from each other.
func (f fitter) mostlyTaken(set []string) bool {
	narrowed, err := newGenerator(f.Operator, f.released, set)
	if err != nil {
		return false
	}
	narrowed.Styles = f.Styles
	taken := 0
	for range fitSample {
		c, err := narrowed.Case(f.random)
		if err != nil || !f.allows(c) {
			continue
		}
		if _, ok := f.ask(c); ok {
			taken++
		}
	}
	return 3*taken >= fitSample
}
