package param

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

// Range says which whole numbers a setting takes.
type Range struct {
	Least int // the smallest that Set accepts
	Usual int // most draws lie between Least and this
	Rare  int // the other draws reach up to this
}

// Draw returns a random number of the range.
func (span Range) Draw(r *rand.Rand) int {
	most := span.Usual
	if span.Rare > most && r.IntN(6) == 0 {
		most = span.Rare
	}
	return span.Least + r.IntN(most-span.Least+1)
}

// Ints parses whole numbers as people list them: 3, 3x3, 3,3, (3, 3) or [3 3].
func Ints(text string) ([]int, error) {
	fields := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("xX×, \t\r\n()[]", r) })
	numbers := make([]int, len(fields))
	for i, field := range fields {
		v, err := strconv.ParseFloat(field, 64)
		if err != nil || v != math.Trunc(v) {
			return nil, fmt.Errorf("%s is not a whole number", words.Quote(field))
		}
		if math.Abs(v) > math.MaxInt32 {
			return nil, fmt.Errorf("%s is beyond %d", words.Quote(field), math.MaxInt32)
		}
		numbers[i] = int(v)
	}
	return numbers, nil
}

func atLeast(numbers []int, least int) error {
	for _, v := range numbers {
		if v < least {
			return fmt.Errorf("%d must be at least %d", v, least)
		}
	}
	return nil
}

// join spells numbers as in 3x5.
func join(numbers []int) string {
	if len(numbers) == 1 {
		return strconv.Itoa(numbers[0])
	}
	return ops.Shape(numbers).String()
}

// Toward lists numbers from goal up to, but without, v: all of the nearest
// and the farthest, and ever fewer in between.
func Toward(goal, v int) []int {
	distance, sign := v-goal, 1
	if distance < 0 {
		distance, sign = -distance, -1
	}
	var values []int
	for d := 0; d < distance; d += max(1, min(d, distance-d)/4) {
		values = append(values, goal+sign*d)
	}
	return values
}

// simplerNumbers moves all the numbers to the goal at once, and then each alone.
func simplerNumbers(numbers []int, goal int, spell func([]int) string) []string {
	var texts []string
	if flat := slices.Repeat([]int{goal}, len(numbers)); len(numbers) > 1 && !slices.Equal(flat, numbers) {
		texts = append(texts, spell(flat))
	}
	for i, v := range numbers {
		changed := slices.Clone(numbers)
		for _, changed[i] = range Toward(goal, v) {
			texts = append(texts, spell(changed))
		}
	}
	return texts
}

// setter returns a Set that hands from one to most numbers to store. rule gives that count in words.
func (span Range) setter(most int, rule string, store func(numbers []int)) func(string) error {
	return func(text string) error {
		numbers, err := Ints(text)
		if err != nil {
			return err
		}
		if len(numbers) == 0 || len(numbers) > most {
			return fmt.Errorf("%s must be %s", words.Quote(text), rule)
		}
		if err := atLeast(numbers, span.Least); err != nil {
			return err
		}
		store(numbers)
		return nil
	}
}

// stepper returns a Step that moves the last count numbers, but none below least.
func stepper(current func() []int, spell func([]int) string, count, least int) func(int) (string, bool) {
	return func(n int) (string, bool) {
		numbers := current()
		for i := max(len(numbers)-count, 0); i < len(numbers); i++ {
			numbers[i] = max(numbers[i]+n, least)
		}
		return spell(numbers), !slices.Equal(numbers, current())
	}
}

// numeric completes a Param that has Numbers, Parts and Spell.
func numeric(p Param, span Range) Param {
	p.Get = func() string { return p.Spell(p.Numbers()) }
	p.Step = stepper(p.Numbers, p.Spell, math.MaxInt, span.Least)
	p.Draw = func(r *rand.Rand) string {
		numbers, alike := p.Numbers(), r.IntN(3) == 0
		for i := range numbers {
			numbers[i] = span.Draw(r)
			if alike {
				numbers[i] = numbers[0]
			}
		}
		return p.Spell(numbers)
	}
	p.Simpler = func() []string { return simplerNumbers(p.Numbers(), max(span.Least, 0), p.Spell) }
	return p
}

