package diagnose

import (
	"slices"
	"strings"
)

// change is one of the causes that make a variant.
type change struct {
	Cause
	rank int // of its family
	// choices are the change's own, if it has one, and then those that fit as well.
	choices []choice
}

// choice is one of a family's settings that often give the same output, so that
// naming one alone would mislead. Of those that share a key, one is enough.
type choice struct{ key, name string }

func (v *variant) rank() (sum int) {
	for _, c := range v.changes {
		sum += c.rank
	}
	return sum
}

func (v *variant) hasSameIDs(other *variant) bool {
	return slices.EqualFunc(v.changes, other.changes, func(a, b change) bool { return a.ID == b.ID })
}

// addRival notes the choice of a variant that differs from v in that alone, if it fits.
func (v *variant) addRival(rival *variant, fits func() bool) {
	var differing []int
	for i, c := range v.changes {
		if c.Text != rival.changes[i].Text {
			differing = append(differing, i)
		}
	}
	if len(differing) != 1 {
		return
	}
	own, other := &v.changes[differing[0]], rival.changes[differing[0]]
	if len(own.choices) == 0 {
		return
	}
	for _, next := range other.choices {
		if !slices.ContainsFunc(own.choices, func(c choice) bool { return c.key == next.key }) && fits() {
			own.choices = append(own.choices, next)
		}
	}
}

func (v *variant) causes() []Cause {
	var causes []Cause
	for _, c := range v.changes {
		if len(c.choices) > 1 {
			var names []string
			for _, rival := range c.choices[1:] {
				names = append(names, rival.name)
			}
			last := len(names) - 1
			if last > 1 {
				c.Text += "; " + strings.Join(names[:last], ", ") + " and " + names[last] + " fit as well"
			} else {
				c.Text += "; " + strings.Join(names, " fits as well, and ") + " fits as well"
			}
		}
		causes = append(causes, c.Cause)
	}
	return causes
}
