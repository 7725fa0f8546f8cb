// Package param describes a setting once. Flags, JSON, the explorer's
// controls, help, generators and shrinkers all walk the same list of Params.
//
// Values travel as text, spelled as on a command line.
package param

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/words"
)

// Param is one setting, bound to the variable that holds it.
type Param struct {
	Name, Help string
	// Choices lists the named values, if there are any.
	Choices []string
	// Switch marks a flag that needs no value.
	Switch bool
	// Idle marks a setting without effect under the others, such as the
	// rounding rule of a float convolution. It is not shown, drawn or saved.
	Idle bool

	Get func() string
	// Set parses text. Its error names the value and the rule, but not the Param.
	Set func(text string) error
	// JSON returns the value for a case file, or nil to leave it out.
	JSON func() any
	// Step returns the value n steps from the current one, if there is one.
	Step func(n int) (string, bool)
	// Draw returns a random value.
	Draw func(r *rand.Rand) string
	// Simpler lists values simpler than the current one, the simplest first.
	// Following it again and again always ends.
	Simpler func() []string
	// DropAxis, if the value speaks of the input's axes, makes it say the same of an input without one of them.
	DropAxis func(axis int)

	// Numbers returns the whole numbers that the value is made of, Parts names
	// them, and Spell turns as many back into text. All three are nil for other
	// kinds of value.
	Numbers func() []int
	Parts   []string
	Spell   func(numbers []int) string

	// Longest, unless it is zero, makes each of the Numbers an axis, which some
	// random cases stretch to about this length.
	Longest int
	// Length marks the axes that only say how much data there is. A case that is
	// long on one axis is thin on these.
	Length bool
	// Follows marks a setting whose values mean nothing without the lengths
	// before it, so that a case of other lengths must draw its own.
	Follows bool
}

// AsLength returns p, marked as a Length.
func (p Param) AsLength() Param {
	p.Length, p.Longest = true, 1<<16
	return p
}

// AsAxis returns p, marked as an axis that is no Length, such as a stride.
func (p Param) AsAxis() Param {
	p.Longest = 1 << 8
	return p
}

// IdleUnless returns p, marked Idle if the condition is false.
func (p Param) IdleUnless(condition bool) Param {
	p.Idle = !condition
	return p
}

// Drawn returns p with another source of random values.
func (p Param) Drawn(draw func(r *rand.Rand) string) Param {
	p.Draw = draw
	return p
}

// Then returns p with a function to call after each successful Set.
func (p Param) Then(after func()) Param {
	set := p.Set
	p.Set = func(text string) error {
		err := set(text)
		if err == nil {
			after()
		}
		return err
	}
	return p
}

// Find returns the Param of a name.
func Find(params []Param, name string) (Param, error) {
	for _, p := range params {
		if p.Name == name {
			return p, nil
		}
	}
	return Param{}, fmt.Errorf("unknown parameter %s; %s", words.Quote(name), Suggest(name, Names(params)))
}

// Names returns each Param's name.
func Names(params []Param) []string {
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.Name
	}
	return names
}

// Pick returns one of the values at random. Repeat a value to favour it.
func Pick[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

// Word returns text as names are compared: in lower case, with _ for -.
func Word(text string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "-", "_")
}

// Enum describes a choice among named values, the simplest first. Aliases map
// other spellings to their values.
func Enum[E interface {
	comparable
	fmt.Stringer
}](name string, v *E, values []E, aliases map[string]E, help string) Param {
	choices := make([]string, len(values))
	for i, value := range values {
		choices[i] = value.String()
	}
	return Param{
		Name: name, Help: help, Choices: choices,
		Get:  func() string { return (*v).String() },
		JSON: func() any { return (*v).String() },
		Set: func(text string) error {
			if i := slices.Index(choices, Word(text)); i >= 0 {
				*v = values[i]
			} else if value, ok := aliases[Word(text)]; ok && slices.Contains(values, value) {
				*v = value
			} else {
				return fmt.Errorf("%s is not one of %s", words.Quote(text), strings.Join(choices, ", "))
			}
			return nil
		},
		Step: func(n int) (string, bool) {
			return choices[intmath.Mod(slices.Index(values, *v)+n, len(values))], true
		},
		Draw:    func(r *rand.Rand) string { return Pick(r, choices...) },
		Simpler: func() []string { return choices[:max(slices.Index(values, *v), 0)] },
	}
}

// Through lists the values of an enumeration from zero to last.
func Through[E ~uint8](last E) []E {
	values := make([]E, last+1)
	for i := range values {
		values[i] = E(i)
	}
	return values
}

// Bool describes a switch. It is drawn true one time in every odds.
func Bool(name string, v *bool, odds int, help string) Param {
	return Param{
		Name: name, Help: help, Choices: []string{"false", "true"}, Switch: true,
		Get:  func() string { return strconv.FormatBool(*v) },
		JSON: func() any { return *v },
		Set: func(text string) error {
			switch Word(text) {
			case "true", "1", "yes", "on":
				*v = true
			case "false", "0", "no", "off":
				*v = false
			default:
				return fmt.Errorf("%s must be true or false", words.Quote(text))
			}
			return nil
		},
		Step: func(n int) (string, bool) { return strconv.FormatBool(*v != (n%2 != 0)), true },
		Draw: func(r *rand.Rand) string { return strconv.FormatBool(r.IntN(odds) == 0) },
		Simpler: func() []string {
			if *v {
				return []string{"false"}
			}
			return nil
		},
	}
}

// Named returns the constant up to last that has a name, or else the first.
func Named[E interface {
	~uint8
	fmt.Stringer
}](name string, last E) E {
	for last > 0 && last.String() != name {
		last--
	}
	return last
}
