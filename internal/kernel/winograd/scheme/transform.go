package scheme

import (
	"math"
	"slices"
)

// Transform is a product with a constant matrix, as a list of sums. Its values
// are numbered: the inputs, and then each sum that is not a result.
type Transform struct {
	Inputs int
	Sums   []Sum
	values int // besides the inputs
}

// Sum is the next result, or else the next value. If a term has the factor 1, such a term is first.
type Sum struct {
	Terms    []Term
	IsResult bool
}

// Term is a multiple of a value.
type Term struct {
	Factor  float64
	Value   int
	LastUse bool // no later term has the value
}

// Constants lists the magnitudes of the factors, but for 1.
func (t *Transform) Constants() []float64 {
	var constants []float64
	for _, sum := range t.Sums {
		for _, term := range sum.Terms {
			if size := math.Abs(term.Factor); size != 1 && !slices.Contains(constants, size) {
				constants = append(constants, size)
			}
		}
	}
	return constants
}

// value returns the number of a sum.
func (t *Transform) value(terms ...Term) int {
	if len(terms) == 1 && terms[0].Factor == 1 {
		return terms[0].Value
	}
	t.add(terms, false)
	t.values++
	return t.Inputs + t.values - 1
}

func (t *Transform) result(terms ...Term) { t.add(terms, true) }

func (t *Transform) add(terms []Term, isResult bool) {
	if i := slices.IndexFunc(terms, func(term Term) bool { return term.Factor == 1 }); i > 0 {
		terms[0], terms[i] = terms[i], terms[0]
	}
	t.Sums = append(t.Sums, Sum{terms, isResult})
}

func (t *Transform) markLastUses() {
	used := map[int]bool{}
	for _, sum := range slices.Backward(t.Sums) {
		for i, term := range slices.Backward(sum.Terms) {
			sum.Terms[i].LastUse = !used[term.Value]
			used[term.Value] = true
		}
	}
}