// Int describes one whole number.
func Int[N int | int32](name string, v *N, span Range, help string) Param {
	return numeric(Param{
		Name: name, Help: help, Parts: []string{""}, Spell: join,
		Numbers: func() []int { return []int{int(*v)} },
		JSON:    func() any { return *v },
		Set:     span.setter(1, "one whole number", func(n []int) { *v = N(n[0]) }),
	}, span)
}

// Pair describes a number for the height and one for the width. One number
// stands for both. A zero in v reads as the least value.
func Pair(name string, v *ops.HW, span Range, help string) Param {
	numbers := func() []int { return []int{max(v[0], span.Least), max(v[1], span.Least)} }
	return numeric(Param{
		Name: name, Help: help, Parts: []string{"height", "width"}, Spell: join, Numbers: numbers,
		JSON: func() any { return numbers() },
		Set: span.setter(2, "one number, or two for height and width, as in 2x1",
			func(n []int) { *v = ops.HW{n[0], n[len(n)-1]} }),
	}, span)
}

// Shape describes a list of lengths, which may be empty: "scalar". It steps
// along its last two axes, and draws up to the given rank.
func Shape(name string, v *ops.Shape, leastRank, mostRank int, help string) Param {
	p := numeric(Param{
		Name: name, Help: help, Parts: axisNames(len(*v), ""), Spell: join,
		Numbers: func() []int { return slices.Clone(*v) },
		JSON:    func() any { return append([]int{}, *v...) },
		Set: func(text string) error {
			numbers, err := Ints(without("scalar", text))
			if err != nil {
				return err
			}
			if len(numbers) < leastRank || len(numbers) > 8 {
				return fmt.Errorf("%s must have %d to 8 lengths, as in 2x3x4", words.Quote(text), leastRank)
			}
			if err := atLeast(numbers, 1); err != nil {
				return err
			}
			*v = numbers
			return nil
		},
	}, Range{Least: 1})
	p.Step = stepper(p.Numbers, join, 2, 1)
	p.Draw = func(r *rand.Rand) string {
		numbers := make([]int, Range{Least: leastRank, Usual: min(4, mostRank), Rare: mostRank}.Draw(r))
		for i := range numbers {
			numbers[i] = Range{Least: 1, Usual: max(2, 8-len(numbers))}.Draw(r)
		}
		// Vector loops run along the last axis, so it crosses their widths.
		if last := len(numbers) - 1; last >= 0 && r.IntN(2) == 0 {
			numbers[last] = Pick(r, 4, 8, 1+r.IntN(40), 1+r.IntN(140))
		}
		return join(numbers)
	}
	return p
}

// axisNames names each axis once for every suffix.
func axisNames(rank int, suffixes ...string) []string {
	var names []string
	for axis := range rank {
		for _, suffix := range suffixes {
			names = append(names, "axis"+strconv.Itoa(axis)+suffix)
		}
	}
	return names
}

// Float describes a real number, whose simplest value is 0.
func Float(name string, v *float64, help string) Param {
	spell := func(x float64) string { return strings.ToLower(strings.TrimPrefix(fmt.Sprint(x), "+")) }
	return Param{
		Name: name, Help: help,
		Get: func() string { return spell(*v) },
		JSON: func() any {
			if math.IsNaN(*v) || math.IsInf(*v, 0) {
				return spell(*v)
			}
			return *v
		},
		Set: func(text string) error {
			x, err := strconv.ParseFloat(strings.NewReplacer("true", "1", "false", "0").Replace(strings.TrimSpace(text)), 64)
			if err != nil {
				return fmt.Errorf("%s is not a number", words.Quote(text))
			}
			*v = x
			return nil
		},
		Step: func(n int) (string, bool) { return spell(*v + float64(n)), true },
		Draw: func(r *rand.Rand) string { return Pick(r, "0", "0", "1", "7", "-3", "1.5") },
		Simpler: func() []string {
			switch *v {
			case 0:
				return nil
			case 1:
				return []string{"0"}
			}
			return []string{"0", "1"}
		},
	}
}
