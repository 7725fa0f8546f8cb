package param

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/intmath"
	"github.com/opexplorer/opexplorer/internal/base/words"
)

// Bracketed spells a list as in [0,2,1], or an empty one as "none".
func Bracketed[T any](values []T) string {
	if len(values) == 0 {
		return "none"
	}
	return strings.ReplaceAll(fmt.Sprint(values), " ", ",")
}

// without returns text, or nothing if it is the word for an empty list.
func without(word, text string) string {
	if Word(text) == word {
		return ""
	}
	return text
}

// wholeNumbers is the part of a Param that every list of whole numbers shares.
func wholeNumbers(name string, v *[]int, help string) Param {
	return Param{
		Name: name, Help: help,
		Get:  func() string { return Bracketed(*v) },
		JSON: func() any { return append([]int{}, *v...) },
		Set: func(text string) error {
			numbers, err := Ints(without("none", text))
			if err == nil {
				*v = append([]int(nil), numbers...)
			}
			return err
		},
	}
}

// List describes a list of count whole numbers, or an empty one. One number stands for all.
// The simplest value of an entry is plain, and stepping an empty list starts from it.
func List(name string, v *[]int, count, plain int, span Range, help string) Param {
	p := wholeNumbers(name, v, help)
	p.Parts, p.Spell = axisNames(count, ""), Bracketed[int]
	p.Numbers = func() []int {
		if len(*v) != count {
			return slices.Repeat([]int{plain}, count)
		}
		return slices.Clone(*v)
	}
	p.Set = func(text string) error {
		numbers, err := Ints(without("none", text))
		if err != nil {
			return err
		}
		if err := atLeast(numbers, span.Least); err != nil {
			return err
		}
		if len(numbers) == 1 {
			numbers = slices.Repeat(numbers, max(count, 1))
		}
		*v = append([]int(nil), numbers...)
		return nil
	}
	p.Step = stepper(p.Numbers, p.Spell, 2, span.Least)
	p.Simpler = func() []string {
		if len(*v) == 0 {
			return nil
		}
		return append([]string{"none"}, simplerNumbers(p.Numbers(), plain, p.Spell)...)
	}
	return p.DrawnEach(func(r *rand.Rand, _ int) int { return span.Draw(r) })
}

// PerAxis is a List with an entry for each axis of the input. An empty one means plain on every axis.
func PerAxis(name string, v *[]int, rank, plain int, span Range, help string) Param {
	p := List(name, v, rank, plain, span, help)
	get, simpler, usual := p.Get, p.Simpler, slices.Repeat([]int{plain}, rank)
	p.Get = func() string {
		if len(*v) == 0 {
			return Bracketed(usual)
		}
		return get()
	}
	p.Simpler = func() []string {
		if slices.Equal(*v, usual) {
			return nil
		}
		return simpler()
	}
	p.DropAxis = func(axis int) {
		if axis < len(*v) {
			*v = slices.Delete(slices.Clone(*v), axis, axis+1)
		}
	}
	return p
}

// EmptyMeans returns p, a list, with a word for what it means when it is empty.
func (p Param) EmptyMeans(word string) Param {
	get, set, step := p.Get, p.Set, p.Step
	p.Get = func() string { return strings.Replace(get(), "none", word, 1) }
	p.Set = func(text string) error { return set(without(word, text)) }
	p.Step = func(n int) (string, bool) {
		text, ok := step(n)
		return strings.Replace(text, "none", word, 1), ok
	}
	return p
}

// DrawnEach returns p, a Param with Numbers, with another source for each of them.
func (p Param) DrawnEach(draw func(r *rand.Rand, i int) int) Param {
	return p.Drawn(func(r *rand.Rand) string {
		numbers := p.Numbers()
		for i := range numbers {
			numbers[i] = draw(r, i)
		}
		return p.Spell(numbers)
	})
}

// Lengths describes the shape into which some number of elements are put. One length may be -1.
// It steps through the matrices of that many elements.
func Lengths(name string, v *[]int, elements int, help string) Param {
	p := wholeNumbers(name, v, help)
	set := p.Set
	p.Set = func(text string) error { return set(without("scalar", text)) }
	p.Get = func() string { return join(*v) }
	p.Step = func(n int) (string, bool) {
		rows := Divisors(elements)
		at := 0
		if len(*v) > 0 {
			at = max(slices.Index(rows, (*v)[0]), 0)
		}
		return join([]int{rows[intmath.Mod(at+n, len(rows))], -1}), true
	}
	p.Draw = func(r *rand.Rand) string {
		lengths := []int{elements}
		for range r.IntN(5) {
			factor := Pick(r, Divisors(lengths[0])...)
			lengths[0] /= factor
			lengths = append(lengths, factor)
		}
		r.Shuffle(len(lengths), func(i, j int) { lengths[i], lengths[j] = lengths[j], lengths[i] })
		if r.IntN(2) == 0 {
			lengths[r.IntN(len(lengths))] = -1
		}
		return join(lengths)
	}
	p.Simpler = func() (texts []string) {
		if !slices.Equal(*v, []int{-1}) {
			texts = append(texts, "-1")
		}
		if len(*v) > 2 || len(*v) == 2 && !slices.Contains(*v, -1) {
			texts = append(texts, join([]int{max((*v)[0], 1), -1}))
		}
		return texts
	}
	return p
}

// Divisors lists those of n in ascending order.
func Divisors(n int) (all []int) {
	for d := 1; d <= n/d; d++ {
		if n%d == 0 {
			all = append(all, d, n/d)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Float32 describes a finite real number. It is drawn from, and steps through, its
// usual values, of which the simplest comes first.
func Float32(name string, v *float32, usual []float32, help string) Param {
	texts := make([]string, len(usual))
	for i, value := range usual {
		texts[i] = fmt.Sprint(value)
	}
	return Param{
		Name: name, Help: help,
		Get:  func() string { return fmt.Sprint(*v) },
		JSON: func() any { return *v },
		Set: func(text string) error {
			x, err := strconv.ParseFloat(strings.TrimSpace(text), 32)
			if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
				return fmt.Errorf("%s must be a finite float32", words.Quote(text))
			}
			*v = float32(x)
			return nil
		},
		Step: func(n int) (string, bool) { return texts[intmath.Mod(slices.Index(usual, *v)+n, len(texts))], true },
		Draw: func(r *rand.Rand) string { return Pick(r, texts...) },
		Simpler: func() []string {
			if at := slices.Index(usual, *v); at >= 0 {
				return texts[:at]
			}
			return texts
		},
	}
}
