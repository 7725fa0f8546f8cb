package diagnose

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/opexplorer/opexplorer/internal/base/dims"
	"github.com/opexplorer/opexplorer/internal/base/words"
	"github.com/opexplorer/opexplorer/internal/cases/catalog"
)

// mostPaired bounds the channels or filters of which all pairs are tried.
const mostPaired = 4096

// exactly returns candidates with given weights, or nil unless they pass the sample.
func (f *fitter) exactly(weights func(filter int) []float64) []*candidate {
	if !f.passesSample(f.candidate(f.differing[0], weights(f.differing[0]), nil)) {
		return nil
	}
	found := make([]*candidate, len(f.weights))
	for filter := range found {
		found[filter] = f.candidate(filter, weights(filter), nil)
		if !f.passesSample(found[filter]) {
			return nil
		}
	}
	return found
}

// ofOtherLayer tries the kernel, the bias, or both, of each of the model's other layers.
func (f *fitter) ofOtherLayer(takesKernel, takesBias bool) guess {
	var source string
	find := func(ctx context.Context) []*candidate {
		if f.Layers == nil {
			return nil
		}
		own := catalog.TensorsOf(f.origin.Case)
		length := len(f.weights)
		if takesKernel {
			length *= f.terms()
		}
		for name, other := range f.Layers(length) {
			kernel, bias := own[f.kernel], own["bias"]
			if takesKernel {
				if kernel == nil || other[f.kernel] == nil || other[f.kernel].Spec().DType != kernel.Spec().DType ||
					other[f.kernel].Spec().Shape.Len() != kernel.Spec().Shape.Len() {
					continue
				}
				kernel = other[f.kernel]
			}
			if takesBias {
				bias = other["bias"]
				if bias == nil || bias.Spec().Shape.Len() != len(f.weights) {
					continue
				}
			}
			found := f.exactly(func(filter int) []float64 { return f.filterOf(kernel, bias, filter) })
			if found != nil || ctx.Err() != nil {
				source = name
				return found
			}
		}
		return nil
	}
	return guess{find, func([]*candidate) (text, fix string) {
		what := "weights and the bias are those"
		switch {
		case !takesKernel:
			what = "bias is that"
		case !takesBias:
			what = "weights are those"
		}
		return fmt.Sprintf("the %s of another layer, %s", what, words.Quote(source)),
			"load each layer's values by its name, not by its place in a list or a file"
	}}
}

// filterOrder finds the filters in another order, with their biases or without.
func (f *fitter) filterOrder() guess {
	terms, order, withBias := f.terms(), []int(nil), false
	moved := func(filter, source int) []float64 {
		if withBias {
			return f.weights[source]
		}
		return append(slices.Clone(f.weights[source][:terms]), f.weights[filter][terms])
	}
	// A quick test at one sample spares most candidates the copy of their weights.
	fits := func(filter, source int) bool {
		if live := f.live[filter]; len(live) > 0 {
			row, t := f.rows[f.group(filter)][live[0]], f.target(filter, f.sampled[live[0]])
			sum := f.sums[source][live[0]]
			if f.group(source) != f.group(filter) {
				sum = floats.Dot(f.weights[source], row)
			}
			sum += indicator(!withBias) * (f.weights[filter][terms] - f.weights[source][terms])
			if math.Abs(t.miss(sum)) > 16*(f.own[filter].noise+f.own[source].noise) {
				return false
			}
		}
		return f.passesSample(f.candidate(filter, moved(filter, source), nil))
	}
	find := func(ctx context.Context) []*candidate {
		for _, withBias = range []bool{true, false} {
			if len(f.differing) > mostPaired || ctx.Err() != nil {
				return nil
			}
			if order = matching(len(f.weights), f.differing, fits); order != nil {
				return f.exactly(func(filter int) []float64 { return moved(filter, order[filter]) })
			}
		}
		return nil
	}
	return guess{find, func([]*candidate) (text, fix string) {
		text, fix = f.describeOrder("filter", order)
		if withBias && catalog.TensorsOf(f.origin.Case)["bias"] != nil {
			text, fix = text+"; each has its own bias", fix+"; reorder the bias alike"
		}
		return text, fix
	}}
}

// inputOrder tries the input channels in the usual wrong orders, and with any two exchanged.
func (f *fitter) inputOrder() guess {
	var order []int
	taps := f.window.Len()
	try := func(next []int) []*candidate {
		order = next
		return f.exactly(func(filter int) []float64 {
			weights := slices.Clone(f.weights[filter])
			for channel, source := range order {
				copy(weights[channel*taps:], f.weights[filter][source*taps:][:taps])
			}
			return weights
		})
	}
	find := func(ctx context.Context) []*candidate {
		if f.depth == 1 {
			return nil
		}
		for _, o := range usualOrders(f.depth) {
			if found := try(o.list(f.depth)); found != nil {
				return found
			}
		}
		cells := f.liveCells(leastChecks, f.differing...)
		if len(cells) < leastChecks || f.depth > mostPaired {
			return nil
		}
		r := f.residuals(cells)
		for a := 0; a < f.depth && ctx.Err() == nil; a++ {
			for b := range a {
				if !f.exchangeFits(a, b, cells, r) {
					continue
				}
				next := identity(f.depth)
				next[a], next[b] = b, a
				if found := try(next); found != nil {
					return found
				}
			}
		}
		return nil
	}
	return guess{find, func([]*candidate) (text, fix string) { return f.describeOrder("input channel", order) }}
}

// exchangeFits reports whether exchanging two channels roughly gives the residuals r of some cells.
func (f *fitter) exchangeFits(a, b int, cells []sample, r []float64) bool {
	taps := f.window.Len()
	for j, c := range cells {
		w, x, miss := f.weights[c.filter], f.rows[f.group(c.filter)][c.i], r[j]
		for tap := range taps {
			miss -= (w[b*taps+tap] - w[a*taps+tap]) * (x[a*taps+tap] - x[b*taps+tap])
		}
		if math.Abs(miss) > 4*f.own[c.filter].noise {
			return false
		}
	}
	return true
}

// recoveredOrder returns the order in which solved weights have the layer's own input channels, or nil.
func (f *fitter) recoveredOrder(found []*candidate) []int {
	taps := f.window.Len()
	same := func(channel, source int) bool {
		for filter := range found {
			for tap := range taps {
				if !f.is(found[filter], channel*taps+tap, f.weights[filter][source*taps+tap]) {
					return false
				}
			}
		}
		return true
	}
	moved := slices.DeleteFunc(identity(f.depth), func(channel int) bool { return same(channel, channel) })
	if len(moved) == 0 {
		return nil
	}
	return matching(f.depth, moved, same)
}

// describeOrder is for filters or input channels of which number i has the weights of order[i].
func (f *fitter) describeOrder(noun string, order []int) (text, fix string) {
	letter := "i"
	if noun == "filter" {
		noun, letter = f.filterNoun(), "o"
	}
	text = fmt.Sprintf("the weights' %ss are %s", noun, nameOrder(order))
	what := fmt.Sprintf("put the %ss in the original's order", noun)
	const longest = 64
	if len(order) > longest || f.whole || f.groups > 1 && f.origin.is(catalog.Transposed) {
		return text, what
	}
	back := dims.Inverse(order)
	return text, f.origin.adviseOnWeights(what, func(w portWeight) string { return w.taken(letter, back) })
}
