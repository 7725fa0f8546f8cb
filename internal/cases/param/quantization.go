package param

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
)

func spellList[T any](values []T) string {
	switch len(values) {
	case 0:
		return "none"
	case 1:
		return fmt.Sprint(values[0])
	}
	return words.List(values)
}

// DrawScale returns a scale near 2^exponent. Half are powers of two, whose
// products give rounding ties.
func DrawScale(r *rand.Rand, exponent int) float32 {
	return float32(math.Ldexp(Pick(r, 1, float64(100+r.IntN(100))/100), exponent))
}

// Scales describes "none", one scale, or one for each of some channels. It
// steps by factors of two.
func Scales(name string, v *[]float32, channels int, help string) Param {
	return Param{
		Name: name, Help: help,
		Get: func() string { return spellList(*v) },
		JSON: func() any {
			if len(*v) == 1 {
				return (*v)[0]
			}
			return append([]float32{}, *v...)
		},
		Set: func(text string) error {
			var scales []float32
			for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(", \t\r\n[]", r) }) {
				if Word(field) == "none" {
					continue
				}
				scale, err := strconv.ParseFloat(field, 32)
				if err != nil || !(scale > 0) || math.IsInf(scale, 0) {
					return fmt.Errorf("%s must be a positive float32", words.Quote(field))
				}
				scales = append(scales, float32(scale))
			}
			if len(scales) > 1 && channels == 1 {
				return fmt.Errorf("%s must be one number", words.Quote(text))
			}
			*v = scales
			return nil
		},
		Step: func(n int) (string, bool) {
			scales := []float32{1}
			if len(*v) > 0 {
				scales = slices.Clone(*v)
				for i, scale := range scales {
					scales[i] = float32(math.Ldexp(float64(scale), n))
				}
			}
			return spellList(scales), true
		},
		Draw: func(r *rand.Rand) string {
			scales, exponent := make([]float32, Pick(r, 1, channels)), -r.IntN(8)
			for i := range scales {
				scales[i] = DrawScale(r, exponent-r.IntN(2))
			}
			return spellList(scales)
		},
		Simpler: func() []string { return simplerScales(*v) },
	}
}

// simplerScales leads from a list to one number, to a power of two, and to 1.
func simplerScales(scales []float32) []string {
	if len(scales) == 0 {
		return nil
	}
	if len(scales) > 1 {
		return []string{spellList(scales[:1]), spellList(scales[len(scales)-1:])}
	}
	fraction, exponent := math.Frexp(float64(scales[0]))
	exponents := Toward(0, exponent-1)
	if fraction != 0.5 {
		exponents = append(exponents, exponent-1, exponent)
	}
	var texts []string
	for _, e := range exponents {
		texts = append(texts, fmt.Sprint(float32(math.Ldexp(1, e))))
	}
	return texts
}

// Scale describes one scale, or "none" for zero.
func Scale(name string, v *float32, help string) Param {
	var list []float32
	if *v != 0 {
		list = []float32{*v}
	}
	p := Scales(name, &list, 1, help).Then(func() {
		*v = 0
		if len(list) > 0 {
			*v = list[0]
		}
	})
	p.JSON = func() any {
		if *v == 0 {
			return nil
		}
		return *v
	}
	p.Simpler = func() []string {
		if *v == 0 {
			return nil
		}
		return append([]string{"none"}, simplerScales(list)...)
	}
	return p
}

// ZeroPoints describes one zero point from lo to hi, or one for each of some channels.
func ZeroPoints(name string, v *[]int32, channels, lo, hi int, help string) Param {
	numbers := func() []int {
		all := make([]int, max(len(*v), 1))
		for i, zero := range *v {
			all[i] = int(zero)
		}
		return all
	}
	p := numeric(Param{
		Name: name, Help: help, Numbers: numbers, Parts: make([]string, len(numbers())), Spell: spellList[int],
		JSON: func() any { return numbers() },
		Set: func(text string) error {
			all, err := Ints(text)
			if err != nil {
				return err
			}
			*v = make([]int32, len(all))
			for i, zero := range all {
				(*v)[i] = int32(zero)
			}
			return nil
		},
	}, Range{Least: lo})
	p.Draw = func(r *rand.Rand) string {
		all := make([]int, Pick(r, 1, 1, 1, channels))
		for i := range all {
			all[i] = DrawZeroPoint(r, lo, hi)
		}
		return spellList(all)
	}
	p.Simpler = func() []string {
		all := numbers()
		if len(all) > 1 {
			return []string{"0", spellList(all[:1]), spellList(all[len(all)-1:])}
		}
		return simplerNumbers(all, 0, p.Spell)
	}
	return p
}

// DrawZeroPoint favours zero, the middle and the ends of the range.
func DrawZeroPoint(r *rand.Rand, lo, hi int) int {
	middle := (lo + hi + 1) / 2
	return Pick(r, 0, middle, middle-20+r.IntN(41), lo+r.IntN(hi-lo+1), Pick(r, lo, hi))
}
