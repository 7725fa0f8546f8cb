package param

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/ops"
)

var (
	paddingNames   = []string{"valid", "same_upper", "same_lower", "full"} // indexed by ops.AutoPad
	paddingAliases = map[string]string{"same": "same_upper", "none": "valid"}
)

// pairs groups b0, a0, b1, a1, … by axis.
func pairs(numbers []int) [][2]int {
	grouped := make([][2]int, len(numbers)/2)
	for i := range grouped {
		grouped[i] = [2]int(numbers[2*i:])
	}
	return grouped
}

func spellPairs(numbers []int) string {
	return words.List(pairs(numbers))
}

// amounts parses padding as b0, a0, b1, a1, …. It reports whether the text
// was a list of [before, after] pairs.
func amounts(text string) (numbers []int, paired bool, err error) {
	if numbers, err = Ints(text); err != nil {
		return nil, false, err
	}
	list := strings.NewReplacer("(", "[", ")", "]").Replace(text)
	if strings.Count(list, "[") < 2 {
		return numbers, false, nil
	}
	var nested [][]float64
	if json.Unmarshal([]byte(list), &nested) != nil && json.Unmarshal([]byte("["+list+"]"), &nested) != nil ||
		slices.ContainsFunc(nested, func(pair []float64) bool { return len(pair) != 2 }) {
		return nil, false, fmt.Errorf("%s must be a list of [before,after] pairs, as in [[1,1],[0,2]]", words.Quote(text))
	}
	return numbers, true, nil
}

// ambiguous refuses a flat list, and spells what each framework means by it.
func ambiguous(numbers []int, rank int) error {
	if len(numbers)%2 != 0 || len(numbers) == 0 || len(numbers) > 2*rank {
		return fmt.Errorf("%v must be one number, or %d [before,after] pairs such as %s",
			numbers, rank, spellPairs(slices.Repeat([]int{1}, 2*rank)))
	}
	given := len(numbers) / 2
	numpy, onnx, torch := make([]int, 2*rank), make([]int, 2*rank), make([]int, 2*rank)
	copy(numpy[2*(rank-given):], numbers)
	for i := range given {
		copy(onnx[2*(rank-given+i):], []int{numbers[i], numbers[given+i]})
		copy(torch[2*(rank-1-i):], numbers[2*i:2*i+2])
	}
	if given < rank {
		return fmt.Errorf("%v does not say which of the %d axes it pads; "+
			"give a [before,after] pair for each: PyTorch's F.pad means %s",
			numbers, rank, spellPairs(torch))
	}
	return fmt.Errorf("%v is in another order in each framework; "+
		"write %s for NumPy's and TensorFlow's, %s for ONNX's, or %s for PyTorch's F.pad",
		numbers, spellPairs(numpy), spellPairs(onnx), spellPairs(torch))
}

func uniform(numbers []int) bool {
	return len(numbers) > 0 && slices.Min(numbers) == slices.Max(numbers)
}

// WindowPadding describes the padding of a sliding window: a rule, one number,
// one for the height and one for the width, or [[top,bottom],[left,right]].
// It offers the rules up to last. Set takes all, so that the operator can say why it refuses one.
func WindowPadding(name string, v *ops.Padding, last ops.AutoPad, help string) Param {
	numbers := func() []int { return []int{v.Top, v.Bottom, v.Left, v.Right} }
	p := windowPadding(name, &v.Auto, numbers, sideNames[2:], last, help)
	p.Set = func(text string) error { return setWindowPadding(v, text) }
	return p
}

