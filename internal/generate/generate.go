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

	"github.com/opexplorer/opexplorer/internal/catalog"
	"github.com/opexplorer/opexplorer/internal/limit"
	"github.com/opexplorer/opexplorer/internal/param"
	"github.com/opexplorer/opexplorer/ops"
)

const (
	// workBudget is the work up to which every case is kept. A larger one is
	// kept with probability budget/work, so all sizes get the same share of time.
	workBudget = 100_000
	// elementCost is how many multiply-adds take as long as handling one element.
	elementCost = 16
	attempts    = 300
)

// Generator draws cases of one operator.
type Generator struct {
	Operator *catalog.Operator
	// Styles are the kinds of data to draw from; empty means all.
	Styles []Style

	constraints []*constraint
	aims        []func() []*constraint // parsed on first use, so that the explorer starts at once
}

// New returns a generator narrowed by settings such as "stride=1,2" and
// "channels=1..64". A setting that the operator lacks is ignored. It fails if
// the settings leave no case.
func New(o *catalog.Operator, set ...string) (*Generator, error) {
	g := &Generator{Operator: o, constraints: parseAll(o, set)}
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

// Case draws a case. It fails only under constraints that hardly any case meets.
func (g *Generator) Case(r *rand.Rand) (ops.Case, error) {
	var failure error
	for attempt := range attempts {
		var aim []*constraint
		if len(g.aims) > 0 && r.IntN(2) == 0 {
			aim = param.Pick(r, g.aims...)()
		}
		d, err := g.draft(r, aim)
		var c ops.Case
		if err == nil {
			d.Limits = budget(r, attempt)
			c, err = d.Case(g.values(r))
		}
		if err != nil {
			failure = err
			continue
		}
		if failure = errOutside; g.allows(c) {
			return c, nil
		}
	}
	return ops.Case{}, failure
}

// budget draws the limits of one attempt. After many attempts they grow, in
// case the constraints allow only large cases.
func budget(r *rand.Rand, attempt int) limit.Limits {
	work := int64(workBudget/max(r.Float64(), 1.0/64)) << min(attempt/16, 10)
	return limit.Limits{Work: work, Elements: work / elementCost}
}

// draft draws each setting once. A value can wake settings that were idle, so
// the list is read again after each.
func (g *Generator) draft(r *rand.Rand, aim []*constraint) (*catalog.Draft, error) {
	d, drawn := g.Operator.Draft(), map[string]bool{}
	for settings := d.Settings(); ; {
		next := slices.IndexFunc(settings, func(p param.Param) bool { return !p.Idle && !drawn[p.Name] })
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
		if p.Get() != before {
			settings = d.Settings()
		}
	}
}

func (g *Generator) allows(c ops.Case) bool {
	if len(g.constraints) == 0 {
		return true
	}
	for _, p := range catalog.Open(c).Settings() {
		for _, constraint := range g.constraints {
			if constraint.name == p.Name && !constraint.allows(p) {
				return false
			}
		}
	}
	return true
}
