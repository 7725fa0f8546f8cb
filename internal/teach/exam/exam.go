// Package exam works out what can be asked of a case or a stack: the right answer, its arithmetic, and the answers
// that the usual mistakes give. It also makes up numbers on which those differ.
//
// A mistake is a change to the case, the stack or a window, which the code that gives the right answer then computes.
package exam

import (
	"math"
	"slices"
	"strconv"

	"github.com/opexplorer/opexplorer/ops/ref"
)

// Mistake is a way of getting a question wrong.
type Mistake struct {
	ID   string // stable and lower case, such as no_bias
	Text string // completes "28 is what you get …": "without the bias"
}

// Wrong is a mistake with the answer that it gives. That may happen to be the right one.
type Wrong struct {
	Mistake
	Answer []float64
}

// Problem is a question that has been worked out.
type Problem struct {
	Answer []float64
	// Working is the answer's arithmetic in plain words, a line a step.
	Working []string
	// Wrongs computes the mistakes' answers, the likeliest first.
	Wrongs func() []Wrong
}

// wrongs collects mistakes.
type wrongs []Wrong

// add passes over a mistake that gives no answer.
func (w *wrongs) add(id, text string, answer ...float64) {
	if len(answer) > 0 && !slices.ContainsFunc(answer, math.IsNaN) {
		*w = append(*w, Wrong{Mistake{id, text}, answer})
	}
}

// addExchanged adds the mistake of giving the columns before the rows.
func (w *wrongs) addExchanged(right []float64) {
	if last := len(right) - 1; last > 0 {
		w.add("exchanged", "with rows and columns exchanged", exchanged(right, last-1, last)...)
	}
}

func exchanged[T any](list []T, i, j int) []T {
	list = slices.Clone(list)
	list[i], list[j] = list[j], list[i]
	return list
}

// onPaper returns a cell's value without the rounding error of floats: on paper 0.1 + 0.2 − 0.3 is 0.
func onPaper(cell ref.Cell) float64 {
	if whole := math.Round(cell.Float); math.Abs(cell.Float-whole) <= min(cell.Bound, 1e-4) {
		return whole
	}
	return cell.Float
}

func floats(lengths []int) (values []float64) {
	for _, n := range lengths {
		values = append(values, float64(n))
	}
	return values
}

// Spell writes a whole number in full, and any other to six digits.
func Spell(v float64) string {
	if v == math.Trunc(v) {
		return strconv.FormatFloat(v+0, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 6, 64)
}
