package param

import (
	"fmt"
	"slices"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// MostAxes is the depth, the height and the width.
const MostAxes = 3

var (
	spatialNames = []string{"depth", "height", "width"}
	sideNames    = []string{"front", "back", "top", "bottom", "left", "right"}
)

// Spatial is the number of axes of a window. Its settings have room for all three, and use the last so many.
type Spatial struct {
	Axes int
	// Fixed says that a tensor or the operator's name has settled Axes. Until then, a list of another length changes it.
	Fixed bool
}

// Used returns the entries of a setting that count.
func Used[T any](s Spatial, v *[MostAxes]T) []T { return v[MostAxes-s.Axes:] }

// fit makes room for a list with an entry for each of some axes.
func (s *Spatial) fit(text string, axes int) error {
	if axes != s.Axes && (s.Fixed || axes > MostAxes) {
		return fmt.Errorf("%s must have one number, or an entry for each of the input's spatial axes: %d, not %d",
			words.Quote(text), s.Axes, axes)
	}
	s.Axes = axes
	return nil
}

// Each describes a number for each axis. One number stands for all. A zero in v reads as the least value.
func (s *Spatial) Each(name string, v *[MostAxes]int, span Range, help string) Param {
	numbers := func() []int {
		all := slices.Clone(Used(*s, v))
		for i := range all {
			all[i] = max(all[i], span.Least)
		}
		return all
	}
	return numeric(Param{
		Name: name, Help: help, Parts: spatialNames[MostAxes-s.Axes:], Spell: join, Numbers: numbers,
		JSON: func() any { return numbers() },
		Set: func(text string) error {
			var n []int
			err := span.setter(MostAxes, "one number, or one for each spatial axis", func(given []int) { n = given })(text)
			switch {
			case err != nil:
				return err
			case len(n) == 1:
				n = slices.Repeat(n, MostAxes)
			default:
				err = s.fit(text, len(n))
			}
			if err == nil {
				copy(v[MostAxes-len(n):], n)
			}
			return err
		},
	}, span)
}

// Padding is WindowPadding for any number of axes. With one axis, two numbers are its two sides.
func (s *Spatial) Padding(name string, rule *ops.AutoPad, v *[MostAxes][2]int, last ops.AutoPad, help string) Param {
	numbers := func() (flat []int) {
		for _, pair := range Used(*s, v) {
			flat = append(flat, pair[:]...)
		}
		return flat
	}
	p := windowPadding(name, rule, numbers, sideNames[2*(MostAxes-s.Axes):], last, help)
	p.Set = func(text string) error {
		auto, n, paired, err := readPadding(text, "[[before,after],…]")
		switch {
		case err != nil:
			return err
		case len(n) <= 1:
			n = slices.Repeat(append(n, 0)[:1], 2*MostAxes)
		case paired:
			err = s.fit(text, len(n)/2)
		case len(n) == 2*s.Axes && (s.Axes == 1 || uniform(n)):
		case len(n) <= MostAxes:
			err, n = s.fit(text, len(n)), bothSides(n)
		default:
			return ambiguous(n, s.Axes)
		}
		if err == nil {
			err = atLeast(n, 0)
		}
		if err == nil {
			*rule, *v = auto, [MostAxes][2]int{}
			copy(v[MostAxes-len(n)/2:], pairs(n))
		}
		return err
	}
	return p
}

// bothSides repeats each number.
func bothSides(numbers []int) (flat []int) {
	for _, n := range numbers {
		flat = append(flat, n, n)
	}
	return flat
}
