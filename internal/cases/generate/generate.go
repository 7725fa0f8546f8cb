// Package generate draws random cases from the catalog's descriptions, and
// shrinks them. Every case that it gives is valid and within its constraints.
package generate

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/opexplorer/opexplorer/internal/base/limit"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// workBudget is the work up to which every case is kept. A larger one is
	// kept with probability budget/work, so all sizes get the same share of time.
	workBudget = 100_000
	// elementCost is how many multiply-adds take as long as handling one element.
	elementCost = 16
	attempts    = 300
	redraws     = 16
)

// Generator draws cases of one operator.
type Generator struct {
	Operator *catalog.Operator
	// Styles are the kinds of data to draw from; empty means all.
	Styles []Style
	// First says with which axis and which layer the turns of Draw begin, since a
	// short run may not get through them all. It is not negative.
	First int

	constraints []*constraint
	// released keeps the settings that are not named to those of the first release.
	released bool
	named    []string
	aims     []func() []*constraint // parsed on first use, so that the explorer starts at once
}

// New returns a generator narrowed by settings such as "stride=1,2" and
// "channels=1..64". A setting that the operator lacks is ignored. It fails if
// the settings leave no case.
func New(o *catalog.Operator, set ...string) (*Generator, error) { return newGenerator(o, false, set) }

// NewReleased is New for a kernel that may have been written for the first release. A later
// setting, or a later value of one, is drawn only if set names that setting, as "mode=any" does.
func NewReleased(o *catalog.Operator, set ...string) (*Generator, error) {
	return newGenerator(o, true, set)
}

func newGenerator(o *catalog.Operator, released bool, set []string) (*Generator, error) {
	g := &Generator{Operator: o, released: released}
	for _, c := range parseAll(o, set) {
		g.named = append(g.named, c.name)
		if !c.open {
			g.constraints = append(g.constraints, c)
		}
	}
	for _, c := range g.constraints {
		if len(c.values)+len(c.spans) == 0 {
			return nil, fmt.Errorf("%s takes none of the values given for %s", o.Name, c.name)
		}
	}
	for _, aim := range o.Aims {
		g.aims = append(g.aims, sync.OnceValue(func() []*constraint { return parseAll(o, strings.Fields(aim)) }))
	}
	if len(set) == 0 {
		return g, nil
	}
	if _, err := g.Case(rand.New(rand.NewPCG(0, 0))); err != nil {
		return nil, fmt.Errorf("no %s case fits %s: %w", o.Name, strings.Join(set, " "), err)
	}
	return g, nil
}

func parseAll(o *catalog.Operator, set []string) []*constraint {
	var constraints []*constraint
	for _, text := range set {
		if c, _ := parse(o, text); c != nil {
			constraints = append(constraints, c)
		}
	}
	return constraints
}

var errOutside = errors.New("the values do not fit together")

// Case draws a small case. It fails only under constraints that hardly any case meets.
func (g *Generator) Case(r *rand.Rand) (ops.Case, error) { return g.small(r, g.aim) }

func (g *Generator) small(r *rand.Rand, aim func(*rand.Rand) []*constraint) (c ops.Case, err error) {
	for attempt := range attempts {
		var d *catalog.Draft
		if d, err = g.draft(r, aim(r), nil); err != nil {
			continue
		}
		if c, err = g.fill(r, d, budget(r, attempt)); err == nil {
			return c, nil
		}
	}
	return ops.Case{}, err
}

// aim steers half of the attempts by one of the operator's aims.
func (g *Generator) aim(r *rand.Rand) []*constraint {
	if len(g.aims) == 0 || r.IntN(2) > 0 {
		return nil
	}
	return param.Pick(r, g.aims...)()
}

// fill gives a draft random values, if it is within the limits and the constraints.
func (g *Generator) fill(r *rand.Rand, d *catalog.Draft, limits limit.Limits) (ops.Case, error) {
	d.Limits = limits
	c, err := d.Case(g.values(r))
	if err == nil && !g.allows(c) {
		return ops.Case{}, errOutside
	}
	return c, err
}

// Cost measures the time that a valid case takes, in multiply-adds.
func Cost(c ops.Case) float64 {
	elements := catalog.Output(c).Shape.Len()
	for _, t := range catalog.TensorsOf(c) {
		elements += t.Spec().Shape.Len()
	}
	return catalog.Work(c) + elementCost*float64(elements)
}

// budget draws the limits of one attempt. After many attempts they grow, in
// case the constraints allow only large cases.
func budget(r *rand.Rand, attempt int) limit.Limits {
	work := int64(workBudget/max(r.Float64(), 1.0/64)) << min(attempt/16, 10)
	return limit.Limits{Work: work, Elements: work / elementCost}
}

// draft draws each setting once. A value can wake settings that were idle, so
// the list is read again after each.
func (g *Generator) draft(r *rand.Rand, aim []*constraint, long *stretch) (*catalog.Draft, error) {
	d, drawn := g.Operator.Draft(), map[string]bool{}
	undrawn := func(p param.Param) bool { return !p.Idle && !drawn[p.Name] }
	var dims, params []param.Param
	for {
		if dims == nil {
			dims = d.Dims()
		}
		settings := dims
		if !slices.ContainsFunc(dims, undrawn) {
			if params == nil { // They take as long to describe as to draw, so they wait for the dimensions.
				params = d.Params()
			}
			settings = params
		}
		next := slices.IndexFunc(settings, undrawn)
		if next < 0 {
			d.Repair()
			return d, nil
		}
		p := settings[next]
		before := p.Get()
		drawn[p.Name] = true
		if err := p.Set(p.Draw(r)); err != nil {
			return nil, err
		}
		for _, c := range slices.Concat(aim, g.constraints) {
			if c.name != p.Name {
				continue
			}
			if err := c.draw(p, r); err != nil {
				return nil, err
			}
		}
		// A value that is held back is drawn again, and in the end left as it was.
		for attempt := 0; g.holdsBack(p) && attempt <= redraws; attempt++ {
			text := before
			if attempt < redraws {
				text = p.Draw(r)
			}
			if err := p.Set(text); err != nil {
				return nil, err
			}
		}
		if long != nil {
			g.approach(p, long.numbers(r, p))
		}
		if p.Get() != before {
			dims, params = nil, nil
		}
	}
}

func (g *Generator) allows(c ops.Case) bool {
	if len(g.constraints) == 0 && !g.released {
		return true
	}
	return !slices.ContainsFunc(catalog.Open(c).Settings(), g.forbids)
}

func (g *Generator) forbids(p param.Param) bool {
	return g.holdsBack(p) ||
		slices.ContainsFunc(g.constraints, func(c *constraint) bool { return c.name == p.Name && !c.allows(p) })
}

// holdsBack reports whether p has a value that is newer than the first release, and was not asked for.
func (g *Generator) holdsBack(p param.Param) bool {
	return g.released && !slices.Contains(g.named, p.Name) && g.Operator.IsNew(p)
}
