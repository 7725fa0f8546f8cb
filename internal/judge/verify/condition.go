package verify

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/internal/cases/param"
	"github.com/opexplorer/opexplorer/ops"
)

// The bounds on how many sets of fresh data a variant must pass to count as passing.
const leastRefills, mostRefills = 8, 400

// facts holds the value of each setting of a case, and of each of their numbers.
type facts map[string]string

func factsOf(c ops.Case) facts {
	f := facts{}
	for _, p := range catalog.Open(c).Settings() {
		if p.Idle {
			continue
		}
		f[p.Name] = p.Get()
		for i, v := range numbersOf(p) {
			f[partName(p, i)] = strconv.Itoa(v)
		}
	}
	// A rule such as same_upper stands for the padding that it works out to.
	sizes, _ := catalog.Sizes(catalog.Forward(c))
	for i, a := range sizes.Axes {
		names := axisNames[len(axisNames)-len(sizes.Axes)+i]
		f["output "+names[0]] = strconv.Itoa(a.Out)
		f["padding "+names[1]], f["padding "+names[2]] = strconv.Itoa(a.Before), strconv.Itoa(a.After)
	}
	return f
}

// axisNames has the name of each spatial axis, and of its two sides.
var axisNames = [][3]string{{"depth", "front", "back"}, {"height", "top", "bottom"}, {"width", "left", "right"}}

// numbersOf returns nil for a named value.
func numbersOf(p param.Param) []int {
	if p.Numbers == nil || slices.Index(p.Choices, p.Get()) > 0 {
		return nil
	}
	return p.Numbers()
}

func partName(p param.Param, i int) string {
	switch {
	case i < len(p.Parts) && p.Parts[i] != "":
		return p.Name + " " + p.Parts[i]
	case len(p.Numbers()) == 1:
		return p.Name
	}
	return fmt.Sprintf("%s[%d]", p.Name, i)
}

// clause says that a fact is none of some values, or if there are none, above a number.
type clause struct {
	fact, text string
	not        []string
	above      int
	// standsFor is the fact that this one may replace. A shrunk case cannot tell
	// the input's width from the output's, but the other failing cases can.
	standsFor string
}

func (c clause) holds(f facts) bool {
	value, ok := f[c.fact]
	if c.not != nil {
		return ok && !slices.Contains(c.not, value)
	}
	n, err := strconv.Atoi(value)
	return err == nil && n > c.above
}

// condition is the clauses without any one of which a failure went away.
type condition []clause

func (c condition) holds(f facts) bool {
	return !slices.ContainsFunc(c, func(c clause) bool { return !c.holds(f) })
}

// plainest leaves out the clauses that stand for another which is there.
func (c condition) plainest() condition {
	return slices.DeleteFunc(slices.Clone(c), func(spare clause) bool {
		return slices.ContainsFunc(c, func(other clause) bool { return other.fact == spare.standsFor })
	})
}

func (c condition) String() string {
	var texts []string
	for _, clause := range c {
		texts = append(texts, clause.text)
	}
	return strings.Join(texts, " and ")
}

// probe changes the settings of a shrunk case one at a time.
type probe struct {
	*property
	trial   *trial
	shrunk  ops.Case
	random  *rand.Rand
	refills int
}

// calibrate asks for as many refills as would show the fault about six times if
// a variant still had it. It reports whether the fault shows often enough for that.
func (p *probe) calibrate() bool {
	for tries, failures := 1, 0; 2*tries <= mostRefills && p.trial.affordable(); tries++ {
		if fresh, err := p.generator.Refill(p.shrunk, p.random); err == nil && p.check(p.trial, fresh) != nil {
			failures++
		}
		if failures == 3 {
			p.refills = max(leastRefills, 2*tries)
			return true
		}
	}
	return false
}

func (p probe) condition() (found condition) {
	if !p.calibrate() {
		return nil
	}
	for _, setting := range catalog.Open(p.shrunk).Settings() {
		// No tensor's gradient is simpler than another's, but a fault seldom lies in all.
		if setting.Idle || len(setting.Simpler()) == 0 && setting.Name != catalog.Grad {
			continue
		}
		numbers := numbersOf(setting)
		for i := range numbers {
			found = append(found, p.threshold(setting, i)...)
		}
		if numbers == nil {
			found = append(found, p.choices(setting)...)
		}
	}
	return found
}

// threshold lowers one number to the next value that gives a valid case.
func (p probe) threshold(setting param.Param, i int) condition {
	numbers := slices.Clone(setting.Numbers())
	for least := max(numbers[i]-8, 0); numbers[i] > least; {
		numbers[i]--
		if c, ok := p.generator.With(p.shrunk, setting.Name, setting.Spell(numbers)); ok {
			if !p.passes(c) {
				return nil
			}
			name := partName(setting, i)
			found := condition{above(name, numbers[i])}
			if sizes, ok := catalog.Sizes(catalog.Forward(c)); ok && setting.Name == "size" {
				output := above("output "+setting.Parts[i], sizes.Axes[i].Out)
				output.standsFor = name
				found = append(found, output)
			}
			return found
		}
	}
	return nil
}

func above(fact string, n int) clause {
	return clause{fact: fact, above: n, text: fmt.Sprintf("%s > %d", fact, n)}
}

// choices tries each named value, or else the simplest value.
func (p probe) choices(setting param.Param) condition {
	values := setting.Choices
	if len(values) == 0 {
		values = setting.Simpler()[:1]
	}
	var passing, failing []string
	for _, value := range values {
		switch c, ok := p.generator.With(p.shrunk, setting.Name, value); {
		case value == setting.Get():
			failing = append(failing, value)
		case ok && p.passes(c):
			passing = append(passing, value)
		case ok && p.trial.skipReason == nil && p.trial.affordable():
			failing = append(failing, value)
		}
	}
	if passing == nil || !p.trial.affordable() {
		return nil
	}
	excluded, text := passing, "not "+strings.Join(passing, " or ")
	if setting.Switch {
		text = setting.Get()
	} else if slices.Contains(failing, setting.Get()) && setting.Numbers == nil {
		// A negation would take in the values that were declined, or that give no valid case.
		excluded = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return slices.Contains(failing, value) })
		text = strings.Join(failing, " or ")
	}
	return condition{{fact: setting.Name, not: excluded, text: setting.Name + " is " + text}}
}

// passes reports whether a variant passes with its own data and with fresh data.
// One that is declined, or cut short, is no evidence.
func (p probe) passes(variant ops.Case) bool {
	for range 1 + p.refills {
		if !p.trial.affordable() || p.check(p.trial, variant) != nil || p.trial.skipReason != nil {
			return false
		}
		if fresh, err := p.generator.Refill(variant, p.random); err == nil {
			variant = fresh
		}
	}
	return true
}