// windowPadding is all but the Set of a padding, which has a rule or else a number for each of some sides.
func windowPadding(
	name string, rule *ops.AutoPad, numbers func() []int, sides []string, last ops.AutoPad, help string,
) Param {
	named := func() bool { return slices.Max(numbers()) == 0 }
	spell := func(numbers []int) string {
		if uniform(numbers) {
			return strconv.Itoa(numbers[0])
		}
		return spellPairs(numbers)
	}
	p := Param{Name: name, Help: help, Choices: paddingNames[:last+1], Numbers: numbers, Parts: sides, Spell: spell}
	p.Get = func() string {
		if named() {
			return paddingNames[*rule]
		}
		return spell(numbers())
	}
	p.JSON = func() any {
		if named() {
			return p.Get()
		}
		return pairs(numbers())
	}
	// The steps are the names, and then 1, 2, 3 and so on.
	p.Step = func(n int) (string, bool) {
		place := int(*rule) + n
		if !named() {
			place = int(last) + slices.Max(numbers()) + n
		}
		if place > int(last) {
			return strconv.Itoa(place - int(last)), true
		}
		return paddingNames[max(place, 0)], place >= 0
	}
	p.Draw = func(r *rand.Rand) string {
		span := Range{Usual: 2, Rare: 7}
		drawEach := func() []int {
			all := make([]int, len(sides))
			for i := range all {
				all[i] = span.Draw(r)
			}
			return all
		}
		for {
			text := Pick(r, Pick(r, paddingNames...), Pick(r, paddingNames...), strconv.Itoa(span.Draw(r)), spell(drawEach()))
			if slices.Index(paddingNames, text) <= int(last) {
				return text
			}
		}
	}
	p.Simpler = func() []string {
		if *rule == ops.Explicit {
			return simplerNumbers(numbers(), 0, spell)
		}
		return []string{"valid", "1", "2", "3"}
	}
	return p.AsAxis()
}

// readPadding returns a rule, or else the amounts. example shows a list in its error.
func readPadding(text, example string) (rule ops.AutoPad, numbers []int, paired bool, err error) {
	word := Word(text)
	if name, ok := paddingAliases[word]; ok {
		word = name
	}
	if i := slices.Index(paddingNames, word); i >= 0 {
		return ops.AutoPad(i), nil, false, nil
	}
	if !strings.ContainsAny(text, "0123456789") {
		return 0, nil, false, fmt.Errorf("%s must be %s, a number, or %s",
			words.Quote(text), strings.Join(paddingNames, ", "), example)
	}
	numbers, paired, err = amounts(text)
	return ops.Explicit, numbers, paired, err
}

func setWindowPadding(v *ops.Padding, text string) error {
	rule, n, paired, err := readPadding(text, "[[top,bottom],[left,right]]")
	switch {
	case err != nil:
		return err
	case n == nil:
		*v = ops.Padding{Auto: rule}
		return nil
	case paired && len(n) != 4:
		return fmt.Errorf("%s must have two pairs, [[top,bottom],[left,right]]", words.Quote(text))
	case paired || len(n) == 4 && uniform(n):
	case len(n) == 1 || len(n) == 2:
		n = []int{n[0], n[0], n[len(n)-1], n[len(n)-1]}
	default:
		return ambiguous(n, 2)
	}
	if err := atLeast(n, 0); err != nil {
		return err
	}
	*v = ops.Padding{Top: n[0], Bottom: n[1], Left: n[2], Right: n[3]}
	return nil
}

// AxisPadding describes a [before, after] pair for each axis of a tensor. One
// number stands for all of them. It steps along the last two axes.
func AxisPadding(name string, v *[][2]int, rank int, help string) Param {
	numbers := func() []int {
		flat := make([]int, 2*max(rank-len(*v), 0), 2*rank)
		for _, pair := range *v {
			flat = append(flat, pair[:]...)
		}
		return flat
	}
	return Param{
		Name: name, Help: help,
		Numbers: numbers, Parts: axisNames(rank, "_before", "_after"), Spell: spellPairs,
		Get:     func() string { return spellPairs(numbers()) },
		JSON:    func() any { return pairs(numbers()) },
		Simpler: func() []string { return simplerNumbers(numbers(), 0, spellPairs) },
		Set: func(text string) error {
			n, paired, err := amounts(text)
			switch {
			case err != nil:
				return err
			case len(n) == 1:
				n = slices.Repeat(n, 2*rank)
			case !paired && (len(n) != 2*rank || rank > 1 && !uniform(n)):
				return ambiguous(n, rank)
			}
			*v = pairs(n)
			return nil
		},
		Step: stepper(numbers, spellPairs, 4, math.MinInt),
		Draw: func(r *rand.Rand) string {
			flat, span := make([]int, 2*rank), Range{Least: Pick(r, 0, 0, 0, -2), Usual: 3, Rare: 12}
			for axis := range rank {
				// About three axes are padded, which keeps a high rank small.
				if r.IntN(rank+1) < 3 {
					flat[2*axis], flat[2*axis+1] = span.Draw(r), span.Draw(r)
				}
			}
			return spellPairs(flat)
		},
	}.AsAxis()
}
