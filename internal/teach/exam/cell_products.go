package exam

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/opexplorer/opexplorer/internal/cases/catalog"
	"github.com/opexplorer/opexplorer/ops"
	"github.com/opexplorer/opexplorer/ops/ref"
)

// The mistakes of this file, with a cell's products, are among those of addFrozen.

// factors returns the tensor whose elements are the Weight of the cell's terms, or nil.
func (q *cell) factors() (ops.AnyTensor, catalog.Form) {
	names := []string{"kernel", "b"}
	switch {
	case !q.operator.Is(catalog.Convolution|catalog.Matrix) || q.grad == "bias":
		names = nil
	case q.grad == "kernel" || q.grad == "b":
		names = []string{"input", "a"}
	}
	for _, name := range names {
		if t, form := q.draft.Tensor(name); t != nil {
			return t, form
		}
	}
	return nil, catalog.Form{}
}

// reweighed gives the cell with another weight in each term. Weights are counted from their
// zero point, and read finds the one at an index.
func (q *cell) reweighed(weight func(t *ref.Term, read func(index []int) float64) float64) func() float64 {
	factors, _ := q.factors()
	spec := factors.Spec()
	return func() float64 {
		zero := float64(spec.Quantization.ZeroPointOf(q.trace.Cell.Channel))
		read := func(index []int) float64 { return factors.Float(spec.Shape.Offset(index...)) - zero }
		if q.grad != "" { // Nothing follows the sum, and the forward pass keeps its own weights.
			return q.sum(func(t *ref.Term) float64 {
				if t.Weight == nil { // It is padding.
					return 0
				}
				return t.X * weight(t, read)
			})
		}
		offsets, values := make([]int, len(q.trace.Terms)), make([]float64, len(q.trace.Terms))
		for i := range q.trace.Terms {
			t := &q.trace.Terms[i]
			offsets[i], values[i] = spec.Shape.Offset(t.Weight...), weight(t, read)+zero
		}
		return q.edited(factors, offsets, values)
	}
}

// rearranged gives the cell with each weight taken from another place.
func (q *cell) rearranged(from func(index []int) []int) func() float64 {
	return q.reweighed(func(t *ref.Term, read func([]int) float64) float64 { return read(from(t.Weight)) })
}

// addChannels adds the sums of one input channel or, going backward, of one filter.
func (q *cell) addChannels() {
	s, _ := catalog.Sizes(q.forward)
	if !q.operator.Is(catalog.Convolution) || q.grad != "" && q.grad != "input" {
		return
	}
	_, input := q.draft.Tensor("input")
	axis := strings.Index(input.Axes, "c")
	id, noun, count, others := "one_channel", "channel", s.Channels/s.Groups, s.Filters/s.Groups
	if q.grad != "" {
		id, noun, count, others = "one_filter", "filter", others, count
	}
	if count == 1 {
		return
	}
	first := q.at[axis] / others * count // of the cell's group
	for c := first; c < first+min(count, mostChannels); c++ {
		alone := func(t *ref.Term, read func([]int) float64) float64 {
			if t.At[axis] != c {
				return 0
			}
			return read(t.Weight)
		}
		q.add(id, fmt.Sprintf("from %s %d alone", noun, c), q.reweighed(alone))
	}
}

// addWeights adds the mistakes in which weight meets which input.
func (q *cell) addWeights() {
	factors, form := q.factors()
	if factors == nil {
		return
	}
	const turned = "with the kernel turned by 180°"
	shape := form.Spec.Shape
	row, column := plane(form)
	switch {
	case q.operator.Is(catalog.Matrix): // It has no window to turn.
	case q.grad == "kernel":
		q.add("kernel_flip", turned, q.elsewhere(opposite(q.at, catalog.OutputForm(q.Case))))
		row = -1
	default:
		text := turned
		if q.settings["flip"] == "true" {
			text = "without turning the kernel by 180°"
		}
		q.add("kernel_flip", text, q.rearranged(func(index []int) []int { return opposite(index, form) }))
	}
	if row >= 0 && shape[row] == shape[column] {
		q.add("kernel_transposed", "with the rows and columns of "+titleOf(form)+" exchanged",
			q.rearranged(func(index []int) []int { return exchanged(index, row, column) }))
	}
	q.add("no_signs", "without the minus signs in "+titleOf(form),
		q.reweighed(func(t *ref.Term, read func([]int) float64) float64 { return math.Abs(read(t.Weight)) }))
	if q.grad == "" {
		q.add("no_weights", "by adding up the inputs, without multiplying them",
			q.reweighed(func(*ref.Term, func([]int) float64) float64 { return 1 }))
	}
	if q.operator.Is(catalog.Transposed) && q.grad == "" {
		q.addOneTerm("one_stamp", "from one stamp alone")
	}
}

func titleOf(form catalog.Form) string {
	if len(form.Name) == 1 {
		return form.Name
	}
	return "the " + form.Name
}

// opposite returns the index of a kernel's weight after a turn by 180°.
func opposite(index []int, kernel catalog.Form) []int {
	index = slices.Clone(index)
	for axis, letter := range kernel.Axes {
		if strings.ContainsRune("dhw", letter) {
			index[axis] = kernel.Spec.Shape[axis] - 1 - index[axis]
		}
	}
	return index
}

// addOneTerm adds each of the terms of a sum that has a few, taken for the whole.
func (q *cell) addOneTerm(id, text string) {
	const most = 4
	for i := range most {
		q.add(id, text, func() float64 {
			terms := q.trace.Terms
			if len(terms) < 2 || len(terms) > most || i >= len(terms) || q.grad == "" && terms[0].Tap == terms[1].Tap {
				return math.NaN() // Terms that share a tap are the channels of one stamp.
			}
			return onPaper(ref.Cell{Float: terms[i].Value, Bound: q.trace.Cell.Bound})
		})
	}
}

// addBackward adds the mistakes in a gradient's sum of upstream times slopes.
func (q *cell) addBackward() {
	if q.grad == "" {
		return
	}
	q.addOneTerm("one_term", "from just one of the outputs that use the cell")
	q.add("no_upstream", "without multiplying by upstream", func() float64 {
		return q.sum(func(t *ref.Term) float64 { return t.W })
	})
	if !q.operator.Is(catalog.Pooling) {
		q.add("no_weights", "by adding up upstream, without multiplying it", q.sumOfInputs)
	}
	q.add("averaged", "with the mean of the terms in place of their sum", func() float64 {
		return q.right() / float64(len(q.trace.Terms))
	})
	own, form := q.draft.Tensor(q.grad)
	q.add("times_itself", "by also multiplying by the cell's own value", func() float64 {
		return q.right() * own.Float(form.Spec.Shape.Offset(q.at...))
	})
}

// addEveryCell adds a max pool's gradient that reaches all of a window's cells. An average's does.
func (q *cell) addEveryCell(average ops.Case) {
	op := &ops.Gradient{Of: average.Op, Input: q.grad}
	every := &cell{Case: ops.Case{Op: op, Inputs: q.Inputs}, at: q.at}
	q.add("every_cell", "if every cell of a window gets its upstream, not just the largest", func() float64 {
		if !every.compute() {
			return math.NaN()
		}
		return every.sumOfInputs()
	})
}
